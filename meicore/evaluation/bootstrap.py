"""How far Macro-F1 and Micro-F1 might move on other text: 95% percentile intervals, the same on every run."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from meicore.evaluation.scores import Counts, Pair, count, macro_f1, micro_f1, pair_mentions, score
from meicore.story import Annotation

RESAMPLES = 1_000
ENOUGH_DOCUMENTS = 5
STRETCHES = 20

Sample = list[list[Counts]]
"""Each document's entities."""


class Estimate(NamedTuple):
    """Fractions of 1."""

    value: float
    low: float
    high: float


class Averages(NamedTuple):
    macro_f1: Estimate
    micro_f1: Estimate
    resampled: Literal["documents", "passages"]


def averages(documents: Sequence[tuple[Annotation, Annotation]], *, by_head: bool = False) -> Averages:
    """Each document is its gold and a model's tags. Errors come in chains, so mentions are never resampled singly.

    Of a few documents, passages are resampled instead, and the interval then speaks only of those stories.
    """
    scored = [list(score(gold, predicted, by_head).values()) for gold, predicted in documents]
    macro, micro = macro_f1(scored), micro_f1(scored)
    kept = [at for at, entities in enumerate(scored) if any(entity.support for entity in entities)]
    if many := len(kept) >= ENOUGH_DOCUMENTS:
        draw = random.Random(0)
        samples = [[scored[at] for at in draw.choices(kept, k=len(kept))] for _ in range(RESAMPLES)]
    else:
        samples = list(_resample_passages([documents[at] for at in kept], by_head=by_head))
    return Averages(
        _estimate(macro, [macro_f1(sample) for sample in samples]),
        _estimate(micro, [micro_f1(sample) for sample in samples]),
        "documents" if many else "passages",
    )


def _estimate(value: float, resampled: list[float]) -> Estimate:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Estimate(value, float(low), float(high))


def _resample_passages(documents: Sequence[tuple[Annotation, Annotation]], *, by_head: bool) -> Iterator[Sample]:
    draw = np.random.default_rng(0)
    totals = []
    for gold, predicted in documents:
        passages = _passages(gold, pair_mentions(gold, predicted, by_head=by_head))
        table = np.array([[(c.tp, c.fp, c.fn) for c in count(gold, pairs).values()] for pairs in passages])
        times = draw.multinomial(len(table), np.full(len(table), 1 / len(table)), RESAMPLES)
        totals.append(np.tensordot(times, table, 1).tolist())
    for sample in zip(*totals, strict=True):
        yield [[Counts(*entity) for entity in document] for document in sample]


def _passages(gold: Annotation, pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Stretches of the story with about equal shares of the gold mentions, and never none."""
    cast = {entity.id for entity in gold.entities}
    starts = sorted({pair.mention.start for pair in pairs if pair.entities[0] in cast})
    number = min(STRETCHES, len(starts))
    cuts = [starts[len(starts) * at // number] for at in range(1, number)]
    passages: list[list[Pair]] = [[] for _ in range(number)]
    for pair in pairs:
        passages[bisect_right(cuts, pair.mention.start)].append(pair)
    return passages
