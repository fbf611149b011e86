"""Read a story: encode it window by window, propose its mentions, and score how they bear on each other."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from time import monotonic

import torch
from torch import Tensor

from meicore.errors import MeiError
from meicore.meira.document import Document, Window, prepare
from meicore.meira.encoder import Encoder
from meicore.meira.network import Network
from meicore.meira.nodes import SPEAKER, Nodes, head_word, join_nodes, list_nodes
from meicore.meira.pairs import ANTECEDENT, REACH, SAME_ENTITY, SPEAKER_REACH, SPEAKS
from meicore.meira.proposal import best_spans
from meicore.meira.reading import MeiraReading, join_readings
from meicore.meira.shelf import Shelf, Stretch
from meicore.model import Progress, no_progress
from meicore.story import Span, Story
from meicore.text.pronouns import stands_for_a_possession

SECONDS_BETWEEN_SAVES = 5.0
_STAGE = "Reading the story"
_SURE = 3.0
_WEAKEST_PROPOSAL = -1.5
"""Logits. Doubtful spans are kept, since linking may yet vouch for them."""


@torch.no_grad()
def read(
    story: Story,
    encoder: Encoder,
    network: Network,
    progress: Progress = no_progress,
    shelf: Shelf | None = None,
    spans: Sequence[Span] | None = None,
) -> MeiraReading:
    """Carry on from what is on the shelf, and add to it. `spans` take the place of the proposed mentions."""
    document = prepare(story, encoder.tokenizer)
    if not len(document.words):
        raise MeiError("The story has no words to read. Paste some text, or choose a file that has some.")
    kept = shelf.stretches() if shelf else []
    parts = [stretch.reading for stretch in kept]
    unsaved, saved_at = [], monotonic()
    for reading, vectors in _read_windows(story, document, encoder, network, kept, spans, progress):
        unsaved.append(reading)
        if monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
            start = parts[-1].read_to if parts else 0
            parts.append(join_readings(unsaved))
            if shelf:
                shelf.add(start, Stretch(parts[-1], vectors))
            unsaved, saved_at = [], monotonic()
    whole = join_readings(parts + unsaved)
    if shelf:
        shelf.finish(whole)
    return whole


def _read_windows(
    story: Story,
    document: Document,
    encoder: Encoder,
    network: Network,
    kept: list[Stretch],
    spans: Sequence[Span] | None,
    progress: Progress,
) -> Iterator[Stretch]:
    """Only the last REACH node vectors are kept, so the model's memory does not grow with the story."""
    words = document.words
    no_nodes = Nodes(*torch.zeros(len(Nodes._fields), 0, dtype=torch.long))
    recent_nodes = join_nodes([no_nodes, *(stretch.reading.nodes for stretch in kept)]).select(slice(-REACH, None))
    recent_vectors = kept[-1].recent_vectors.to(network.kind) if kept else network.kind[:0]
    first_word = bisect_left(words.starts, kept[-1].reading.read_to) if kept else 0
    windows = [window for window in document.windows() if window.words.start >= first_word]
    given = None if spans is None else sorted({ends for span in spans if (ends := words.covering(span))[0] <= ends[1]})
    progress(_STAGE, first_word, len(words))
    for window, encoded in zip(windows, encoder.encode(windows), strict=True):
        nodes, vectors, odds = _find_nodes(document, window, encoded, network, given)
        recent_nodes, recent_vectors = join_nodes([recent_nodes, nodes]), torch.cat([recent_vectors, vectors])
        band = network.pairs(recent_vectors, recent_nodes.to(vectors.device), len(recent_vectors) - len(vectors))
        recent_nodes, recent_vectors = recent_nodes.select(slice(-REACH, None)), recent_vectors[-REACH:]
        edges = [words.characters(*ends) for ends in zip(nodes.first.tolist(), nodes.last.tolist(), strict=True)]
        scores = (
            network.traits(vectors),
            network.identity(vectors),
            band[..., ANTECEDENT],
            band[..., SAME_ENTITY],
            band[:, :SPEAKER_REACH, SPEAKS],
        )
        read_to = words.starts[window.words.stop] if window.words.stop < len(words) else len(story.text)
        offsets = torch.tensor(edges, dtype=torch.long).reshape(-1, 2)
        reading = MeiraReading(story, read_to, nodes, offsets, odds, *(score.half().cpu() for score in scores))
        yield Stretch(reading, recent_vectors)
        progress(_STAGE, window.words.stop, len(words))


def _find_nodes(
    document: Document, window: Window, encoded: Tensor, network: Network, given: list[tuple[int, int]] | None
) -> tuple[Nodes, Tensor, Tensor]:
    """returns: a window's nodes, their vectors, and the probability that each is a mention"""
    words, logits = network.propose(document, window, encoded)
    if given is None:
        nodes, odds = _propose(document, window, logits.amax(-1).cpu())
    else:
        inside = slice(*(bisect_left(given, (word,)) for word in (window.words.start, window.words.stop)))
        nodes = list_nodes(document, window.words, given[inside])
        odds = (nodes.kind != SPEAKER).float()
    return nodes, network.node_vectors(window, words, nodes), odds


def proposed_spans(document: Document, window: Window, logits: Tensor) -> list[tuple[int, int]]:
    """The best span for each head word, as its first and last word in the document."""
    words, by_span = document.words, logits.numpy()
    ranked = sorted(best_spans(logits, _WEAKEST_PROPOSAL), key=lambda span: by_span[span[0], span[1] - span[0]])
    spans = [(first + window.words.start, last + window.words.start) for first, last in ranked]
    # The quotation marks that stand in for a dash have no width in the text.
    visible = (span for span in spans if words.starts[span[0]] < words.ends[span[0]])
    return list({head_word(document, *span): span for span in visible}.values())


def _propose(document: Document, window: Window, logits: Tensor) -> tuple[Nodes, Tensor]:
    for at, pair in enumerate(pairwise(document.words.forms[window.words]), 1):
        if stands_for_a_possession(*pair):  # the corpora leave these unmarked
            logits[at, 0] = _SURE
    nodes = list_nodes(document, window.words, proposed_spans(document, window, logits))
    is_mention = nodes.kind != SPEAKER
    own = logits[nodes.first - window.words.start, (nodes.last - nodes.first) * is_mention]
    return nodes, own.sigmoid() * is_mention
