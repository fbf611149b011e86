"""Tables of contents and lists of illustrations in a plain text."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from meicore.story import Matter, Span
from meicore.text.blocks import Block, blocks
from meicore.text.headings import FIRST, is_title, label_of, tidy
from meicore.text.matter import kinds

_TITLE = re.compile(
    r"^[ \t#_]*(?=[A-Z])(?i:(?:(?:table of )?(?P<contents>contents)|(?:list of )?illustrations)"
    r"(?: of vol[\w. ]{2,12})?)[ \t_.:]*\r?$",
    re.MULTILINE,
)
_UNTITLED = re.compile(r"^(?=(?:[ \t]*(?:CHAPTER|Chapter) [^\n]{1,120}+\n\s*+){5})", re.MULTILINE)
_NUMBERED = re.compile(r"(?:\d{1,3}|[IVXLC]+)(?:[.:)]|\s\s|\s(?=[A-Z]))")
_COLUMN_HEADS = re.compile(r"(?:chap(?:ter)?|page| )+")
_LONGEST_LIST = 30_000
_MOST_LISTS = 200
_FRONT_CHARACTERS = 20_000
_MOST_OPENING_HEADINGS = 5


def find(text: str) -> Iterator[Matter]:
    position = 0
    for title in islice(_TITLE.finditer(text), _MOST_LISTS):
        if title.start() >= position and (end := _end_of_list(text, title.end())):
            yield Matter(
                Span(title.start(), position := end), kinds.CONTENTS if title["contents"] else kinds.ILLUSTRATIONS
            )
    untitled = None if position else _UNTITLED.search(text, 0, _FRONT_CHARACTERS)
    if untitled and (end := _end_of_list(text, untitled.start())):
        yield Matter(Span(untitled.start(), end), kinds.CONTENTS)


def _end_of_list(text: str, start: int) -> int | None:
    entries: list[Block] = []
    for block in blocks(text, Span(start, min(len(text), start + _LONGEST_LIST))):
        if _TITLE.match(block.text):
            break
        if entries and _wording(block) == _wording(entries[0]) and not _COLUMN_HEADS.fullmatch(_wording(block)):
            break
        if not _is_entry(block):
            entries = _without_opening(entries)
            break
        entries.append(block)
    return entries[-1].end if sum(len(entry.text.splitlines()) for entry in entries) > 1 else None


def _is_entry(block: Block) -> bool:
    lines = [" ".join(line.replace("_", "").split()) for line in block.text.splitlines()]
    listed = sum(bool(label_of(line) or _NUMBERED.match(line) or _is_listed(line)) for line in lines if line)
    return 2 * listed > len(lines) or bool(label_of(lines[0]))


def _is_listed(line: str) -> bool:
    is_sentence = line.rstrip("\"”'’").endswith((".", "!", "?")) and not (line.isupper() and line[0].isalpha())
    return line[-1].isdigit() or line.lower().endswith("frontispiece") or (is_title(line) and not is_sentence)


def _without_opening(entries: Sequence[Block]) -> list[Block]:
    """The headings that open the story look like entries too. More space sets them off, or else they repeat entries."""
    near = range(max(1, len(entries) - _MOST_OPENING_HEADINGS), len(entries))
    lines = [index for index in near if all(len(entry.text.splitlines()) <= 2 for entry in entries[index:])]
    widest = max(lines, key=lambda index: entries[index].space_before, default=None)
    if widest and entries[widest].space_before > min(entry.space_before for entry in entries):
        return list(entries[:widest])
    for index in lines:
        earlier = " ".join(_wording(entry) for entry in entries[:index])
        if all(f" {_wording(e)} " in f" {earlier} " or FIRST.match(_wording(e)) for e in entries[index:]):
            return list(entries[:index])
    return list(entries[: lines[-1]] if lines else entries)


def _wording(block: Block) -> str:
    return " ".join(re.findall(r"\w+", tidy(block.text).lower()))
