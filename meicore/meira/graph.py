"""How the nodes of one passage bear on each other, as dense matrices that carry beliefs from node to node."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from meicore.meira.nodes import N_KINDS, SPEAKER, Nodes
from meicore.meira.pairs import REACH, antecedent_log_odds, speaker_choices
from meicore.meira.reading import MeiraReading
from meicore.text.pronouns import Pronoun

N_CHANNELS, N_AVERAGES, N_WALKS = 16, 3, 3
N_NODE_FEATURES = N_KINDS + 9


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
    """(N_CHANNELS, n, n). A row sums to at most 1, so a channel gives each node a weighted vote of the others."""
    nearness: Tensor
    near_same: Tensor
    """(N_AVERAGES, n, n) each: weights at three ranges, and those times the probability of coreference."""

    def walks(self, seeds: Tensor) -> Tensor:
        """The chance that a walk along the links, from each node, first meets a seed of each column.

        seeds:   (n, columns), a distribution for a seed and zeros for any other node
        returns: (N_WALKS, n, columns); a seed's own entry is what its neighbours say
        """
        free = 1 - seeds.sum(1, keepdim=True)
        identity = torch.eye(len(seeds))
        backward = torch.linalg.solve_triangular(identity - free * self.antecedents, seeds, upper=False)
        walks = [self.antecedents @ backward]
        for ties, leak in ((self.ties, 0.03), (self.ties**2, 0.002)):
            steps = ties / (ties.sum(1, keepdim=True) * 1.002 + leak)
            walks.append(steps @ torch.linalg.solve(identity - free * steps, seeds))
        return torch.stack(walks).clamp(min=0)


def build_graph(reading: MeiraReading, rows: slice) -> Graph:
    nodes = reading.nodes.select(rows)
    choices = antecedent_log_odds(reading.antecedents[rows].float()).exp()
    antecedents = _dense(choices[:, :-1])
    same = _dense(reading.same_entity[rows].float().sigmoid())
    same = same + same.T
    speakers, candidates, log_odds = speaker_choices(reading.speaks[rows].float(), nodes)
    speaks = torch.zeros_like(same).index_put_((speakers[:, None], candidates), log_odds[:, :-1].exp(), accumulate=True)
    ties = (antecedents + speaks + antecedents.T + speaks.T) * (0.1 + 0.9 * same)
    positions = torch.arange(len(same))
    distance = (positions[:, None] - positions).abs()
    in_reach = (distance > 0) & (distance <= REACH)
    nearness = torch.stack([in_reach * (-distance / scale).exp() for scale in (5, 25, 200)])
    channels = [
        antecedents,
        antecedents.T,
        speaks + speaks.T,
        ties,
        same**4 * nearness[1],
        same**2 * nearness[2],
        _diffusion(ties),
        (nodes.wording[:, None] == nodes.wording) * (nodes.quoted[:, None] == nodes.quoted) * nearness[1],
        (nodes.head[:, None] == nodes.head) * nearness[2],
        *_conversation(nodes),
    ]
    stacked = torch.stack(channels)
    stacked.diagonal(dim1=1, dim2=2).zero_()
    stacked /= stacked.sum(2, keepdim=True).clamp(min=1)
    traits = reading.traits[rows].float()
    agreement = traits[:, :-1].softmax(1)
    scalars = [nodes.quoted, traits[:, -1].sigmoid(), reading.mention_odds[rows], choices[:, -1], same.amax(1)]
    features = torch.cat([one_hot(nodes.kind, N_KINDS), agreement, torch.stack(scalars, 1)], 1)
    identities = reading.identities[rows].float()
    return Graph(identities, agreement, features, antecedents, ties, stacked, nearness, nearness * same)


def _dense(band: Tensor) -> Tensor:
    steps = torch.arange(len(band))[:, None] - 1 - torch.arange(len(band))
    return band.gather(1, steps.clamp(0, REACH - 1)) * ((steps >= 0) & (steps < REACH))


def _diffusion(ties: Tensor) -> Tensor:
    """Whom a node reaches in about ten steps: its chain, softly."""
    steps = ties / (ties.sum(1, keepdim=True) + 0.05)
    reached: Tensor = torch.linalg.inv(torch.eye(len(ties)) - 0.9 * steps)
    return reached.clamp(min=0)


def _conversation(nodes: Nodes) -> list[Tensor]:
    """For a node in a quotation: who speaks in this turn and those around it, and who is addressed."""
    later_by = nodes.turn - nodes.turn[:, None]
    quoted = nodes.quoted.bool()
    speaker = quoted[:, None] & quoted & ((nodes.kind == SPEAKER) | (nodes.kind == Pronoun.I))
    hearer = quoted[:, None] & quoted & (nodes.kind == Pronoun.YOU)
    same_turn, next_turn = later_by == 0, later_by.abs() == 1
    channels = (
        speaker & same_turn,
        speaker & (later_by == -1),
        speaker & (later_by == 1),
        speaker & (later_by.abs() == 2),
        hearer & same_turn,
        hearer & next_turn,
        quoted[:, None] & quoted & same_turn & ~speaker & ~hearer,
    )
    return [channel.float() for channel in channels]
