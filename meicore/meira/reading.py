"""Read a story: encode it window by window, propose its mentions, and score how they bear on each other."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from meicore.errors import MeiError
from meicore.meira.document import Document, Window, prepare
from meicore.meira.encoder import Encoder
from meicore.meira.network import Network
from meicore.meira.nodes import SPEAKER, Nodes, head_word, join_nodes, list_nodes
from meicore.meira.pairs import ANTECEDENT, REACH, SAME_ENTITY, SPEAKER_REACH, SPEAKS
from meicore.meira.proposal import best_spans
from meicore.model import Progress, Reading, no_progress
from meicore.story import Span, Story
from meicore.text.pronouns import stands_for_a_possession

_STAGE = "Reading the story"
_SURE = 3.0
_WEAKEST_PROPOSAL = -1.5
"""Logits. Doubtful spans are kept, since linking may yet vouch for them."""


@dataclass(frozen=True, eq=False)
class MeiraReading:
    """Each tensor has a row for each node, and lives on the CPU."""

    story: Story
    nodes: Nodes
    spans: Tensor
    """(n_nodes, 2) offsets in the story."""
    mention_odds: Tensor
    """The probability that the span is a mention; 0 for a quotation."""
    traits: Tensor
    identities: Tensor
    antecedents: Tensor
    same_entity: Tensor
    speaks: Tensor
    """Those three are bands of logits from `PairScorer`."""

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def node_by_span(self) -> dict[Span, int]:
        """Mentions only."""
        rows = enumerate(zip(self.spans.tolist(), self.nodes.kind.tolist(), strict=True))
        return {Span(*edges): node for node, (edges, kind) in rows if kind != SPEAKER}

    def starting_in(self, span: Span) -> slice:
        return slice(*self.spans[:, 0].numpy().searchsorted(span).tolist())


_TENSORS = [field.name for field in fields(MeiraReading)][2:]


@torch.no_grad()
def read(story: Story, encoder: Encoder, network: Network, progress: Progress = no_progress) -> MeiraReading:
    document = prepare(story, encoder.tokenizer)
    if not document.windows:
        raise MeiError("The story has no words to read. Paste some text, or choose a file that has some.")
    nodes, columns = [], []
    for window_nodes, window_columns in _read_windows(document, encoder, network, progress):
        nodes.append(window_nodes)
        columns.append(window_columns)
    return MeiraReading(story, join_nodes(nodes), *(torch.cat(column) for column in zip(*columns, strict=True)))


def save_reading(reading: Reading, path: Path) -> None:
    assert isinstance(reading, MeiraReading)
    save_file({"nodes": torch.stack(reading.nodes), **{name: getattr(reading, name) for name in _TENSORS}}, path)


def load_reading(story: Story, path: Path) -> MeiraReading:
    tensors = load_file(path)
    return MeiraReading(story, Nodes(*tensors.pop("nodes")), **tensors)


def _read_windows(
    document: Document, encoder: Encoder, network: Network, progress: Progress
) -> Iterator[tuple[Nodes, list[Tensor]]]:
    """Only the last REACH node vectors are kept, so the model's memory does not grow with the story."""
    words = document.words
    recent_nodes = Nodes(*torch.zeros(len(Nodes._fields), 0, dtype=torch.long))
    recent_vectors = network.kind[:0]
    progress(_STAGE, 0, len(words))
    for window in document.windows:
        nodes, vectors, odds = _propose(document, window, encoder, network)
        progress(_STAGE, window.words.stop, len(words))
        recent_nodes = join_nodes([recent_nodes.select(slice(-REACH, None)), nodes])
        recent_vectors = torch.cat([recent_vectors[-REACH:], vectors])
        band = network.pairs(recent_vectors, recent_nodes.to(vectors.device), len(recent_vectors) - len(vectors))
        spans = [words.characters(*ends) for ends in zip(nodes.first.tolist(), nodes.last.tolist(), strict=True)]
        scores = (
            network.traits(vectors),
            network.identity(vectors),
            band[..., ANTECEDENT],
            band[..., SAME_ENTITY],
            band[:, :SPEAKER_REACH, SPEAKS],
        )
        yield nodes, [torch.tensor(spans, dtype=torch.long).reshape(-1, 2), odds, *(s.half().cpu() for s in scores)]


def _propose(document: Document, window: Window, encoder: Encoder, network: Network) -> tuple[Nodes, Tensor, Tensor]:
    """returns: a window's nodes, their vectors, and the probability that each is a mention"""
    words, logits = network.propose(document, window, encoder.word_vectors(window, encoder.frozen_states(window)))
    logits, offset = logits.amax(-1).cpu(), window.words.start
    for at, pair in enumerate(pairwise(document.words.forms[window.words]), 1):
        if stands_for_a_possession(*pair):  # the corpora leave these unmarked
            logits[at, 0] = _SURE
    spans = sorted(best_spans(logits, _WEAKEST_PROPOSAL), key=lambda span: float(logits[span[0], span[1] - span[0]]))
    best_by_head = {head_word(document, a + offset, b + offset): (a + offset, b + offset) for a, b in spans}
    nodes = list_nodes(document, window.words, best_by_head.values())
    is_mention = nodes.kind != SPEAKER
    odds = logits[nodes.first - offset, (nodes.last - nodes.first) * is_mention].sigmoid() * is_mention
    return nodes, network.node_vectors(window, words, nodes), odds
