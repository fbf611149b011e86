"""Link a reading to a cast, a passage at a time, so that a novel is judged like the chapters that trained the model."""

from dataclasses import dataclass

import torch
from torch import Tensor

from meicore.meira.claims import LIKELY, NOBODY, Claim, Claims
from meicore.meira.graph import Graph, build_graph
from meicore.meira.memory import Memory
from meicore.meira.network import Network
from meicore.meira.reading import MeiraReading
from meicore.meira.referee import Case, Referee

# In nodes. A passage starts with some that are settled, judges some again for context, and looks ahead.
_SETTLED, _REJUDGED, _NEW, _AHEAD = 96, 64, 352, 96
_MOST_RIVALS = 8
_WORTH_SHOWING = 0.35
"""F1 is best when tags are kept down to a probability of about half the F1."""
_OVERRULED_ODDS = 0.6
"""A cast member's very name is theirs whatever the context suggests, but such a tag is doubtful."""
_LONGEST_MEMORY = 20
"""The hybrid memory counts its past as at most this many mentions, so that it still moves late in a book."""


@dataclass(frozen=True)
class Links:
    """Each node's likeliest column, or NOBODY, and its probability."""

    columns: Tensor
    odds: Tensor

    def shown(self, reading: MeiraReading, cast_size: int) -> Tensor:
        """Which nodes are likely enough to be mentions of the cast."""
        in_cast = (self.columns != NOBODY) & (self.columns < cast_size)
        return in_cast & (self.odds * reading.mention_odds >= _WORTH_SHOWING)


class Contenders:
    """The columns that have any seed, with the first memory that their seeds give them."""

    def __init__(self, reading: MeiraReading, claims: Claims, cast_size: int) -> None:
        self.claims, self.cast_size = claims, cast_size
        nodes, columns, claim = claims.rows[(claims.rows[:, 2] <= LIKELY) & (claims.rows[:, 1] != NOBODY)].T
        weights = torch.where((claim == Claim.FIXED) | (claim == Claim.DESIGNATED), 3.0, 1.0)
        totals = torch.zeros(claims.columns).index_add_(0, columns, weights)

        def mean(values: Tensor) -> Tensor:
            sums = torch.zeros(claims.columns, values.shape[1]).index_add_(0, columns, values * weights[:, None])
            return sums / totals.clamp(min=1)[:, None]

        self.initial = mean(reading.identities[nodes].float())
        self.agreement = mean(reading.traits[nodes, :-1].float().softmax(1))
        self.cast = totals[:cast_size].nonzero()[:, 0]
        self.memory = Memory(self.initial.clone(), torch.ones(claims.columns))

    def case(self, graph: Graph, start: int, settled: Links, *, hybrid: bool) -> tuple[Case, Tensor]:
        """The passage from node `start`, whose first nodes are `settled`, and the columns that contend for it."""
        size = len(graph.ties)
        nodes, claimants, claim = self.claims.between(start, start + size).T
        seen = torch.cat([claimants[claim <= LIKELY], settled.columns])
        rivals, counts = seen[seen >= self.cast_size].unique(return_counts=True)
        columns = torch.cat([self.cast, rivals[counts.argsort(descending=True, stable=True)[:_MOST_RIVALS]]])
        place = torch.full((self.claims.columns + 1,), len(columns)).index_put_((columns,), torch.arange(len(columns)))
        claims = torch.zeros(size, len(columns) + 1, len(Claim))
        present = torch.isin(claimants, columns) | (claim <= LIKELY)  # a lesser rival's names count for nobody
        claims[nodes[present] - start, place[claimants[present]], claim[present]] = 1
        undecided = claims[: len(settled.columns), :, Claim.FIXED].sum(1) == 0
        sure = (undecided & (settled.odds > 0.8)).nonzero()[:, 0]
        claims[sure, place[settled.columns[sure]], Claim.FIXED] = 1
        memory = Memory(self.memory.vectors[columns], self.memory.weights[columns]) if hybrid else None
        return Case(graph, claims, self.initial[columns], self.agreement[columns], memory), columns

    def remember(self, identities: Tensor, links: Links) -> None:
        vectors, weights = self.memory
        known = links.columns != NOBODY
        columns, odds = links.columns[known], links.odds[known]
        totals = (vectors * weights[:, None]).index_add_(0, columns, identities[known].float() * odds[:, None])
        weights = weights.index_add(0, columns, odds)
        self.memory = Memory(totals / weights[:, None], weights.clamp(max=_LONGEST_MEMORY))


@torch.no_grad()
def link(
    reading: MeiraReading, claims: Claims, cast_size: int, network: Network, referee: Referee, *, hybrid: bool
) -> Links:
    contenders = Contenders(reading, claims, cast_size)
    columns, odds = torch.full((len(reading),), NOBODY), torch.zeros(len(reading))
    start = done = 0
    while done < len(reading):
        stop = min(start + _SETTLED + _REJUDGED + _NEW + _AHEAD, len(reading))
        settled = slice(start, max(0, done - _REJUDGED))
        graph = build_graph(reading, slice(start, stop))
        case, contending = contenders.case(graph, start, Links(columns[settled], odds[settled]), hybrid=hybrid)
        fixed = case.claims[..., Claim.FIXED]
        beliefs = torch.where(fixed.any(1, keepdim=True), fixed, referee(network, case)[-1].exp())
        best, places = beliefs[done - start :].max(1)
        odds[done:stop], columns[done:stop] = best, torch.cat([contending, torch.tensor([NOBODY])])[places]
        done = stop if stop == len(reading) else stop - _AHEAD
        passed = slice(start, max(start, done - _SETTLED - _REJUDGED))
        contenders.remember(reading.identities[passed], Links(columns[passed], odds[passed]))
        start = passed.stop
    named = torch.tensor(list(claims.as_typed.items()), dtype=torch.long).reshape(-1, 2)
    overruled = named[columns[named[:, 0]] != named[:, 1]]
    columns[overruled[:, 0]], odds[overruled[:, 0]] = overruled[:, 1], _OVERRULED_ODDS
    return Links(columns, odds)
