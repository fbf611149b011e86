"""Find what a book holds besides its story."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from meicore.story import Matter, Span, Story
from meicore.text import ranges
from meicore.text.matter import contents, gutenberg, running_heads


def without_matter(story: Story) -> Story:
    """The story with its own matter, and any that its wording gives away, excluded. A text that is all matter stays."""
    text = story.text
    found = (*gutenberg.find(text), *story.matter, *contents.find(text), *running_heads.find(text))
    matter = tuple(_joined(text, _apart(text, found)))
    marked = replace(story, excluded=tuple(ranges.merge(span for span, _ in matter)), matter=matter)
    return marked if ranges.told_within(marked, Span(0, len(text))) else replace(story, excluded=(), matter=())


def _joined(text: str, ordered: Iterable[Matter]) -> list[Matter]:
    joined: list[Matter] = []
    for span, kind in ordered:
        goes_on = joined and joined[-1].kind == kind and not text[joined[-1].span.end : span.start].strip()
        joined.append(Matter(Span(joined.pop().span.start, span.end) if goes_on else span, kind))
    return joined


def _apart(text: str, found: Iterable[Matter]) -> list[Matter]:
    """In order, and none overlaps another: of two that would, the one that came first stays whole."""
    matter: list[Matter] = []
    for span, kind in found:
        at = bisect_left(matter, ((span.start,),))
        near = matter[max(0, at - 1) : bisect_left(matter, ((span.end,),))]
        for part in ranges.subtract(span, (other.span for other in near)):
            if text[slice(*part)].strip():
                matter.insert(bisect_left(matter, (part,)), Matter(part, kind))
    return matter
