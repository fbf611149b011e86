"""The titles and numbers that a printed book repeats at the edges of its pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from meicore.story import Matter, Span
from meicore.text.headings import LONGEST_TITLE, label_of
from meicore.text.matter import kinds

_FEWEST_REPEATS, _FURTHEST_REPEAT = 3, 4
_PAGE_NUMBER = re.compile(r"(?i:page )?\W{0,2}(?:\d{1,4}|[ivx]{1,6})\W{0,2}(?: of \d{1,4})?")
_SCANNED_HEAD = re.compile(
    r"^[ \t]*(?:\d{1,4} +([A-Z][A-Z'’ ,.-]{3,60}?)|([A-Z][A-Z'’ ,.-]{3,60}?) +\d{1,4})[ \t]*\r?$", re.MULTILINE
)
_MID_SENTENCE = re.compile(r"\s*[a-z]")


def at_page_edges(pages: Sequence[Sequence[str]]) -> set[tuple[int, int]]:
    """The numbers of page and line, for pages given as their lines. A head or foot may take two lines."""
    found: set[tuple[int, int]] = set()
    for _ in range(2):
        alike: dict[tuple[bool, str], list[tuple[int, int]]] = defaultdict(list)
        for page, lines in enumerate(pages):
            left = [number for number, line in enumerate(lines) if line.strip() and (page, number) not in found]
            for number in {*left[:1], *left[-1:]} if len(left) > 1 else ():
                if wording := _wording(" ".join(lines[number].split())):
                    alike[number == left[0], wording].append((page, number))
        found |= {place for places in alike.values() if _is_running(places, len(pages)) for place in places}
    return found


def find(text: str) -> Iterator[Matter]:
    """In a text with form feeds between its pages, or in a scan's text, where they break into sentences."""
    pages = [page.splitlines(keepends=True) for page in text.split("\f")] if "\f" in text else []
    starts = [0, *accumulate(sum(map(len, lines)) + 1 for lines in pages)]
    for page, number in sorted(at_page_edges(pages)):
        start = starts[page] + sum(map(len, pages[page][:number]))
        yield Matter(Span(start, start + len(pages[page][number].rstrip())), kinds.RUNNING_HEADS)
    alike: dict[str, list[Span]] = defaultdict(list)
    for head in _SCANNED_HEAD.finditer(text):
        alike[(head[1] or head[2]).strip(" .")].append(Span(*head.span()))
    for title, spans in alike.items():
        interruptions = sum(bool(_MID_SENTENCE.match(text, span.end)) for span in spans)
        if len(spans) >= _FEWEST_REPEATS and 3 * interruptions >= len(spans) and not label_of(f"{title} 1"):
            yield from (Matter(span, kinds.RUNNING_HEADS) for span in spans)


def _wording(line: str) -> str | None:
    """The same for one head on any page. Headings that differ only in their number stay different."""
    if _PAGE_NUMBER.fullmatch(line):
        return "#"
    if len(line) > LONGEST_TITLE or line[-1] in '"”’?!' or (line[0].islower() and not line[-1].isdigit()):
        return None
    label = label_of(line) or ""
    return label + re.sub(r" ?\d+ ?", "", line.removeprefix(label))


def _is_running(places: Sequence[tuple[int, int]], page_count: int) -> bool:
    """It stands on pages that are close together, as a line of the story would not."""
    pages = [page for page, _ in places]
    repeats = min(_FEWEST_REPEATS, max(2, page_count))
    return any(last - first <= _FURTHEST_REPEAT for first, last in zip(pages, pages[repeats - 1 :], strict=False))
