"""What one document teaches the network: spans, traits, pairs, speakers and the two memories."""

import random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from meicore.meira.document import Document
from meicore.meira.memory import Memory, hybrid_scores
from meicore.meira.network import Network
from meicore.meira.nodes import CAPITALISED, SPEAKER, Nodes, list_nodes
from meicore.meira.pairs import ANTECEDENT, SAME_ENTITY, SPEAKS, antecedent_log_odds, earlier_nodes, speaker_choices
from meicore.meira.proposal import ANYTHING_RECURRING, MAX_MENTION_WORDS, PEOPLE_AND_PLACES, best_spans
from meicore.text.pronouns import Pronoun
from meicore.training.corpora import Marking
from meicore.training.outputs import describe_nodes
from meicore.training.targets import UNKNOWN, Targets, WordSpan

WEIGHTS = {
    "spans": 0.7,
    "traits": 0.3,
    "antecedents": 1.0,
    "same": 0.04,
    "speakers": 1.5,
    "static": 0.3,
    "hybrid": 0.4,
}
_FALSE_MENTION_LOGIT = -0.5
_CAST_SIZES = (3, 9)


def document_losses(
    network: Network, document: Document, targets: Targets, marking: Marking, encoded: Tensor
) -> dict[str, Tensor]:
    """Each loss summed over the document. `encoded` holds its word vectors."""
    words, logits = network.propose(document, document.whole, encoded)
    convention = PEOPLE_AND_PLACES if marking is Marking.PEOPLE_AND_PLACES else ANYTHING_RECURRING
    gold = list(targets.cluster_of)
    nodes = list_nodes(document, document.whole.words, gold + _false_mentions(logits[..., convention], gold))
    clusters, ours = targets.clusters(nodes), describe_nodes(network, document, words, nodes)
    return {
        "spans": _span_loss(logits, convention, marking, gold),
        "traits": _trait_loss(ours.traits, nodes, clusters, targets),
        **_pair_losses(ours.band, ours.nodes, clusters.to(words.device)),
        **_memory_losses(network, ours.identities, nodes, clusters),
    }


def _span_loss(logits: Tensor, convention: int, marking: Marking, gold: list[WordSpan]) -> Tensor:
    cells = [first * MAX_MENTION_WORDS + last - first for first, last in gold if last - first < MAX_MENTION_WORDS]
    truth = torch.zeros(logits.shape[:2])
    truth.view(-1)[cells] = 1
    truth = truth.to(logits.device)
    weight = torch.ones_like(truth)
    if marking is Marking.CHAINS:  # someone mentioned only once is unmarked, yet a mention
        weight = torch.maximum(truth, (logits[..., PEOPLE_AND_PLACES] < 0).float())
    reachable = logits[..., convention] > logits.min()
    return binary_cross_entropy_with_logits(logits[..., convention], truth, weight * reachable, reduction="sum")


def _false_mentions(logits: Tensor, gold: list[WordSpan]) -> list[WordSpan]:
    """The proposer's mistakes, which the linkers must learn to leave alone. A near miss of a gold span is not one."""
    proposed = best_spans(logits.detach().cpu(), _FALSE_MENTION_LOGIT)
    found = {(first, last) for first, last in gold if first == last}.intersection(proposed)
    firsts, lasts = ({span[edge] for span in gold if span not in found} for edge in (0, 1))
    false = [span for span in proposed if span not in found and span[0] not in firsts and span[1] not in lasts]
    return false[: len(gold) // 3 + 3]


def _trait_loss(traits: Tensor, nodes: Nodes, clusters: Tensor, targets: Targets) -> Tensor:
    known = [*targets.agreements, UNKNOWN]
    agreement = torch.tensor(known)[clusters.clamp(max=len(known) - 1)].to(traits.device)
    spans = zip(nodes.first.tolist(), nodes.last.tolist(), strict=True)
    proper = torch.tensor([float(targets.proper.get(span, UNKNOWN)) for span in spans], device=traits.device)
    return cross_entropy(traits[:, :-1], agreement, ignore_index=UNKNOWN, reduction="sum") + (
        binary_cross_entropy_with_logits(traits[:, -1], proper.clamp(min=0), (proper >= 0).float(), reduction="sum")
    )


def _pair_losses(band: Tensor, nodes: Nodes, clusters: Tensor) -> dict[str, Tensor]:
    reached = earlier_nodes(torch.arange(len(clusters), device=band.device))
    theirs, known = clusters[reached.clamp(min=0)], clusters != UNKNOWN
    compared = (reached >= 0) & (theirs != UNKNOWN) & known[:, None]
    same = compared & (theirs == clusters[:, None])
    antecedents = antecedent_log_odds(band[..., ANTECEDENT].masked_fill(~compared, -1e4))
    speakers, candidates, choices = speaker_choices(band[..., SPEAKS], nodes)
    speaks = (clusters[candidates] == clusters[speakers, None]) & (choices[:, :-1] > -1e3)
    return {
        "antecedents": (_any_right_choice(antecedents, same) * known).sum(),
        "same": binary_cross_entropy_with_logits(
            band[..., SAME_ENTITY], same.float(), compared * nearness(band), reduction="sum"
        ),
        "speakers": (_any_right_choice(choices, speaks) * known[speakers]).sum(),
    }


def nearness(band: Tensor) -> Tensor:
    """How much each column of a band counts in learning who is the same entity."""
    weights: Tensor = 4 / (1 + torch.arange(band.shape[1], device=band.device) / 8) ** 0.7
    return weights


def _any_right_choice(log_odds: Tensor, right: Tensor) -> Tensor:
    """The last choice, "none", is right when no other is."""
    right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
    return -log_odds.masked_fill(~right, -torch.inf).logsumexp(1)


def _memory_losses(network: Network, identities: Tensor, nodes: Nodes, clusters: Tensor) -> dict[str, Tensor]:
    """Identify against a random cast, so that the scores hold for any number of entities."""
    sizes = clusters[clusters != UNKNOWN].bincount()
    recurring = (sizes >= 3) * sizes.float().sqrt()
    size = min(random.randint(*_CAST_SIZES), int(recurring.count_nonzero()))
    if not size:
        return {}
    assigned = clusters[:, None] == recurring.multinomial(size)
    designations = torch.stack([_designation(nodes, members) for members in assigned.T])
    initial = (designations / designations.sum(1, keepdim=True)).to(identities) @ identities
    truth = torch.where(clusters == UNKNOWN, UNKNOWN, pad(assigned.float(), (0, 1), value=0.5).argmax(1))
    # The memory will meet its own mistakes when it runs, so it trains on a few.
    remembered = (assigned ^ (torch.rand_like(assigned, dtype=torch.float) < 0.02 + 0.1 * assigned)).to(identities)
    truth = truth.to(identities.device)
    scores = {
        "static": network.static(identities, initial),
        "hybrid": hybrid_scores(
            network.hybrid, identities, initial, Memory(initial, initial.new_ones(size)), remembered
        ),
    }
    return {
        name: cross_entropy(pad(score, (0, 1)), truth, ignore_index=UNKNOWN, reduction="sum")
        for name, score in scores.items()
    }


def _designation(nodes: Nodes, members: Tensor) -> Tensor:
    """The mentions that a user's phrase might pick out: a name if there is one, else a description."""
    preference = 50 * (nodes.kind == CAPITALISED) + 5 * (nodes.kind == Pronoun.NONE) + 0.2 * (nodes.kind != SPEAKER)
    chosen = ((preference + 1e-3) * members).multinomial(1)
    alike = members & (nodes.wording == nodes.wording[chosen]) & (torch.rand_like(preference) < 0.7)
    return alike.index_fill(0, chosen, value=True)
