"""Cut a story into pages, and tell real line breaks from those that only wrap a line."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from meicore.story import Span, Story
from meicore.text import ranges
from meicore.text.chapters import Chapter

PAGE_CHARACTERS = 8_000
LONGEST_PAGE = 14_000
_WRAP_WIDTHS = range(40, 101)

_NEWLINE = r"(?:\r\n|\r(?!\n)|\n)"
_GAP = re.compile(rf"{_NEWLINE}[^\S\r\n]*{_NEWLINE}\s*|\u2029\s*")
_LINE_END = re.compile(rf"{_NEWLINE}[^\S\r\n]*")
_PAGE_ENDS = (_GAP, re.compile(r"(?<=[.!?”’\"])(?<!\bM[rs]\.)(?<!\b[DS][rt]\.)(?<!Mrs\.)\s+"), re.compile(r"\s+"))


class Break(NamedTuple):
    """White space to show as the end of a line or a paragraph. Any other shows as one space."""

    start: int
    end: int
    kind: Literal["line", "paragraph"]


def paginate(story: Story, chapters: Sequence[Chapter] = ()) -> list[Span]:
    """Pages that cover everything but the excluded matter, keep within a chapter, and try to end with a paragraph."""
    told, edges = ranges.told(story), [0, *(chapter.start for chapter in chapters), len(story.text)]
    parts = [part for span in pairwise(edges) for part in ranges.clipped(told, Span(*span))]
    parts = [part for part in parts if story.text[slice(*part)].strip()]
    return [page for part in parts or [Span(0, len(story.text))] for page in _pages(story.text, part)]


def page_at(pages: Sequence[Span], offset: int) -> int:
    return max(0, bisect_right(pages, offset, key=lambda span: span.start) - 1)


def breaks(text: str) -> Iterator[Break]:
    start = 0
    for gap in _GAP.finditer(text):
        yield from _line_breaks(text, Span(start, gap.start()))
        yield Break(*gap.span(), "paragraph")
        start = gap.end()
    yield from _line_breaks(text, Span(start, len(text)))


def _pages(text: str, part: Span) -> Iterator[Span]:
    start = part.start
    while part.end - start > LONGEST_PAGE:
        latest = min(start + LONGEST_PAGE, part.end - PAGE_CHARACTERS // 4)
        ends = (pattern.search(text, start + PAGE_CHARACTERS, latest) for pattern in _PAGE_ENDS)
        end = next((match.end() for match in ends if match), latest)
        yield Span(start, end)
        start = end
    yield Span(start, part.end)


def _line_breaks(text: str, block: Span) -> Iterator[Break]:
    lines = [line.strip() for line in _LINE_END.split(text[slice(*block)])]
    width = max(map(len, lines))
    is_wrapped = width in _WRAP_WIDTHS and any(line[:1].islower() for line in lines[1:])
    # A paragraph of two or three lines may happen to wrap before capitals only.
    is_wrapped |= width in _WRAP_WIDTHS and len(lines) <= 3 and width >= 60
    for end, (line, following) in zip(_LINE_END.finditer(text, *block), pairwise(lines), strict=True):
        is_full = len(line) + len(following.partition(" ")[0]) >= 0.8 * width
        if not following[:1].islower() and not (is_wrapped and is_full):
            yield Break(*end.span(), "paragraph" if width > _WRAP_WIDTHS[-1] else "line")
