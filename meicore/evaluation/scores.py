"""Precision, recall and F1 by exact span or by head word, and the paper's two averages. All are fractions of 1."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap, zip_longest
from statistics import fmean
from typing import NamedTuple, Protocol

from meicore.errors import MeiError
from meicore.evaluation.gold import distinct, marked_mentions, standing_mentions
from meicore.evaluation.kinds import head_of
from meicore.story import Annotation, Mention, Span


@dataclass(frozen=True, slots=True)
class Counts:
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def support(self) -> int:
        """The number of gold mentions."""
        return self.tp + self.fn

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return self.tp / self.support if self.tp else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0


class Scored(Protocol):
    """One entity's result, ours or published."""

    @property
    def f1(self) -> float: ...

    @property
    def support(self) -> int: ...


class Pair(NamedTuple):
    """A gold mention and the predicted one in its place. Either may be missing, or be nobody's in the cast."""

    gold: Mention | None
    predicted: Mention | None

    @property
    def mention(self) -> Mention:
        mention = self.gold or self.predicted
        assert mention is not None
        return mention

    @property
    def entities(self) -> tuple[str | None, str | None]:
        return self.gold.entity if self.gold else None, self.predicted.entity if self.predicted else None


def score(gold: Annotation, predicted: Annotation, by_head: bool = False) -> dict[str, Counts]:
    """Each gold entity's counts, by its id, within the ranges that were reviewed."""
    return count(gold, pair_mentions(gold, predicted, by_head=by_head))


def pair_mentions(gold: Annotation, predicted: Annotation, *, by_head: bool = False) -> list[Pair]:
    """In reading order. Mentions pair one to one, by their span or by their head word."""
    places: dict[Span | int, tuple[list[Mention], list[Mention]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate((distinct(marked_mentions(gold)), standing_mentions(gold, predicted))):
        for mention in mentions:
            places[head_of(mention) if by_head else mention.span][side].append(mention)
    pairs = [pair for wanted, found in places.values() for pair in _pair_up(wanted, found)]
    return sorted(pairs, key=lambda pair: pair.mention.span)


def count(gold: Annotation, pairs: Iterable[Pair]) -> dict[str, Counts]:
    outcomes = Counter(pair.entities for pair in pairs)
    wanted: Counter[str | None] = Counter()
    found: Counter[str | None] = Counter()
    for (truth, guess), number in outcomes.items():
        wanted[truth] += number
        found[guess] += number
    right = {entity.id: outcomes[entity.id, entity.id] for entity in gold.entities}
    return {id_: Counts(tp, found[id_] - tp, wanted[id_] - tp) for id_, tp in right.items()}


def macro_f1(documents: Iterable[Iterable[Scored]]) -> float:
    """The mean F1 of all entities, of all documents, that have gold mentions."""
    return fmean(entity.f1 for entities in _with_gold(documents) for entity in entities)


def micro_f1(documents: Iterable[Iterable[Scored]]) -> float:
    """Each document's mean F1, with entities weighted by their gold mentions, averaged over documents."""
    return fmean(fmean([e.f1 for e in entities], [e.support for e in entities]) for entities in _with_gold(documents))


def _with_gold(documents: Iterable[Iterable[Scored]]) -> Sequence[Sequence[Scored]]:
    kept = [scored for entities in documents if (scored := [entity for entity in entities if entity.support])]
    if not kept:
        raise MeiError("There are no gold mentions to score. Review a passage that mentions the cast.")
    return kept


def _pair_up(wanted: list[Mention], found: list[Mention]) -> Iterator[Pair]:
    """Several mentions may share a place. Those that agree on the entity pair first."""
    unpaired = []
    for mention in wanted:
        if agreeing := next((other for other in found if other.entity == mention.entity), None):
            found.remove(agreeing)
            yield Pair(mention, agreeing)
        else:
            unpaired.append(mention)
    yield from starmap(Pair, zip_longest(unpaired, found))
