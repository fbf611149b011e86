"""A story as the encoder sees it: normalised words, cut into windows of subwords."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from meicore.story import Story
from meicore.text.quotations import Quotation, unify_quotations
from meicore.text.words import Words, sentence_starts, split_words

WINDOW_SUBWORDS = 446
CONTEXT_SUBWORDS = 64
"""A window also sees the end of the one before, so that its first pronouns have antecedents."""


@dataclass(frozen=True)
class Window:
    words: slice
    subwords: Tensor
    """(n_subwords,) ids, with the context and the start and end marks."""
    edges: Tensor
    """(n_words, 2) positions in `subwords` of each word's first and last piece."""


@dataclass(frozen=True)
class Document:
    words: Words
    quotations: list[Quotation]
    sentence: Tensor
    """(n_words,) the sentence that each word is in."""
    quotation: Tensor
    """(n_words,) the quotation that each word is in, or -1."""
    windows: list[Window]


def prepare(story: Story, tokenizer: Tokenizer) -> Document:
    words = split_words(story.text, story.excluded)
    quotations = unify_quotations(words)
    quotation = torch.full((len(words),), -1)
    for number, (first, last) in enumerate(quotations):
        quotation[first : last + 1] = number
    bounds = np.array([*sentence_starts(words), len(words)])
    sentence = torch.from_numpy(np.repeat(np.arange(len(bounds) - 1), np.diff(bounds)))
    return Document(words, quotations, sentence, quotation, list(_windows(words, bounds, tokenizer)))


def _windows(words: Words, sentence_bounds: np.ndarray, tokenizer: Tokenizer) -> Iterator[Window]:
    subwords, edges = _subwords(words, sentence_bounds, tokenizer)
    last_pieces = edges[:, 1].copy()
    opening, closing = tokenizer.encode("").ids
    start = 0
    while start < len(words):
        stop = max(start + 1, int(np.searchsorted(last_pieces, edges[start, 0] + WINDOW_SUBWORDS)))
        whole_sentences = int(sentence_bounds[np.searchsorted(sentence_bounds, stop, side="right") - 1])
        stop = whole_sentences if whole_sentences > start else stop
        first_piece = max(0, edges[start, 0] - CONTEXT_SUBWORDS)
        ids = torch.tensor([opening, *subwords[first_piece : last_pieces[stop - 1] + 1], closing])
        yield Window(slice(start, stop), ids, torch.from_numpy(edges[start:stop] - first_piece + 1))
        start = stop


def _subwords(words: Words, sentence_bounds: np.ndarray, tokenizer: Tokenizer) -> tuple[list[int], np.ndarray]:
    """All subword ids, and each word's first and last among them."""
    subwords: list[int] = []
    edges = np.zeros((len(words), 2), dtype=np.int64)
    for start, stop in pairwise(sentence_bounds.tolist()):
        pieces = [_spaced(words, index) for index in range(start, stop)]
        encoding = tokenizer.encode("".join(pieces), add_special_tokens=False)
        word_ends = np.cumsum([len(piece) for piece in pieces])
        word_starts = word_ends - [len(form) for form in words.forms[start:stop]]
        piece_ends = np.array([end for _, end in encoding.offsets])
        edges[start:stop, 0] = len(subwords) + np.searchsorted(piece_ends, word_starts, side="right")
        edges[start:stop, 1] = len(subwords) + np.searchsorted(piece_ends, word_ends)
        subwords += encoding.ids
    return subwords, edges


def _spaced(words: Words, index: int) -> str:
    """Corpora and editions space dashes differently, so they are always spaced."""
    form = words.forms[index]
    attached = words.touches_previous(index) and "--" not in (form, words.forms[index - 1])
    return form if attached else f" {form}"
