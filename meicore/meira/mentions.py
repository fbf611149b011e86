"""Turn linked nodes into the mentions that the user is shown."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from meicore.meira.claims import node_at
from meicore.meira.linker import Links
from meicore.meira.reading import MeiraReading
from meicore.story import Entity, Mention, Span, Status, Story
from meicore.text.pronouns import Pronoun, pronoun_of


def choose_mentions(
    reading: MeiraReading, cast: Sequence[Entity], decisions: Sequence[Mention], links: Links
) -> tuple[Mention, ...]:
    """The cast's pins and likely nodes, in reading order, bar any that was rejected or that crosses a pin."""
    story, confidence = reading.story, links.odds * reading.mention_odds
    pins = {pin: entity.id for entity in cast for pin in entity.pins}
    shown = links.shown(reading, len(cast))
    shown[[node for pin in pins if (node := node_at(reading, pin)) is not None]] = False
    rows = zip(reading.spans[shown].tolist(), links.columns[shown].tolist(), confidence[shown].tolist(), strict=True)
    linked = [_mention(story, Span(*span), cast[column].id, round(odds, 3)) for span, column, odds in rows]
    mentions = [_mention(story, pin, entity, 1.0) for pin, entity in pins.items()]
    mentions += [mention for mention in linked if not any(_clash(mention.span, pin) for pin in pins)]
    found = {mention.entity for mention in mentions}
    for entity in cast:
        if entity.id not in found:
            mentions += _as_written(story, entity, sorted(mention.span for mention in mentions))
    rejected = {decision.span for decision in decisions if decision.status == Status.REJECTED}
    return tuple(sorted((m for m in mentions if m.span not in rejected), key=lambda m: (m.start, -m.end)))


def _as_written(story: Story, entity: Entity, taken: list[Span]) -> Iterator[Mention]:
    """A phrase that the model never took for a mention, such as a rare kind of thing, is still found as typed."""
    if pronoun_of(entity.name.strip()) != Pronoun.NONE:
        return
    pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, entity.name.split())) + r"(?!\w)"
    for match in re.finditer(pattern, story.text):
        span = Span(*match.span())
        after = bisect_left(taken, (span.end,))
        if not any(span.overlaps(other) for other in (*story.excluded, *taken[max(0, after - 30) : after])):
            yield _mention(story, span, entity.id, None)


def _clash(one: Span, other: Span) -> bool:
    return one == other or one.crosses(other)


def _mention(story: Story, span: Span, entity: str, confidence: float | None) -> Mention:
    return Mention(*span, story.text[span.start : span.end], entity, confidence)
