"""Sets of characters, held as spans in order that do not touch."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from meicore.story import Span, Story

_VISIBLE = re.compile(r"\S")


def merge(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def subtract(whole: Span, holes: Iterable[Span]) -> list[Span]:
    inside = merge(hole for hole in holes if hole.overlaps(whole))
    edges = [whole.start, *(edge for hole in inside for edge in hole), whole.end]
    return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def told(story: Story) -> list[Span]:
    """All that is not excluded."""
    return subtract(Span(0, len(story.text)), story.excluded)


def touched(ordered: Sequence[Span], span: Span) -> tuple[int, int]:
    """The index of the first that overlaps the span, and one past that of the last."""
    first = bisect_right(ordered, span.start, key=lambda part: part.end)
    return first, bisect_left(ordered, span.end, key=lambda part: part.start)


def clipped(ordered: Sequence[Span], span: Span) -> list[Span]:
    """What lies of them within the span."""
    return [Span(max(start, span.start), min(end, span.end)) for start, end in ordered[slice(*touched(ordered, span))]]


def trimmed(story: Story, spans: Iterable[Span]) -> Iterator[Span | None]:
    """Each less the excluded matter at its ends, or None if it holds nothing else."""
    whole = told(story)
    for span in spans:
        parts = [part for part in clipped(whole, span) if _VISIBLE.search(story.text, *part)]
        yield Span(parts[0].start, parts[-1].end) if parts else None


def told_within(story: Story, span: Span) -> Span | None:
    return next(trimmed(story, [span]))


def common(whole: Span, sets: Iterable[Sequence[Span]]) -> list[Span]:
    """The parts of `whole` that are in every set."""
    return subtract(whole, (gap for spans in sets for gap in subtract(whole, spans)))


def covers(spans: Iterable[Span], inner: Span) -> bool:
    return any(span.contains(inner) for span in spans)
