"""A plain text as the paragraphs that its author or typesetter made."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from meicore.story import Span

_BLANK_LINES = re.compile(r"[\r\n](?:(?<=\r)\n)?+[^\S\r\n]*[\r\n]\s*")
_LINE_END = re.compile(r"[\r\n]\s*")
_LONGEST_PARAGRAPH = 4_000
"""In characters, on average. A text with fewer blank lines than that allows has a paragraph a line."""


class Block(NamedTuple):
    start: int
    end: int
    text: str
    space_before: int
    """In blank lines."""


def blocks(text: str, part: Span | None = None) -> Iterator[Block]:
    start, end = part or Span(0, len(text))
    gaps = list(_BLANK_LINES.finditer(text, start, end))
    if not any(start < gap.start() and gap.end() < end for gap in gaps) or len(gaps) * _LONGEST_PARAGRAPH < end - start:
        gaps = list(_LINE_END.finditer(text, start, end))
    space = 0
    for gap_start, gap_end in [*(gap.span() for gap in gaps), (end, end)]:
        if words := text[start:gap_start].lstrip():
            yield Block(gap_start - len(words), gap_start, words.rstrip(), space)
        start, space = gap_end, max(text.count(mark, gap_start, gap_end) for mark in "\r\n") - 1
