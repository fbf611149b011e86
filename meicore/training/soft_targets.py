"""Targets that are probabilities, for every output of the network, and the losses against them."""

from typing import NamedTuple

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from meicore.meira.document import Document
from meicore.meira.memory import Memory, hybrid_scores
from meicore.meira.network import Network
from meicore.meira.nodes import Nodes
from meicore.meira.pairs import ANTECEDENT, SAME_ENTITY, SPEAKS, antecedent_log_odds, speaker_choices
from meicore.training.losses import nearness
from meicore.training.outputs import describe_nodes


class SoftTargets(NamedTuple):
    nodes: Tensor
    """The columns of `Nodes`, stacked."""
    spans: Tensor
    """(n_words, length - 1, convention)"""
    agreement: Tensor
    proper: Tensor
    antecedents: Tensor
    same: Tensor
    speakers: Tensor
    seeds: Tensor
    """(n_seeds,) the nodes that stand for entities. Two networks' vectors differ, but their scores compare."""
    static: Tensor
    hybrid: Tensor
    """(n_nodes, n_seeds) each."""


def hybrid_logits(network: Network, identities: Tensor, seeds: Tensor, static: Tensor) -> Tensor:
    """The running memory of each seed takes in the nodes that `static` gives it."""
    initial = identities[seeds]
    start = Memory(initial, initial.new_ones(len(seeds)))
    return hybrid_scores(network.hybrid, identities, initial, start, (static > 0.5).float())


def soft_losses(network: Network, document: Document, targets: SoftTargets, encoded: Tensor) -> dict[str, Tensor]:
    """As `document_losses`. None has a gradient where the network already agrees with the target."""
    words, spans = network.propose(document, document.whole, encoded)
    ours = describe_nodes(network, document, words, Nodes(*targets.nodes))
    wanted = SoftTargets(*(t.to(ours.band) if t.is_floating_point() else t.to(ours.band.device) for t in targets))
    _, _, speakers = speaker_choices(ours.band[..., SPEAKS], ours.nodes)
    return {
        "spans": _binary(spans, wanted.spans) / wanted.spans.shape[-1],
        "traits": cross_entropy(ours.traits[:, :-1], wanted.agreement, reduction="sum")
        + _binary(ours.traits[:, -1], wanted.proper),
        "antecedents": -(wanted.antecedents * antecedent_log_odds(ours.band[..., ANTECEDENT])).sum(),
        "same": _binary(ours.band[..., SAME_ENTITY], wanted.same, nearness(ours.band)),
        "speakers": -(wanted.speakers * speakers).sum(),
        "static": _binary(network.static(ours.identities, ours.identities[wanted.seeds]), wanted.static),
        "hybrid": _binary(hybrid_logits(network, ours.identities, wanted.seeds, wanted.static), wanted.hybrid),
    }


def _binary(logits: Tensor, odds: Tensor, weights: Tensor | None = None) -> Tensor:
    return binary_cross_entropy_with_logits(logits, odds, weights, reduction="sum")
