"""Link a reading to a cast, a passage at a time, so that a novel is judged like the chapters that trained the model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from meicore.meira.claims import LIKELY, Claim, Claims
from meicore.meira.fixed import NOBODY
from meicore.meira.graph import Graph
from meicore.meira.memory import Memory
from meicore.meira.network import Network
from meicore.meira.nodes import SPEAKER, Nodes
from meicore.meira.reading import MeiraReading
from meicore.meira.referee import Case, Referee
from meicore.model import Progress, no_progress
from meicore.text.pronouns import Pronoun

# In nodes. A passage starts with some that are settled, judges some again for context, and looks ahead.
_SETTLED, _REJUDGED, _NEW, _AHEAD = 96, 64, 352, 96
_PASSAGE = _SETTLED + _REJUDGED + _NEW + _AHEAD
_STAGE = "Linking mentions to the cast"
_MOST_RIVALS = 8
WORTH_SHOWING = 0.35
"""F1 is best when tags are kept down to a probability of about half the F1."""
_OVERRULED_ODDS = 0.6
"""A cast member's very name is theirs whatever the context suggests, but such a tag is doubtful."""
_LONGEST_MEMORY = 20
"""The hybrid memory counts its past as at most this many mentions, so that it still moves late in a book."""


class Links(NamedTuple):
    """Each node's likeliest column, or NOBODY, and its probability."""

    columns: Tensor
    odds: Tensor
    risk: Tensor
    """The probability that the node is tagged wrongly, where all who are outside the cast count as one."""

    def select(self, rows: slice) -> "Links":
        return Links(*(column[rows] for column in self))

    def shown(self, reading: MeiraReading, cast_size: int) -> Tensor:
        """Which nodes are likely enough to be mentions of the cast."""
        in_cast = (self.columns != NOBODY) & (self.columns < cast_size)
        return in_cast & (self.odds * reading.mention_odds >= WORTH_SHOWING)


class Contenders:
    """The columns that have any seed, with the first memory that their seeds give them."""

    def __init__(self, reading: MeiraReading, claims: Claims) -> None:
        self.claims = claims
        nodes, columns, claim = claims.rows[(claims.rows[:, 2] <= LIKELY) & (claims.rows[:, 1] != NOBODY)].T
        weights = torch.where((claim == Claim.FIXED) | (claim == Claim.DESIGNATED), 3.0, 1.0)
        totals = torch.zeros(claims.columns).index_add_(0, columns, weights)

        def mean(values: Tensor) -> Tensor:
            sums = torch.zeros(claims.columns, values.shape[1]).index_add_(0, columns, values * weights[:, None])
            return sums / totals.clamp(min=1)[:, None]

        self.initial = mean(reading.identities[nodes].float())
        self.agreement = mean(reading.traits[nodes, :-1].float().softmax(1))
        self.cast = totals[: claims.cast_size].nonzero()[:, 0]
        self.memory = Memory(self.initial.clone(), torch.ones(claims.columns))

    def case(self, graph: Graph, start: int, settled: Links, *, hybrid: bool) -> tuple[Case, Tensor]:
        """The passage from node `start`, whose first nodes are `settled`, and the columns that contend for it."""
        size = len(graph.ties)
        nodes, claimants, claim = self.claims.between(start, start + size).T
        seen = torch.cat([claimants[claim <= LIKELY], settled.columns])
        rivals, counts = seen[seen >= self.claims.cast_size].unique(return_counts=True)
        columns = torch.cat([self.cast, rivals[counts.argsort(descending=True, stable=True)[:_MOST_RIVALS]]])
        place = torch.full((self.claims.columns + 1,), len(columns)).index_put_((columns,), torch.arange(len(columns)))
        claims = torch.zeros(size, len(columns) + 1, len(Claim))
        present = torch.isin(claimants, columns) | (claim <= LIKELY)  # a lesser rival's names count for nobody
        claims[nodes[present] - start, place[claimants[present]], claim[present]] = 1
        undecided = claims[: len(settled.columns), :, Claim.FIXED].sum(1) == 0
        sure = (undecided & (settled.odds > 0.8)).nonzero()[:, 0]
        claims[sure, place[settled.columns[sure]], Claim.FIXED] = 1
        memory = Memory(self.memory.vectors[columns], self.memory.weights[columns]) if hybrid else None
        carried = torch.zeros(size, dtype=torch.bool).index_fill_(0, sure, value=True)
        return Case(graph, claims, carried, self.initial[columns], self.agreement[columns], memory), columns

    def remember(self, identities: Tensor, links: Links) -> None:
        vectors, weights = self.memory
        known = links.columns != NOBODY
        columns, odds = links.columns[known], links.odds[known]
        totals = (vectors * weights[:, None]).index_add_(0, columns, identities[known].float() * odds[:, None])
        weights = weights.index_add(0, columns, odds)
        self.memory = Memory(totals / weights[:, None], weights.clamp(max=_LONGEST_MEMORY))


@dataclass(frozen=True)
class Linker:
    reading: MeiraReading
    graph: Callable[[int, int], Graph]
    network: Network
    referee: Referee

    def with_context(self, rows: slice) -> slice:
        """The nodes to link in order to be right about `rows`: all of them, if the story is one passage."""
        if len(self.reading) <= _PASSAGE:
            return slice(0, len(self.reading))
        return slice(max(0, rows.start - _SETTLED - _REJUDGED), min(len(self.reading), rows.stop + _AHEAD))

    @torch.no_grad()
    def link(self, claims: Claims, rows: slice, *, hybrid: bool, progress: Progress = no_progress) -> Links:
        """Nodes outside `rows` are left as nobody."""
        size, contenders = len(self.reading), Contenders(self.reading, claims)
        links = Links(torch.full((size,), NOBODY), torch.zeros(size), torch.zeros(size))
        start = done = rows.start
        while done < rows.stop:
            progress(_STAGE, done, rows.stop)
            stop = min(start + _PASSAGE, rows.stop)
            settled = links.select(slice(start, max(start, done - _REJUDGED)))
            case, columns = contenders.case(self.graph(start, stop), start, settled, hybrid=hybrid)
            for whole, part in zip(links, self._judge(case, columns, claims.cast_size), strict=True):
                whole[done:stop] = part[done - start :]
            done = stop if stop == rows.stop else stop - _AHEAD
            passed = slice(start, max(start, done - _SETTLED - _REJUDGED))
            contenders.remember(self.reading.identities[passed], links.select(passed))
            start = passed.stop
        progress(_STAGE, rows.stop, rows.stop)
        _keep_typed_names(links, claims)
        _follow_speakers(links, self.reading.nodes)
        return links

    def _judge(self, case: Case, columns: Tensor, cast_size: int) -> Links:
        fixed = case.claims[..., Claim.FIXED]
        beliefs = torch.where(fixed.any(1, keepdim=True), fixed, self.referee(self.network, case)[-1].exp())
        in_cast = beliefs[:, :-1][:, columns < cast_size]
        best, places = beliefs.max(1)
        likeliest_tag = torch.cat([in_cast, 1 - in_cast.sum(1, keepdim=True)], 1).amax(1)
        return Links(torch.cat([columns, torch.tensor([NOBODY])])[places], best, 1 - likeliest_tag)


def _follow_speakers(links: Links, nodes: Nodes) -> None:
    """An undecided I or mine that nobody else takes is the speaker's."""
    speakers = (nodes.kind == SPEAKER).nonzero()[:, 0]
    is_stray = (nodes.kind == Pronoun.I) & (nodes.quoted == 1) & (links.columns == NOBODY) & (links.odds < 1)
    spoken_by = speakers[nodes.turn[is_stray]]
    links.columns[is_stray], links.odds[is_stray] = links.columns[spoken_by], _OVERRULED_ODDS * links.odds[spoken_by]


def _keep_typed_names(links: Links, claims: Claims) -> None:
    nodes, columns = torch.tensor([list(claims.as_typed), list(claims.as_typed.values())], dtype=torch.long)
    overruled = nodes[(links.columns[nodes] != columns) | (links.odds[nodes] < _OVERRULED_ODDS)]
    links.columns[nodes], links.odds[overruled], links.risk[overruled] = columns, _OVERRULED_ODDS, 1 - _OVERRULED_ODDS
