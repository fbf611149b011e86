"""Sets of characters, held as spans in order that do not touch."""

import re
from collections.abc import Iterable, Sequence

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


def told_within(story: Story, span: Span) -> Span | None:
    """The span less the excluded matter at its ends, or None if it holds nothing else."""
    parts = [part for part in subtract(span, story.excluded) if _VISIBLE.search(story.text, *part)]
    return Span(parts[0].start, parts[-1].end) if parts else None


def common(whole: Span, sets: Iterable[Sequence[Span]]) -> list[Span]:
    """The parts of `whole` that are in every set."""
    return subtract(whole, (gap for spans in sets for gap in subtract(whole, spans)))


def covers(spans: Iterable[Span], inner: Span) -> bool:
    return any(span.contains(inner) for span in spans)
