"""Tell which entities of two casts are the same, when each annotator has named their own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from meicore.story import Entity, Mention
from meicore.text.names import Likeness, likeness, parse_name, words_of


class Ground(StrEnum):
    NAME = "name"
    MENTIONS = "shared mentions"
    ALIAS = "alias or form of the name"
    NARRATOR = "narrator"


class Match(NamedTuple):
    first: Entity
    second: Entity
    ground: Ground


Cast = Sequence[Entity]


def match_casts(casts: tuple[Cast, Cast], mentions: tuple[Sequence[Mention], Sequence[Mention]]) -> list[Match]:
    """One to one, in the first cast's order. Names come first, so that two people swapped is a disagreement."""
    overlap = _overlap(casts, *mentions)
    candidates = [
        (list(Ground).index(ground), -(shared or 0), one.id != other.id, Match(one, other, ground))
        for (one, other), shared in zip(product(*casts), overlap, strict=True)
        if (ground := next(_grounds(one, other, shared), None))
    ]
    matches: dict[str, Match] = {}
    taken: set[str] = set()
    for *_, match in sorted(candidates, key=lambda candidate: candidate[:3]):
        if match.first.id not in matches and match.second.id not in taken:
            matches[match.first.id] = match
            taken.add(match.second.id)
    return [matches[entity.id] for entity in casts[0] if entity.id in matches]


def _overlap(casts: tuple[Cast, Cast], first: Sequence[Mention], second: Sequence[Mention]) -> Iterator[float | None]:
    """For each pair of entities, the F1 of their spans, or None if neither has any."""
    theirs = defaultdict(list)
    for mention in second:
        theirs[mention.span].append(mention.entity)
    shared = Counter((mention.entity, other) for mention in first for other in theirs[mention.span])
    ones, others = Counter(m.entity for m in first), Counter(m.entity for m in second)
    for one, other in product(*casts):
        total = ones[one.id] + others[other.id]
        yield 2 * shared[one.id, other.id] / total if total else None


def _grounds(one: Entity, other: Entity, overlap: float | None) -> Iterator[Ground]:
    if _plain(one.name) == _plain(other.name):
        yield Ground.NAME
    if overlap == 0:
        return
    if overlap and overlap >= 0.5:
        yield Ground.MENTIONS
    if _wordings(one) & _wordings(other) or _is_variant(one, other):
        yield Ground.ALIAS
    if one.narrator and other.narrator:
        yield Ground.NARRATOR


def _is_variant(one: Entity, other: Entity) -> bool:
    name, other_name = parse_name(one.name), parse_name(other.name)
    return name is not None and other_name is not None and likeness(name, other_name) == Likeness.VARIANT


def _wordings(entity: Entity) -> set[str]:
    return {_plain(wording) for wording in (entity.name, *entity.aliases)}


def _plain(name: str) -> str:
    return (" ".join(words_of(name)) or name).casefold().removeprefix("the ")
