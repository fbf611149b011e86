"""Turn linked nodes into the mentions that the user is shown."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from meicore.meira.claims import Claims
from meicore.meira.fixed import NOBODY, node_at
from meicore.meira.linker import WORTH_SHOWING, Links
from meicore.meira.nodes import SPEAKER
from meicore.meira.reading import MeiraReading
from meicore.story import Entity, Mention, Role, Span, Status, Story, Voice
from meicore.text.pronouns import Pronoun, pronoun_of


def choose_mentions(
    reading: MeiraReading,
    cast: Sequence[Entity],
    decisions: Sequence[Mention],
    links: Links,
    placed: set[int],
    within: Span,
) -> tuple[Mention, ...]:
    """The cast's pins and likely nodes, in reading order, bar any that was rejected or that crosses a pin.

    The name of an entity whose column is not `placed` is searched for as typed.
    """
    story, confidence = reading.story, links.odds * reading.mention_odds
    pins = {pin: entity.id for entity in cast for pin in entity.pins}
    shown = links.shown(reading, len(cast))
    rows = reading.starting_in(within)
    shown[: rows.start] = shown[rows.stop :] = False
    shown[[node for pin in pins if (node := node_at(reading, pin)) is not None]] = False
    tags = zip(reading.spans[shown].tolist(), links.columns[shown].tolist(), confidence[shown].tolist(), strict=True)
    linked = [_mention(story, Span(*span), cast[column].id, round(odds, 3)) for span, column, odds in tags]
    mentions = [_mention(story, pin, entity, 1.0) for pin, entity in pins.items()]
    mentions += [mention for mention in linked if not any(_clash(mention.span, pin) for pin in pins)]
    for column, entity in enumerate(cast):
        if column not in placed and not entity.pins:
            mentions += _as_written(story, entity, sorted(mention.span for mention in mentions))
    rejected = {decision.span for decision in decisions if decision.status == Status.REJECTED}
    wanted = (m for m in mentions if m.span not in rejected and within.start <= m.start < within.end)
    return tuple(sorted(wanted, key=lambda mention: (mention.start, -mention.end)))


def placed_columns(reading: MeiraReading, claims: Claims, links: Links) -> set[int]:
    """Those for which the reading holds a description, a decision, or a name that is more than a doubtful span."""
    shown = links.shown(reading, claims.cast_size).tolist()
    seen = {column for node, column in claims.as_typed.items() if shown[node]}
    return claims.placed - (set(claims.as_typed.values()) - seen)


def choose_speakers(reading: MeiraReading, cast: Sequence[Entity], links: Links, within: Span) -> tuple[Voice, ...]:
    rows = reading.starting_in(within)
    quotations = (reading.nodes.kind[rows] == SPEAKER).nonzero()[:, 0] + rows.start
    spoken = zip(reading.spans[quotations].tolist(), links.columns[quotations].tolist(), strict=True)
    return tuple(Voice(Span(*span), Role.SPEAKER, _entity_id(cast, column)) for span, column in spoken)


def mention_at(reading: MeiraReading, cast: Sequence[Entity], links: Links, node: int) -> Mention:
    """A node as it is now tagged: with no entity, unless it is shown."""
    span, confidence = Span(*reading.spans[node].tolist()), round(1 - float(links.risk[node]), 3)
    shown = float(links.odds[node] * reading.mention_odds[node]) >= WORTH_SHOWING
    return _mention(reading.story, span, _entity_id(cast, int(links.columns[node]) if shown else NOBODY), confidence)


def _entity_id(cast: Sequence[Entity], column: int) -> str | None:
    return cast[column].id if 0 <= column < len(cast) else None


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


def _mention(story: Story, span: Span, entity: str | None, confidence: float | None) -> Mention:
    return Mention(*span, story.text[span.start : span.end], entity, confidence)
