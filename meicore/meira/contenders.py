"""Who contends for each passage, and what is remembered of them.

As far as can be, none of this depends on who is in the cast or on what is decided far away. A passage then makes the
same case as before, whose verdict is already known.
"""

from collections import deque

import numpy as np
import torch
from torch import Tensor

from meicore.meira.claims import LIKELY, Claim, Claims
from meicore.meira.fixed import NOBODY
from meicore.meira.memory import Memory
from meicore.meira.reading import MeiraReading
from meicore.meira.referee import Case

_CONTENDERS = 12
_PROMINENT = 20
_SEEDS_IN_FIRST_MEMORY = 48
_MENTIONS_REMEMBERED = 20
"""The hybrid memory holds only the latest, so that it still moves late in a book."""
_SURE = 0.8
_SCATTER = 2654435761


class Contenders:
    """The columns that have any seed, with the first memory that their seeds give them."""

    def __init__(self, reading: MeiraReading, claims: Claims) -> None:
        self._reading, self._claims = reading, claims
        seeds = claims.rows[(claims.rows[:, 2] <= LIKELY) & (claims.rows[:, 1] != NOBODY)].numpy()
        nodes, columns, claim = torch.from_numpy(_typical_seeds(seeds, reading.nodes.wording.numpy())).T
        weights = torch.where((claim == Claim.FIXED) | (claim == Claim.DESIGNATED), 3.0, 1.0)
        totals = torch.zeros(claims.columns).index_add_(0, columns, weights)

        def mean(values: Tensor) -> Tensor:
            sums = torch.zeros(claims.columns, values.shape[1]).index_add_(0, columns, values * weights[:, None])
            return sums / totals.clamp(min=1)[:, None]

        self._initial = mean(reading.identities[nodes].float())
        self._agreement = mean(reading.traits[nodes, :-1].float().softmax(1))
        self._recent: list[deque[int]] = [deque(maxlen=_MENTIONS_REMEMBERED) for _ in range(claims.columns)]
        seeded, first_rows = np.unique(seeds[:, 1], return_index=True)
        self._in_order = seeded[np.lexsort((seeded, seeds[first_rows, 0]))]
        self._seeds = np.sort(seeds[:, 1] * len(reading) + seeds[:, 0])
        in_cast, sizes = self._in_order < claims.cast_size, np.bincount(seeds[:, 1])[self._in_order]
        self._always = in_cast & np.array([not claims.names[column] for column in self._in_order], dtype=bool)
        self._when_seen = in_cast | ((-sizes).argsort(kind="stable").argsort() < _PROMINENT) & (sizes >= _PROMINENT)

    def case(self, rows: slice, settled: Tensor, odds: Tensor, *, hybrid: bool) -> tuple[Case, Tensor]:
        """A passage whose first nodes are `settled` on columns at those `odds`, and the columns that contend for it."""
        nodes, claimants, claim = self._claims.between(rows.start, rows.stop).T
        columns = self._choose(rows, torch.cat([claimants[claim <= LIKELY], settled[odds > _SURE]]))
        place = torch.full((self._claims.columns + 1,), len(columns))
        place[columns] = torch.arange(len(columns))
        claims = torch.zeros(rows.stop - rows.start, len(columns) + 1, len(Claim))
        present = (place[claimants] < len(columns)) | (claim <= LIKELY)  # a lesser rival's names count for nobody
        claims[nodes[present] - rows.start, place[claimants[present]], claim[present]] = 1
        undecided = claims[: len(settled), :, Claim.FIXED].sum(1) == 0
        sure = (undecided & (odds > _SURE)).nonzero()[:, 0]
        claims[sure, place[settled[sure]], Claim.FIXED] = 1
        carried = torch.zeros(len(claims), dtype=torch.bool).index_fill_(0, sure, value=True)
        memory = self._memory(columns) if hybrid else None
        return Case(claims, carried, self._initial[columns], self._agreement[columns], memory), columns

    def remember(self, start: int, columns: Tensor, odds: Tensor) -> None:
        for node, column in enumerate(columns.masked_fill(odds <= _SURE, NOBODY).tolist(), start):
            if column != NOBODY:
                self._recent[column].append(node)

    def _choose(self, rows: slice, seen: Tensor) -> Tensor:
        """Those most seen in the passage, then those seen nearest to it. Main characters are never crowded out."""
        columns = self._in_order
        counts = np.bincount(seen.numpy() + 1, minlength=self._claims.columns + 1)[columns + 1]
        chosen = self._always | self._when_seen & (counts > 0)
        chosen[np.lexsort((self._distances((rows.start + rows.stop) // 2), -counts))[:_CONTENDERS]] = True
        return torch.from_numpy(columns[chosen])

    def _distances(self, node: int) -> np.ndarray:
        """From the node to each column's nearest seed."""
        size = len(self._reading)
        wanted = self._in_order * size + node
        after = self._seeds.searchsorted(wanted)
        neighbours = self._seeds[np.stack([after - 1, after]).clip(0, len(self._seeds) - 1)]
        distances: np.ndarray = np.where(neighbours // size == self._in_order, abs(neighbours - wanted), size).min(0)
        return distances

    def _memory(self, columns: Tensor) -> Memory:
        recent = [self._recent[column] for column in columns.tolist()]
        counts = torch.tensor([len(nodes) for nodes in recent], dtype=torch.long)
        identities = self._reading.identities[[node for nodes in recent for node in nodes]].float()
        totals = self._initial[columns].index_add_(0, torch.repeat_interleave(counts), identities)
        return Memory(totals / (1 + counts[:, None]), 1.0 + counts)


def _typical_seeds(seeds: np.ndarray, wordings: np.ndarray) -> np.ndarray:
    """For each column, a scattering of those with its commonest wording. Decisions count where names are few."""
    nodes, columns, claim = seeds.T
    is_fixed = claim == Claim.FIXED
    wording_in_column = (columns * 2 + is_fixed) * 2**33 + wordings[nodes]
    _, kinds, counts = np.unique(wording_in_column, return_inverse=True, return_counts=True)
    ranked = seeds[np.lexsort((claim, nodes * _SCATTER % 2**32, -counts[kinds], is_fixed, columns))]
    places = np.arange(len(ranked)) - ranked[:, 1].searchsorted(ranked[:, 1])
    typical: np.ndarray = ranked[places < _SEEDS_IN_FIRST_MEMORY]
    return typical
