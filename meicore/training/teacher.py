"""A teacher's reading of a passage, corrected by whatever labels the passage has.

Where the labels are silent the target is the teacher's own belief. So a model that teaches itself learns the labels
and stays as it was elsewhere, and a passage with no labels is plain distillation.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from meicore.meira.config import Config
from meicore.meira.device import best_device, reading_dtype
from meicore.meira.document import WINDOW_SUBWORDS, prepare
from meicore.meira.download import encoder_folder
from meicore.meira.encoder import Encoder
from meicore.meira.network import AGREEMENTS, Network
from meicore.meira.nodes import CAPITALISED, Nodes
from meicore.meira.pairs import ANTECEDENT, SAME_ENTITY, SPEAKS, antecedent_log_odds, earlier_nodes, speaker_choices
from meicore.meira.proposal import ANYTHING_RECURRING, MAX_MENTION_WORDS
from meicore.meira.weights import Weights
from meicore.model import Progress
from meicore.story import Story
from meicore.text.pronouns import Pronoun
from meicore.training.checkpoint import cached
from meicore.training.corpora import Example
from meicore.training.outputs import Outputs, describe_nodes
from meicore.training.partial import PartialLabels, Relations
from meicore.training.soft_targets import SoftTargets, hybrid_logits
from meicore.training.targets import UNKNOWN

_SEEDS = 12
_MARKED_SEED_VOTES = 3


def merged_encoder(folder: Path, config: Config, network: Network) -> Encoder:
    """The encoder as the network reads with it. Both go to the best device."""
    device = best_device()
    encoder = Encoder(folder, config).to(device)
    encoder.merge(network.to(device).adapters)
    encoder.ready_to_read(device, reading_dtype(device))
    return encoder


class Teacher:
    """The mean opinion of one or more networks. It reads each passage once, and keeps the targets in `cache`."""

    def __init__(self, members: Sequence[Weights], encoder_files: Path | None, cache: Path, progress: Progress) -> None:
        self.version, self._members = " ".join(member.version for member in members), members
        self._encoder_files, self._cache, self._progress = encoder_files, cache, progress
        self._loaded: list[tuple[Encoder, Network]] = []

    def read(self, examples: Sequence[Example]) -> None:
        """Read them all beforehand, so that its encoders and the student's are never in memory at once."""
        for done, example in enumerate(examples, 1):
            self.targets(example)
            self._progress("Reading the passages", done, len(examples))
        self._loaded = []

    def targets(self, example: Example) -> SoftTargets:
        return SoftTargets(**cached(self._cache, f"{self.version} {example}", lambda: self._teach(example)))

    def _load(self, member: Weights) -> tuple[Encoder, Network]:
        folder = encoder_folder(member.config.encoder, self._encoder_files, self._progress)
        return merged_encoder(folder, member.config, member.network), member.network

    @torch.no_grad()
    def _teach(self, example: Example) -> dict[str, Tensor]:
        self._loaded = self._loaded or [self._load(member) for member in self._members]
        document = prepare(Story(example.text), self._loaded[0][0].tokenizer)
        labels, proposals = PartialLabels(example, document), []
        for number, (encoder, network) in enumerate(self._loaded):
            # Each cuts the passage elsewhere, so that every word has a long context for one of them.
            windows = document.windows(WINDOW_SUBWORDS - WINDOW_SUBWORDS * number // len(self._loaded))
            proposals.append(network.propose(document, document.whole, encoder.word_vectors(windows)))
        spans = torch.stack([logits for _, logits in proposals]).sigmoid().mean(0).cpu()
        nodes = labels.choose_nodes(spans.logit())
        seeds, relations = _seeds(nodes, labels.clusters(nodes)), labels.relations(nodes)
        opinions = [
            _corrected(network, describe_nodes(network, document, words, nodes), seeds, relations)
            for (_, network), (words, _) in zip(self._loaded, proposals, strict=True)
        ]
        odds = {name: torch.stack([opinion[name] for opinion in opinions]).mean(0).cpu() for name in opinions[0]}
        odds |= {"spans": _spans(spans, labels), "agreement": _agreement(odds["agreement"], labels.agreements(nodes))}
        return {"nodes": torch.stack(nodes), "seeds": seeds} | {name: t.half().contiguous() for name, t in odds.items()}


def _corrected(network: Network, read: Outputs, seeds: Tensor, relations: Relations) -> dict[str, Tensor]:
    device = read.band.device
    rows, seeds = torch.arange(len(read.band), device=device), seeds.to(device)
    relations = Relations(*(matrix.to(device) for matrix in relations))

    def between(ours: Tensor, theirs: Tensor, possible: Tensor | bool = True) -> Relations:
        return Relations(*(matrix[ours[:, None], theirs] & possible for matrix in relations))

    reached = earlier_nodes(rows)
    earlier = between(rows, reached.clamp(min=0), reached >= 0)
    speakers, candidates, choices = speaker_choices(read.band[..., SPEAKS], read.nodes)
    static = _settle(network.static(read.identities, read.identities[seeds]), between(rows, seeds))
    return {
        "agreement": read.traits[:, :-1].softmax(1),
        "proper": read.traits[:, -1].sigmoid(),
        "antecedents": _narrow(antecedent_log_odds(read.band[..., ANTECEDENT]), earlier),
        "same": _settle(read.band[..., SAME_ENTITY], earlier),
        "speakers": _narrow(choices, between(speakers, candidates, choices[:, :-1] > -1e3)),
        "static": static,
        "hybrid": _settle(hybrid_logits(network, read.identities, seeds, static), between(rows, seeds)),
    }


def _settle(logits: Tensor, known: Relations) -> Tensor:
    return logits.sigmoid().masked_fill(known.same, 1).masked_fill(known.apart, 0)


def _narrow(log_odds: Tensor, known: Relations) -> Tensor:
    """Strike out the wrong choices, and keep the odds among the rest. The last, "none", is wrong if one is right."""
    wrong = torch.cat([known.apart, known.same.any(1, keepdim=True)], 1)
    return log_odds.masked_fill(wrong, -torch.inf).softmax(1)


def _spans(odds: Tensor, labels: PartialLabels) -> Tensor:
    for first, last in labels.mentions:
        if last - first < MAX_MENTION_WORDS:
            odds[first, last - first, ANYTHING_RECURRING] = 1
    for first, last in labels.no_mentions:
        if last - first < MAX_MENTION_WORDS:
            odds[first, last - first] = 0
    return odds


def _agreement(odds: Tensor, known: Tensor) -> Tensor:
    return torch.where(known[:, None] == UNKNOWN, odds, one_hot(known.clamp(min=0), len(AGREEMENTS)))


def _seeds(nodes: Nodes, clusters: Tensor) -> Tensor:
    """The first node of each of the phrases that a user is likeliest to type."""
    firsts: dict[tuple[int, int], int] = {}
    votes: Counter[int] = Counter()
    rows = zip(nodes.kind.tolist(), nodes.wording.tolist(), clusters.tolist(), strict=True)
    for node, (kind, wording, cluster) in enumerate(rows):
        if kind in (CAPITALISED, Pronoun.NONE, Pronoun.I):
            votes[firsts.setdefault((wording, cluster), node)] += 1 if cluster == UNKNOWN else _MARKED_SEED_VOTES
    return torch.tensor([node for node, _ in votes.most_common(_SEEDS)], dtype=torch.long)
