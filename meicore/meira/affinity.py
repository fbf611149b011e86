"""How strongly the pair scores say that two sets of nodes are one entity."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import pad

from meicore.meira.pairs import REACH
from meicore.meira.reading import MeiraReading

_BLOCK = 2048
_HALF_WEIGHT_DISTANCE = 8


class Affinity:
    """`labels` puts each node in a numbered set, or with -1 in none. Near pairs of nodes count for more."""

    def __init__(self, reading: MeiraReading, labels: Tensor) -> None:
        self._odds: dict[tuple[int, int], float] = defaultdict(float)
        self._weights: dict[tuple[int, int], float] = defaultdict(float)
        padded = pad(labels, (REACH, 0), value=-1)
        closeness = _HALF_WEIGHT_DISTANCE / (_HALF_WEIGHT_DISTANCE + torch.arange(1.0, REACH + 1))
        for start in range(0, len(labels), _BLOCK):
            present, places = padded[start : start + _BLOCK + REACH].unique(return_inverse=True)
            rows = (labels[start : start + _BLOCK] >= 0).nonzero()[:, 0]
            cells = (places[rows + REACH, None] * len(present) + places.unfold(0, REACH, 1)[rows].flip(1)).flatten()
            odds = cells.bincount((closeness * reading.same_entity[rows + start].float().sigmoid()).flatten())
            weights = cells.bincount(closeness.repeat(len(rows)))
            filled = weights.nonzero()[:, 0]
            pairs = torch.stack([present[filled // len(present)], present[filled % len(present)]], 1).sort(1).values
            for (one, other), total, weight in zip(
                *(t.tolist() for t in (pairs, odds[filled], weights[filled])), strict=True
            ):
                if one >= 0:
                    self._odds[one, other] += total
                    self._weights[one, other] += weight

    def pairs(self) -> list[tuple[int, int]]:
        """The sets that ever come within reach of each other."""
        return [(one, other) for one, other in self._odds if one != other]

    def between(self, ours: Iterable[int], theirs: Iterable[int], prior: float = 0, prior_weight: float = 0.5) -> float:
        """The mean probability of coreference, which tends to `prior` where there is little to go by."""
        pairs = [pair for a, b in product(ours, theirs) if (pair := (min(a, b), max(a, b))) in self._odds]
        odds, weight = sum(self._odds[pair] for pair in pairs), sum(self._weights[pair] for pair in pairs)
        return (odds + prior * prior_weight) / (weight + prior_weight)
