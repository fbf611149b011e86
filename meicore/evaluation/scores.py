"""Precision, recall and F1 by exact span, and the paper's two averages. All are fractions of 1."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from meicore.errors import MeiError
from meicore.evaluation.gold import gold_mentions, inside
from meicore.story import Annotation, Mention, Span, Status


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


def score(gold: Annotation, predicted: Annotation) -> dict[str, Counts]:
    """Each gold entity's counts, by its id, within the ranges that were reviewed."""
    if gold.text != predicted.text:
        raise MeiError("The gold and the tags are for different texts, so their offsets cannot be compared.")
    standing = (mention for mention in predicted.mentions if mention.status != Status.REJECTED)
    wanted, found = _by_entity(gold_mentions(gold)), _by_entity(inside(gold.reviewed, standing))
    return {entity.id: _compare(wanted[entity.id], found[entity.id]) for entity in gold.entities}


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


def _by_entity(mentions: Iterable[Mention]) -> dict[str | None, set[Span]]:
    spans: dict[str | None, set[Span]] = defaultdict(set)
    for mention in mentions:
        spans[mention.entity].add(mention.span)
    return spans


def _compare(wanted: set[Span], found: set[Span]) -> Counts:
    return Counts(tp=len(wanted & found), fp=len(found - wanted), fn=len(wanted - found))
