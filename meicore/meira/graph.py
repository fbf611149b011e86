"""How the nodes of one passage bear on each other, as dense matrices that carry beliefs from node to node."""

from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from meicore.meira.conversation import Conversation
from meicore.meira.nodes import N_KINDS
from meicore.meira.pairs import REACH, antecedent_log_odds, speaker_choices
from meicore.meira.products import times
from meicore.meira.reading import MeiraReading

N_CHANNELS, N_AVERAGES, N_WALKS = 16, 3, 3
N_NODE_FEATURES = N_KINDS + 9
_FAINTEST = -14
"""A logit. Products of smaller numbers underflow, which slows some processors a hundredfold."""


@dataclass(frozen=True)
class Graph:
    identities: Tensor
    agreement: Tensor
    """(n, 4) probabilities of he, she, it and they."""
    features: Tensor
    """(n, N_NODE_FEATURES)"""
    antecedents: Tensor
    ties: Tensor
    """(n, n) each: the probability that a node points back to another, and antecedent and speaker links both ways."""
    channels: Tensor
    """(9, n, n). A row sums to at most 1, so a channel gives each node a weighted vote of the others."""
    conversation: Conversation
    nearness: Tensor
    near_same: Tensor
    """(N_AVERAGES, n, n) each: weights at three ranges, and those times the probability of coreference."""

    def votes(self, beliefs: Tensor) -> Tensor:
        """returns: (N_CHANNELS, n, columns)"""
        return torch.cat([times(self.channels, beliefs), self.conversation.votes(beliefs)])

    def walks(self, seeds: Tensor) -> Tensor:
        """The chance that a walk along the links, from each node, first meets a seed of each column.

        seeds:   (n, columns), a distribution for a seed and zeros for any other node
        returns: (N_WALKS, n, columns); a seed's own entry is what its neighbours say
        """
        free = (seeds.sum(1, keepdim=True) < 0.5).float()
        backward = torch.linalg.solve_triangular(-free * self.antecedents, seeds, upper=False, unitriangular=True)
        walks = [self.antecedents @ backward]
        for ties, leak in ((self.ties, 0.03), (self.ties**2, 0.002)):
            totals = ties.sum(1, keepdim=True) * 1.002 + leak
            onward = torch.cholesky_solve(free * times(ties, seeds), _factor(ties * free * free.T, totals))
            walks.append(times(ties, seeds + onward) / totals)
        return torch.stack(walks).clamp(min=0)


def build_graph(reading: MeiraReading, rows: slice) -> Graph:
    nodes = reading.nodes.select(rows)
    choices = antecedent_log_odds(reading.antecedents[rows].float()).exp()
    antecedents = _dense(choices[:, :-1])
    same = _dense(reading.same_entity[rows].float().clamp(min=_FAINTEST).sigmoid())
    same = same + same.T
    speakers, candidates, log_odds = speaker_choices(reading.speaks[rows].float(), nodes)
    speaks = torch.zeros_like(same).index_put_((speakers[:, None], candidates), log_odds[:, :-1].exp(), accumulate=True)
    nearness, stacked = _nearness(len(same)), torch.empty(9, *same.shape)
    stacked[0], stacked[1] = antecedents, antecedents.T
    torch.add(speaks, speaks.T, out=stacked[2])
    stacked[3] = ties = stacked[:3].sum(0) * (0.1 + 0.9 * same)
    squared = same * same
    torch.mul(squared * squared, nearness[1], out=stacked[4])
    torch.mul(squared, nearness[2], out=stacked[5])
    stacked[6] = _diffusion(ties)
    worded = nodes.wording * 2 + nodes.quoted
    torch.mul(worded[:, None] == worded, nearness[1], out=stacked[7])
    torch.mul(nodes.head[:, None] == nodes.head, nearness[2], out=stacked[8])
    stacked.diagonal(dim1=1, dim2=2).zero_()
    stacked *= 1 / stacked.sum(2, keepdim=True).clamp(min=1)
    traits = reading.traits[rows].float()
    agreement = traits[:, :-1].softmax(1)
    scalars = [nodes.quoted, traits[:, -1].sigmoid(), reading.mention_odds[rows], choices[:, -1], same.amax(1)]
    features = torch.cat([one_hot(nodes.kind, N_KINDS), agreement, torch.stack(scalars, 1)], 1)
    identities = reading.identities[rows].float()
    return Graph(
        identities, agreement, features, antecedents, ties, stacked, Conversation(nodes), nearness, nearness * same
    )


def _dense(band: Tensor) -> Tensor:
    """Rows that are each read one place further along turn a band into a lower triangle."""
    size = len(band)
    return pad(band.flip(1), (0, size + 1)).flatten()[: size * (size + REACH)].view(size, size + REACH)[:, REACH:]


@lru_cache(2)
def _nearness(size: int) -> Tensor:
    distance = (torch.arange(size)[:, None] - torch.arange(size)).abs()
    in_reach = (distance > 0) & (distance <= REACH)
    return torch.stack([in_reach * (-distance / scale).clamp(min=_FAINTEST).exp() for scale in (5, 25, 200)])


def _diffusion(ties: Tensor) -> Tensor:
    """Whom a node reaches in about ten steps: its chain, softly."""
    totals = ties.sum(1, keepdim=True) + 0.05
    return (torch.cholesky_inverse(_factor(0.9 * ties, totals)).T * totals.T).clamp_(min=0)


def _factor(ties: Tensor, totals: Tensor) -> Tensor:
    """Cholesky's, of a walk's equations. Ties are symmetric and each total exceeds its row, so it always exists."""
    system = -ties
    system.diagonal().add_(totals[:, 0])
    factor: Tensor = torch.linalg.cholesky(system.T)
    return factor
