"""Cut a story into pages."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from meicore.story import Span, Story
from meicore.text import ranges
from meicore.text.breaks import GAP
from meicore.text.chapters import Chapter

PAGE_CHARACTERS = 8_000
LONGEST_PAGE = 14_000
_PAGE_ENDS = (GAP, re.compile(r"(?<=[.!?”’\"])(?<!\bM[rs]\.)(?<!\b[DS][rt]\.)(?<!Mrs\.)\s+"), re.compile(r"\s+"))


def paginate(story: Story, chapters: Sequence[Chapter] = ()) -> list[Span]:
    """Pages that cover everything but the excluded matter, keep within a chapter, and try to end with a paragraph."""
    told, edges = ranges.told(story), [0, *(chapter.start for chapter in chapters), len(story.text)]
    parts = [part for span in pairwise(edges) for part in ranges.clipped(told, Span(*span))]
    parts = [part for part in parts if story.text[slice(*part)].strip()]
    return [page for part in parts or [Span(0, len(story.text))] for page in _pages(story.text, part)]


def page_at(pages: Sequence[Span], offset: int) -> int:
    return max(0, bisect_right(pages, offset, key=lambda span: span.start) - 1)


def _pages(text: str, part: Span) -> Iterator[Span]:
    start = part.start
    while part.end - start > LONGEST_PAGE:
        latest = min(start + LONGEST_PAGE, part.end - PAGE_CHARACTERS // 4)
        ends = (pattern.search(text, start + PAGE_CHARACTERS, latest) for pattern in _PAGE_ENDS)
        end = next((match.end() for match in ends if match), latest)
        yield Span(start, end)
        start = end
    yield Span(start, part.end)
