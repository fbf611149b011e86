"""Targets that are probabilities, for every output of the network, and the losses against them."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from meicore.meira.document import Document, Window
from meicore.meira.memory import Memory, hybrid_scores
from meicore.meira.network import Network
from meicore.meira.nodes import Nodes, join_nodes
from meicore.meira.pairs import ANTECEDENT, SAME_ENTITY, SPEAKS, antecedent_log_odds, speaker_choices
from meicore.training.losses import nearness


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


class Outputs(NamedTuple):
    """A network's logits for a whole passage, and its nodes' identity vectors."""

    nodes: Nodes
    spans: Tensor
    traits: Tensor
    band: Tensor
    identities: Tensor


def run_network(
    network: Network, document: Document, encoded: list[Tensor], choose: Callable[[Window, Tensor], Nodes]
) -> Outputs:
    """`choose` gives a window's nodes, having seen the logits of its spans."""
    spans, parts, vectors = [], [], []
    for window, raw in zip(document.windows, encoded, strict=True):
        words, logits = network.propose(document, window, raw)
        spans.append(logits)
        parts.append(choose(window, logits))
        vectors.append(network.node_vectors(window, words, parts[-1]))
    joined = torch.cat(vectors)
    nodes = join_nodes(parts).to(joined.device)
    band = network.pairs(joined, nodes)
    return Outputs(nodes, torch.cat(spans), network.traits(joined), band, network.identity(joined))


def hybrid_logits(network: Network, identities: Tensor, seeds: Tensor, static: Tensor) -> Tensor:
    """The running memory of each seed takes in the nodes that `static` gives it."""
    initial = identities[seeds]
    start = Memory(initial, initial.new_ones(len(seeds)))
    return hybrid_scores(network.hybrid, identities, initial, start, (static > 0.5).float())


def soft_losses(network: Network, document: Document, targets: SoftTargets, encoded: list[Tensor]) -> dict[str, Tensor]:
    """As `document_losses`. None has a gradient where the network already agrees with the target."""
    nodes = Nodes(*targets.nodes)

    def in_window(window: Window, _: Tensor) -> Nodes:
        return nodes.select((window.words.start <= nodes.first) & (nodes.first < window.words.stop))

    ours = run_network(network, document, encoded, in_window)
    wanted = SoftTargets(*(t.to(ours.band) if t.is_floating_point() else t.to(ours.band.device) for t in targets))
    _, _, speakers = speaker_choices(ours.band[..., SPEAKS], ours.nodes)
    return {
        "spans": _binary(ours.spans, wanted.spans) / wanted.spans.shape[-1],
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
