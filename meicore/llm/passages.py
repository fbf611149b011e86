"""Cut a story into passages that fit a model's context, each with the text around it as overlap."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meicore.story import Span

_PARAGRAPH = r"\n[^\S\n]*\n\s*"
# A stop after a short capitalised word, such as `Mr.`, is passed over.
_SENTENCE = r"""(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})[.!?…؟।]["'”’»)]*\s+(?![a-z])|[。！？][」』”]*"""
_BREAKS = [re.compile(pattern) for pattern in (_PARAGRAPH, _SENTENCE, r"[,;:]\s+|[，、；]", r"\s+")]
"""The best first."""
_SENTENCE_BREAK = re.compile(f"{_PARAGRAPH}|{_SENTENCE}")
_LONGEST_LEAD = 300
_SHORTEST_TO_SPLIT = 80
"""Both in characters."""


class Passage(NamedTuple):
    span: Span
    overlap: int
    """How many characters before it are shown too."""
    asked: tuple[Span, ...] = ()
    """The mentions to answer for, where they are given."""


def cut_text(text: str, within: Span, size: int, overlap: int) -> Iterator[Passage]:
    """Passages of up to `size` characters that cover the range."""
    start = within.start
    while start < within.end:
        end = within.end if start + size >= within.end else _last_break(text, start + size // 2, start + size)
        if not text[start:end].isspace():
            yield Passage(Span(start, end), overlap)
        start = end


def group_spans(
    text: str, spans: Sequence[Span], size: int, overlap: int, *, span_size: int, most: int
) -> Iterator[Passage]:
    """Passages around the spans, which are in reading order. Each span takes `span_size` of a passage's size."""
    first = 0
    for last, span in enumerate(spans):
        count = last - first
        if count == most or (count and span.end - spans[first].start + (count + 1) * span_size > size):
            yield around(text, spans[first:last], overlap)
            first = last
    if spans:
        yield around(text, spans[first:], overlap)


def around(text: str, spans: Sequence[Span], overlap: int) -> Passage:
    """The sentences that hold the spans."""
    start, end = spans[0].start, max(span.end for span in spans)
    lowest, highest = max(0, start - _LONGEST_LEAD), min(len(text), end + _LONGEST_LEAD)
    starts = [found.end() for found in _SENTENCE_BREAK.finditer(text, lowest, start + 1) if found.end() <= start]
    stop = _SENTENCE_BREAK.search(text, end - 1, highest)
    span = Span(starts[-1] if starts else _whole_word(text, lowest, start), stop.end() if stop else highest)
    return Passage(span, overlap, tuple(spans))


def halves(text: str, passage: Passage) -> list[Passage]:
    """None, if it is too small to split."""
    (start, end), overlap, asked = passage.span, passage.overlap * 2 // 3, passage.asked
    if asked:
        parts = (asked[: len(asked) // 2], asked[len(asked) // 2 :]) if len(asked) > 1 else ()
        return [around(text, part, overlap) for part in parts]
    if end - start < _SHORTEST_TO_SPLIT:
        return []
    middle = _last_break(text, start + (end - start) // 3, end - (end - start) // 3)
    parts_of_text = (Span(start, middle), Span(middle, end))
    return [Passage(part, overlap) for part in parts_of_text if not text[part.start : part.end].isspace()]


def earlier(text: str, passage: Passage) -> Span:
    end = passage.span.start
    lowest = max(0, end - passage.overlap)
    sentence = _SENTENCE_BREAK.search(text, lowest, (lowest + end) // 2) if lowest else None
    return Span(sentence.end() if sentence else _whole_word(text, lowest, end), end)


def later(text: str, passage: Passage) -> Span:
    """A little of what follows, which often names the speaker."""
    start = passage.span.end
    highest = start + passage.overlap // 4
    return Span(start, len(text) if highest >= len(text) else _last_break(text, (start + highest) // 2, highest))


def _last_break(text: str, lowest: int, highest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, lowest, highest)]:
            return ends[-1]
    return highest


def _whole_word(text: str, lowest: int, highest: int) -> int:
    gap = _BREAKS[-1].search(text, lowest, highest) if lowest else None
    return gap.end() if gap else lowest
