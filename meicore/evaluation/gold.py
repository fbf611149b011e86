"""What counts as gold, and the cast that a model under test is given for it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from meicore.errors import MeiError
from meicore.formats.naming import without_possessive
from meicore.story import Annotation, Entity, Mention, Span, Status
from meicore.text.ranges import merge

MAJOR_ENTITIES = 5
MIN_MENTIONS = 5
_GOLD_STATUSES = {Status.CHECKED, Status.ADJUDICATED}


def gold_mentions(gold: Annotation) -> list[Mention]:
    """The cast's accepted mentions in reviewed ranges, in reading order, each with any closing 's cut."""
    return [mention for mention in marked_mentions(gold) if mention.entity is not None]


def marked_mentions(gold: Annotation) -> list[Mention]:
    """The same, with the mentions of those outside the cast."""
    accepted = (mention for mention in gold.mentions if mention.status in _GOLD_STATUSES)
    return sorted(inside(gold.reviewed, map(cut_possessive, accepted)), key=lambda mention: mention.span)


def gold_spans(gold: Annotation) -> list[Span]:
    """What a model is given in the gold-mention setting: where the mentions are, and not whose."""
    return list(dict.fromkeys(mention.span for mention in marked_mentions(gold)))


def standing_mentions(gold: Annotation, predicted: Annotation) -> list[Mention]:
    """The predicted mentions that are scored: those in the gold's reviewed ranges, each once."""
    if gold.text != predicted.text:
        raise MeiError("The gold and the tags are for different texts, so their offsets cannot be compared.")
    return distinct(inside(gold.reviewed, (m for m in predicted.mentions if m.status != Status.REJECTED)))


def distinct(mentions: Iterable[Mention]) -> list[Mention]:
    return list({(mention.span, mention.entity): mention for mention in mentions}.values())


def inside(ranges: Sequence[Span], mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions that the ranges cover wholly. Ranges that touch count as one."""
    merged = merge(ranges)
    starts = [span.start for span in merged]
    return [m for m in mentions if (after := bisect_right(starts, m.start)) and m.end <= merged[after - 1].end]


def by_frequency(gold: Annotation) -> list[tuple[Entity, int]]:
    """The entities that have gold mentions, with how many: the most first, and the earliest on a tie."""
    entities: dict[str | None, Entity] = {entity.id: entity for entity in gold.entities}
    counts = Counter(mention.entity for mention in gold_mentions(gold))
    return [(entities[id_], count) for id_, count in counts.most_common() if id_ in entities]


def with_cast(gold: Annotation, entities: Sequence[Entity]) -> Annotation:
    """The gold for these entities. Everyone else's mentions stay, as those of someone outside the cast."""
    ids = {entity.id for entity in entities}
    mentions = tuple(m if m.entity in ids else replace(m, entity=None) for m in gold.mentions)
    return replace(gold, entities=tuple(entities), mentions=mentions)


def major_entities(gold: Annotation, top: int = MAJOR_ENTITIES) -> Annotation:
    """The paper's cut of a document with full coreference: its most mentioned entities, if mentioned enough."""
    return with_cast(gold, [entity for entity, count in by_frequency(gold)[:top] if count >= MIN_MENTIONS])


def cast_for(gold: Annotation, *, pinned: bool) -> tuple[Entity, ...]:
    """Typed, an entity is its names alone. Pinned, it also gets the one gold mention worded most like its name."""
    mentions = gold_mentions(gold) if pinned else []
    return tuple(replace(entity, pins=_closest(entity, mentions)) for entity in gold.entities)


def _closest(entity: Entity, mentions: Sequence[Mention]) -> tuple[Span, ...]:
    own = {mention.span: mention.text for mention in mentions if mention.entity == entity.id}
    return (closest_span(entity.name, own),) if own else ()


def closest_span(name: str, wordings: Mapping[Span, str]) -> Span:
    """The span worded most like the name, the first on a tie."""
    return max(wordings, key=lambda span: fuzz.ratio(wordings[span].casefold(), name.casefold()))


def cut_possessive(mention: Mention) -> Mention:
    text = without_possessive(mention.text)
    return mention if text == mention.text else replace(mention, end=mention.start + len(text), text=text)
