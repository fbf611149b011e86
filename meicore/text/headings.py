"""Find the headings of a plain text, by their wording and the space around them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from statistics import median_low
from typing import NamedTuple

from meicore.story import Story
from meicore.text import ranges
from meicore.text.blocks import Block, blocks

PART, CHAPTER, NUMERAL = 0, 2, 3
"""Levels. A file's own headings have theirs from 1."""
LONGEST_TITLE = 90
_LONGEST_HEADING = _LONGEST_STANZA = 400
_STANDS_OUT = 3
"""Blank lines."""
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty seventy eighty "
    "ninety first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth twentieth last"
)
_NUMERAL = r"(?:\d{1,3}|(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC]))"
_WORD = rf"(?i:(?:the )?(?:{'|'.join(_NUMBER_WORDS.split())}|[a-z]+teen(?:th)?)(?:-[a-z]+)?)"
_NUMBER = rf"(?i:{_NUMERAL}|{_WORD})\b"
_THEN = r"(?=$|[.:—–-]| [^a-z])"
_PART = re.compile(
    rf"(?=[A-Z])(?:(?i:book|part|volume|phase) {_NUMBER}|{_WORD} (?:PART|BOOK|PERIOD|NARRATIVE|Part|Book)\b){_THEN}"
    rf"|— {_NUMERAL} —$"
)
_CHAPTER = re.compile(rf"(?=[A-Z])(?i:chapter|stave|letter|canto) {_NUMBER}{_THEN}")
_FRAME = re.compile(
    r"(?=[A-Z])(?i:prologue|prelude|interlude|epilogue|finale|preface|foreword|afterword|introduction"
    r"|conclusion|appendix)(?:\.?$|:)"
)
_BARE_NUMBER = re.compile(rf"(?:{_NUMERAL}|(?=[A-Z]){_WORD}(?!\.)|\[ ?{_NUMERAL} ?\])\.?$")
_NUMBER_AND_TITLE = re.compile(rf"{_NUMERAL}(?:[.:] |\.?(?:—|--)|(?<!\d)(?<!^I) | (?=(?:The|THE) ))(?P<title>.+)")
FIRST = re.compile(r"(?i:(?:[a-z]+ )?(?:the )?(?:I|1|one|first))\b")
"""Matches the heading of a first chapter or part."""
_MARKDOWN = re.compile(r"(#{1,3}) (?=\S)")
_ENDING = re.compile(r"(?i:(?:the )?end|finis)\b(?:\W*$| (?i:of))")


class Heading(NamedTuple):
    start: int
    end: int
    title: str
    level: int


def find_headings(story: Story) -> list[Heading]:
    """Numbered headings, and the bare titles that stand before, after or in place of them."""
    found = [block for part in ranges.told(story) for block in blocks(story.text, part)]
    numbered, titles = _without_subdivisions(list(_numbered(found))), _titles(found)
    chapters = [heading for heading in numbered if heading.level != PART and not is_frame(heading.title)]
    if len(chapters) > 1 and chapters[0].start < len(story.text) / 2:
        titles = _standing_out(titles, chapters, found)
    elif len(titles) > max(1, len(chapters) / 2):
        # Numbers that begin so late are those of an editor's notes, or of one story in a collection.
        numbered = [heading for heading in numbered if heading.level != NUMERAL]
    taken = {edge for heading in numbered for edge in (heading.start, heading.end)}
    unnumbered = [block for block in titles if taken.isdisjoint((block.start, block.end))]
    return sorted([*numbered, *(Heading(block.start, block.end, tidy(block.text), CHAPTER) for block in unnumbered)])


def label_of(title: str) -> str | None:
    """What numbers a heading: `Chapter 3` of `Chapter 3. The Quay`."""
    match = _PART.match(title) or _CHAPTER.match(title) or _BARE_NUMBER.match(title)
    return match[0] if match else None


def is_part(title: str) -> bool:
    return bool(_PART.match(title))


def is_frame(title: str) -> bool:
    return bool(_FRAME.match(title))


def is_title(line: str) -> bool:
    """Short, capitalised, and not a piece of a sentence."""
    words = [word for word in re.findall(r"[^\W\d_][\w'’]*", line) if len(word) > 4 or word[0].isupper()]
    is_capitalised = bool(words) and all(word[0].isupper() for word in words)
    is_spoken = line[:1] in "\"“'‘—-([*" and not line.isupper()
    return len(line) <= LONGEST_TITLE and is_capitalised and not is_spoken and line[-1] not in ",;:"


def tidy(wording: str) -> str:
    return " ".join(wording.replace("_", "").split()).rstrip(".")


def _without_subdivisions(numbered: list[Heading]) -> list[Heading]:
    """Bare numbers do not count where the chapters are called so, nor where they number a poem's stanzas."""
    is_bare = [heading.level == NUMERAL and heading.title[0] != "[" for heading in numbered]
    lengths = [b.start - a.end for a, b in pairwise(compress(numbered, is_bare))]
    has_chapters = sum(bool(_CHAPTER.match(heading.title)) or heading.title[0] == "[" for heading in numbered) > 1
    if has_chapters or median_low(lengths or [0]) < _LONGEST_STANZA:
        return [heading for heading, bare in zip(numbered, is_bare, strict=True) if not bare]
    return numbered


def _standing_out(titles: Sequence[Block], chapters: Sequence[Heading], found: Sequence[Block]) -> list[Block]:
    """Those set off as chapters are, where the chapters' numbers begin or have ended."""
    starts = {heading.start for heading in chapters}
    space = max(_STANDS_OUT, median_low(block.space_before for block in found if block.start in starts))
    return [
        block
        for block in titles
        if (block.space_before >= space or block is found[0])
        and block.text.isupper()
        and all(FIRST.match(following.title) for following in chapters[bisect_left(chapters, (block.end,)) :][:1])
    ]


def _numbered(found: Sequence[Block]) -> Iterator[Heading]:
    for index, block in enumerate(found):
        if len(block.text) > _LONGEST_HEADING:
            continue
        line, *rest = (" ".join(line.replace("_", "").split()) for line in block.text.splitlines())
        if markdown := _MARKDOWN.match(line):
            yield Heading(block.start, block.end, tidy(line[markdown.end() :]) or line, len(markdown[1]))
        elif (level := _level(line, rest)) is not None:
            title, end = tidy(block.text), block.end
            if rest and label_of(line) == line.rstrip("."):
                title = f"{tidy(line)} · {tidy(' '.join(rest))}"
            elif index + 1 < len(found) and _is_subtitle(title, following := found[index + 1]):
                title, end = f"{title} · {tidy(following.text)}", following.end
            yield Heading(block.start, end, title, level)


def _level(line: str, rest: Sequence[str]) -> int | None:
    if len(line) > LONGEST_TITLE:
        return None
    if _CHAPTER.match(line):
        return CHAPTER
    if len(rest) > 1:
        return None
    if _PART.match(line):
        return PART
    if _FRAME.match(line) and all(map(is_title, rest)) and is_title(line):
        return CHAPTER
    if _BARE_NUMBER.match(line):
        return NUMERAL if all(map(is_title, rest)) else None
    titled = _NUMBER_AND_TITLE.match(line)
    is_sentence = line.endswith(".") and not line.isupper()
    return NUMERAL if titled and is_title(" ".join([titled["title"], *rest])) and not is_sentence else None


def _is_subtitle(title: str, block: Block) -> bool:
    if label_of(title) != title or len(block.text) > 2 * LONGEST_TITLE:
        return False
    line = " ".join(block.text.replace("_", "").split())
    is_sentence = line.rstrip("\"”'’").endswith((".", "!", "?")) and not (line.isupper() and line[0].isalpha())
    return bool(line) and is_title(line) and not is_sentence and _level(line, ()) is None


def _titles(found: Sequence[Block]) -> list[Block]:
    """Those with more space above them than paragraphs have, or where all have the same, those in capitals."""
    usual = median_low([block.space_before for block in found] or [0])
    titles = [block for block in found if len(block.text) <= LONGEST_TITLE and _stands_alone(block)]
    choices = (
        [block for block in titles if block.space_before > usual + 1],
        [block for block in titles if block.space_before > usual],
        [block for block in titles if block.text.isupper() and block.text[-1].isalpha()],
    )
    opening = [block for block in titles[:1] if block is found[0]]
    return next((chosen for choice in choices if len(chosen := sorted({*opening, *choice})) > 1), [])


def _stands_alone(block: Block) -> bool:
    line = block.text.strip("_")
    is_sentence = not (line.isupper() or line[-1:].isalnum()) or not line[:1].isalpha()
    is_line = len(line.splitlines()) == 1
    return is_line and not is_sentence and is_title(line) and not _ENDING.match(line) and not label_of(line)
