"""Tell real line breaks from those that only wrap a line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from meicore.story import Span

_WRAP_WIDTHS = range(40, 101)

_NEWLINE = r"(?:\r\n|\r(?!\n)|\n)"
GAP = re.compile(rf"{_NEWLINE}[^\S\r\n]*{_NEWLINE}\s*|\u2029\s*")
_LINE_END = re.compile(rf"{_NEWLINE}[^\S\r\n]*")


class Break(NamedTuple):
    """White space to show as the end of a line or a paragraph. Any other shows as one space."""

    start: int
    end: int
    kind: Literal["line", "paragraph"]


def breaks(text: str) -> Iterator[Break]:
    start = 0
    for gap in GAP.finditer(text):
        yield from _line_breaks(text, Span(start, gap.start()))
        yield Break(*gap.span(), "paragraph")
        start = gap.end()
    yield from _line_breaks(text, Span(start, len(text)))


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
