"""How strongly the pair scores say that two sets of nodes are one entity."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from torch import Tensor

from meicore.meira.pairs import earlier_nodes
from meicore.meira.reading import MeiraReading

_BLOCK = 4096
_HALF_WEIGHT_DISTANCE = 8


class Affinity:
    """`labels` puts each node in a numbered set, or with -1 in none. Near pairs of nodes count for more."""

    def __init__(self, reading: MeiraReading, labels: Tensor) -> None:
        self._odds: dict[tuple[int, int], float] = defaultdict(float)
        self._weights: dict[tuple[int, int], float] = defaultdict(float)
        size = int(labels.max()) + 1 if len(labels) else 0
        for rows in (labels >= 0).nonzero()[:, 0].split(_BLOCK):
            reached = earlier_nodes(rows)
            ours, theirs = labels[rows, None], labels[reached.clamp(min=0)]
            counts = (reached >= 0) & (theirs >= 0)
            keys, slots = (ours.minimum(theirs) * size + ours.maximum(theirs))[counts].unique(return_inverse=True)
            weights = (_HALF_WEIGHT_DISTANCE / (_HALF_WEIGHT_DISTANCE + rows[:, None] - reached))[counts]
            odds = weights * reading.same_entity[rows][counts].float().sigmoid()
            for totals, values in ((self._odds, odds), (self._weights, weights)):
                for key, total in zip(keys.tolist(), slots.bincount(values).tolist(), strict=True):
                    totals[divmod(key, size)] += total

    def pairs(self) -> list[tuple[int, int]]:
        """The sets that ever come within reach of each other."""
        return [(one, other) for one, other in self._odds if one != other]

    def between(self, ours: Iterable[int], theirs: Iterable[int], prior: float = 0, prior_weight: float = 0.5) -> float:
        """The mean probability of coreference, which tends to `prior` where there is little to go by."""
        pairs = [pair for a, b in product(ours, theirs) if (pair := (min(a, b), max(a, b))) in self._odds]
        odds, weight = sum(self._odds[pair] for pair in pairs), sum(self._weights[pair] for pair in pairs)
        return (odds + prior * prior_weight) / (weight + prior_weight)
