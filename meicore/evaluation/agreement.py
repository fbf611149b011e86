"""How far two sets of tags of one text agree, where they differ, and the gold that choosing between them makes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.evaluation.gold import gold_mentions, inside
from meicore.evaluation.matching import match_casts
from meicore.evaluation.scores import Counts
from meicore.story import Annotation, Entity, Mention, Span, Status, Voice
from meicore.text import ranges


class Tag(NamedTuple):
    """A span, and an entity of the joint cast."""

    span: Span
    entity: str


class Disagreement(NamedTuple):
    """What each side has, and the other lacks, in one place. Either side may be empty."""

    first: tuple[Tag, ...]
    second: tuple[Tag, ...]

    @property
    def span(self) -> Span:
        spans = [tag.span for tag in (*self.first, *self.second)]
        return Span(min(span.start for span in spans), max(span.end for span in spans))


class Comparison:
    """Only the passages that both have reviewed count, and only the entities that are in both casts are scored."""

    def __init__(self, first: Annotation, second: Annotation) -> None:
        if first.text != second.text:
            raise MeiError("These two are for different texts, so their offsets cannot be compared.")
        self.sides = first, second
        self.passages = tuple(ranges.common(Span(0, len(first.text)), [first.reviewed, second.reviewed]))
        ones, others = (gold_mentions(replace(side, reviewed=self.passages)) for side in self.sides)
        self.matches = match_casts((first.entities, second.entities), (ones, others))
        self.cast = {entity.id: entity for entity in first.entities}
        """Both casts as one: the first's entities, and then those that only the second has."""
        self.joint_ids = {id_: id_ for id_ in self.cast}, {e.id: self._join(e) for e in second.entities}
        """For each side, from its own ids to those of the joint cast."""
        self._shared = {match.first.id for match in self.matches}
        self._first, self._second = (
            {Tag(m.span, ids[m.entity]) for m in mentions if m.entity in ids}
            for mentions, ids in zip((ones, others), self.joint_ids, strict=True)
        )

    @cached_property
    def agreed(self) -> set[Tag]:
        return self._first & self._second

    @cached_property
    def counts(self) -> dict[str, Counts]:
        """For each shared entity: `tp` both have, `fn` only the first, `fp` only the second."""
        both, second, first = (
            Counter(tag.entity for tag in tags)
            for tags in (self.agreed, self._second - self._first, self._first - self._second)
        )
        return {id_: Counts(both[id_], second[id_], first[id_]) for id_ in self.cast if id_ in self._shared}

    @property
    def f1(self) -> float | None:
        """By exact span and entity. It is the same whichever side is taken as gold; None if neither has a mention."""
        total = sum(self.counts.values(), Counts())
        return None if total == Counts() else total.f1

    @cached_property
    def kappa(self) -> float | None:
        """Over the spans that either side gave to a shared entity, with "none" as the other's label if need be."""
        ones, others = ({t.span: t.entity for t in sorted(tags) if t.entity in self._shared} for tags in self._tags)
        return cohens_kappa([(ones.get(span), others.get(span)) for span in ones.keys() | others.keys()])

    def unshared(self, side: int) -> list[tuple[Entity, int]]:
        """The entities that only this side, 0 or 1, has in its cast, with their numbers of mentions."""
        counts = Counter(tag.entity for tag in self._tags[side])
        return [(self.cast[id_], counts[id_]) for id_ in self.joint_ids[side].values() if id_ not in self._shared]

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        """In reading order. A mention of an entity that the other never looked for is one only if it is in the way."""
        groups = (
            Disagreement(tuple(sorted(group & self._first)), tuple(sorted(group & self._second)))
            for group in _rival_groups(self._first - self._second, self._second - self._first)
        )
        return sorted(filter(self._is_disputed, groups), key=lambda disagreement: (disagreement.span, disagreement))

    def adjudicated(self, choices: Mapping[Disagreement, Sequence[Tag]]) -> Annotation:
        """All that is undisputed, and what was chosen for each disagreement."""
        if undecided := sum(disagreement not in choices for disagreement in self.disagreements):
            raise MeiError(f"Of the disagreements, {undecided:,} still need a choice. Settle those first.")
        disputed = {tag for disagreement in self.disagreements for side in disagreement for tag in side}
        tags = dict.fromkeys((self._first | self._second) - disputed, Status.CHECKED)
        tags |= {tag: Status.ADJUDICATED for disagreement in self.disagreements for tag in choices[disagreement]}
        story = self.sides[0].story
        mentions = [Mention(*at, story.text[slice(*at)], id_, status=status) for (at, id_), status in tags.items()]
        mentions += self._agreed_outsiders({tag.span for tag in (*tags, *disputed)})
        mentions.sort(key=lambda mention: (mention.start, -mention.end))
        return Annotation(story, tuple(self.cast.values()), tuple(mentions), self.passages, voices=self._voices())

    @property
    def _tags(self) -> tuple[set[Tag], set[Tag]]:
        return self._first, self._second

    def _join(self, entity: Entity) -> str:
        if match := next((match for match in self.matches if match.second.id == entity.id), None):
            aliases = dict.fromkeys([*match.first.aliases, *entity.aliases])
            self.cast[match.first.id] = replace(match.first, aliases=tuple(aliases))
            return match.first.id
        id_ = next(id_ for n in count(1) if (id_ := entity.id if n == 1 else f"{entity.id} {n}") not in self.cast)
        narrates = entity.narrator and not any(other.narrator for other in self.cast.values())
        self.cast[id_] = replace(entity, id=id_, narrator=narrates)
        return id_

    def _is_disputed(self, group: Disagreement) -> bool:
        return all(group) or any(tag.entity in self._shared for side in group for tag in side)

    def _agreed_outsiders(self, taken: set[Span]) -> list[Mention]:
        ones, others = (
            {m.span: m for m in inside(self.passages, side.mentions) if m.entity is None and _is_decided(m)}
            for side in self.sides
        )
        return [ones[span] for span in (ones.keys() & others.keys()) - taken]

    def _voices(self) -> tuple[Voice, ...]:
        """Those that an annotator has set, and that the other has not set differently."""
        ones, others = (
            [replace(v, entity=ids.get(v.entity or "")) for v in side.voices if _is_decided(v)]
            for side, ids in zip(self.sides, self.joint_ids, strict=True)
        )
        clashing = {voice for one in ones for other in others if _clash(one, other) for voice in (one, other)}
        kept = {(voice.span, voice.role): voice for voice in (*others, *ones) if voice not in clashing}
        return tuple(kept[key] for key in sorted(kept))


def cohens_kappa(labels: Sequence[tuple[object, object]]) -> float | None:
    """None where it is undefined: with nothing to label, or when both give everything one and the same label."""
    ones, others = Counter(one for one, _ in labels), Counter(other for _, other in labels)
    by_chance = sum(ones[label] * others[label] for label in ones)
    agreed, total = sum(one == other for one, other in labels), len(labels)
    return (agreed * total - by_chance) / (total**2 - by_chance) if total**2 != by_chance else None


def _rival_groups(first: set[Tag], second: set[Tag]) -> Iterator[set[Tag]]:
    """Tags that cannot both stand are settled together, so that no mixture of choices gives crossing mentions."""
    groups = {tag: {tag} for tag in first | second}
    for one, other in _overlapping(groups):
        is_rival = one.span == other.span or one.span.crosses(other.span) or one.entity == other.entity
        if is_rival and (one in first) != (other in first):
            joined = groups[one] | groups[other]
            groups.update(dict.fromkeys(joined, joined))
    return (group for tag, group in groups.items() if tag == min(group))


def _overlapping(tags: Iterable[Tag]) -> list[tuple[Tag, Tag]]:
    pairs: list[tuple[Tag, Tag]] = []
    unclosed: list[Tag] = []
    for tag in sorted(tags):
        unclosed = [earlier for earlier in unclosed if earlier.span.end > tag.span.start]
        pairs += [(earlier, tag) for earlier in unclosed]
        unclosed.append(tag)
    return pairs


def _is_decided(item: Mention | Voice) -> bool:
    return item.status in (Status.CHECKED, Status.ADJUDICATED)


def _clash(one: Voice, other: Voice) -> bool:
    differs = one.span == other.span and one.entity != other.entity
    return one.role == other.role and (differs or one.span.crosses(other.span))
