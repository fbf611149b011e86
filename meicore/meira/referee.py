"""A small network that weighs memory, antecedents, speakers and names, and settles who each node of a passage is."""

import hashlib
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from meicore.meira.claims import LIKELY, Claim
from meicore.meira.graph import N_AVERAGES, N_CHANNELS, N_NODE_FEATURES, N_WALKS, Graph
from meicore.meira.memory import Memory, hybrid_scores, nodes_since
from meicore.meira.network import Network
from meicore.meira.products import Linear, times

ROUNDS = 4
_STANDING_FEATURES = len(Claim) + 2 * (N_WALKS + N_CHANNELS + N_AVERAGES) + N_AVERAGES + 7
_ROUND_FEATURES = 2 * (N_CHANNELS + 1 + 2 * N_AVERAGES) + 5


@dataclass(frozen=True)
class Case:
    """One passage and its candidate entities. Where there are entities + 1 columns, the last is nobody."""

    claims: Tensor
    """(n, entities + 1, len(Claim)) in 0..1; FIXED holds the belief in a node that is already settled."""
    carried: Tensor
    """(n,) True where that belief is the last passage's verdict, and no person's decision."""
    initial: Tensor
    agreement: Tensor
    """Each entity's first memory (entities, width) and pronoun probabilities (entities, 4)."""
    memory: Memory | None
    """The hybrid memory at the start of the passage, or None for the static model."""

    def digest(self) -> bytes:
        tensors = (self.claims.bool(), self.carried, self.initial, self.agreement, *(self.memory or ()))
        return hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in tensors)).digest()


class Referee(nn.Module):
    def __init__(self, hidden: int = 64) -> None:
        super().__init__()
        self.node = Linear(N_NODE_FEATURES, hidden)
        self.standing = Linear(_STANDING_FEATURES, hidden)
        self.round = Linear(_ROUND_FEATURES, hidden)
        self.round_number = nn.Parameter(torch.zeros(ROUNDS, hidden))
        self.inertia = nn.Parameter(torch.full((ROUNDS,), 0.3))
        self.output = nn.Sequential(
            nn.ReLU(inplace=True), Linear(hidden, hidden // 2), nn.ReLU(inplace=True), Linear(hidden // 2, 1)
        )

    def forward(self, network: Network, graph: Graph, case: Case) -> list[Tensor]:
        """Each round judges all nodes at once from the last round's beliefs, so evidence flows both ways.

        returns: each round's log probabilities, (n, entities + 1)
        """
        fixed = case.claims[..., Claim.FIXED]
        is_fixed = fixed.sum(1, keepdim=True) > 0.5
        likely = case.claims[..., : LIKELY + 1].amax(-1)
        seeds = torch.where(is_fixed, fixed, likely / likely.sum(1, keepdim=True).clamp(min=1))
        walks = graph.walks(seeds)
        beliefs = seeds + (1 - seeds.sum(1, keepdim=True)) * walks.mean(0)
        beliefs[:, -1] += (1 - beliefs.sum(1)).clamp(min=0)
        standing = self.standing(_standing_features(network, graph, case, seeds, walks))
        standing = standing + self.node(graph.features)[:, None]
        rounds = []
        for number in range(ROUNDS):
            if number % 2 == 0:  # the memory is the dearest evidence, and moves slowly
                remembered = _memory_scores(network, graph, case, beliefs)
            hidden = (
                self.round(_round_features(graph, case, beliefs, remembered))
                .add_(standing)
                .add_(self.round_number[number])
            )
            scores = self.output(hidden)[..., 0] + self.inertia[number] * (beliefs + 0.05).log()
            rounds.append(scores.log_softmax(1))
            beliefs = torch.where(is_fixed, fixed, rounds[-1].detach().exp())
        return rounds


@torch.no_grad()
def _standing_features(network: Network, graph: Graph, case: Case, seeds: Tensor, walks: Tensor) -> Tensor:
    nobody = pad(torch.zeros_like(seeds[:, :-1]), (0, 1), value=1)
    likely_elsewhere = seeds.sum(1, keepdim=True) - seeds
    decided = case.claims[..., Claim.FIXED] * ~case.carried[:, None]
    by_decisions = times(graph.near_same, decided) / (times(graph.nearness, decided) + 0.02)
    features = [
        *case.claims.unbind(-1),
        *_with_logs(torch.cat([walks, graph.votes(decided), by_decisions])),
        *(times(graph.near_same, seeds) / (times(graph.nearness, seeds) + 0.02)),
        pad(network.static(graph.identities, case.initial), (0, 1)).clamp(-12, 12) / 4,
        *_with_logs(pad(graph.agreement @ case.agreement.T, (0, 1), value=0.5)[None]),
        case.claims[..., Claim.NARRATES].amax(0).expand_as(seeds),
        likely_elsewhere,
        nobody,
        torch.full_like(seeds, case.memory is not None),
    ]
    return torch.stack(features).movedim(0, -1)


@torch.no_grad()
def _memory_scores(network: Network, graph: Graph, case: Case, beliefs: Tensor) -> Tensor:
    if case.memory is None:
        return torch.zeros_like(beliefs)
    return pad(hybrid_scores(network.hybrid, graph.identities, case.initial, case.memory, beliefs[:, :-1]), (0, 1))


@torch.no_grad()
def _round_features(graph: Graph, case: Case, beliefs: Tensor, remembered: Tensor) -> Tensor:
    presence = times(graph.nearness, beliefs)
    affinity = times(graph.near_same, beliefs) / (presence + 0.02)
    shares = torch.cat([graph.votes(beliefs), beliefs[None], affinity, presence / (presence + 3)])
    agreement = beliefs.T @ graph.agreement / (beliefs.sum(0)[:, None] + 0.1)
    believed = beliefs > 0.5
    features = [
        *_with_logs(shares),
        remembered.clamp(-12, 12) / 4,
        remembered.softmax(1) * (case.memory is not None),
        graph.agreement @ agreement.T,
        nodes_since(believed).clamp(max=200).log() / 4,
        nodes_since(believed.flip(0)).flip(0).clamp(max=200).log() / 4,
    ]
    return torch.stack(features).movedim(0, -1)


def _with_logs(shares: Tensor) -> Tensor:
    return torch.cat([2 * shares, (shares + 0.005).log() / 3 + 1])
