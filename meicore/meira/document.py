"""A story as the encoder sees it: normalised words, cut into windows of subwords."""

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
    whole: Window
    """All the words as one window, which is too long for the encoder."""

    def windows(self, first_size: int = WINDOW_SUBWORDS) -> list[Window]:
        """They end where sentences do. Training varies `first_size`, so that the cuts fall elsewhere each time."""
        subwords, sentence = self.whole.subwords, self.sentence.numpy()
        first_pieces, last_pieces = self.whole.edges.T.contiguous().numpy()
        windows: list[Window] = []
        start = 0
        while start < len(sentence):
            size = WINDOW_SUBWORDS if windows else first_size
            stop = max(start + 1, int(last_pieces.searchsorted(first_pieces[start] + size)))
            whole_sentences = int(sentence.searchsorted(sentence[stop])) if stop < len(sentence) else stop
            stop = whole_sentences if whole_sentences > start else stop
            first = max(1, int(first_pieces[start]) - CONTEXT_SUBWORDS)
            ids = torch.cat([subwords[:1], subwords[first : last_pieces[stop - 1] + 1], subwords[-1:]])
            windows.append(Window(slice(start, stop), ids, self.whole.edges[start:stop] - first + 1))
            start = stop
        return windows


def prepare(story: Story, tokenizer: Tokenizer) -> Document:
    words = split_words(story.text, story.excluded)
    quotations = unify_quotations(words)
    quotation = torch.full((len(words),), -1)
    for number, (first, last) in enumerate(quotations):
        quotation[first : last + 1] = number
    bounds = np.array([*sentence_starts(words), len(words)])
    sentence = torch.from_numpy(np.repeat(np.arange(len(bounds) - 1), np.diff(bounds)))
    subwords, edges = _subwords(words, bounds, tokenizer)
    opening, closing = tokenizer.encode("").ids
    whole = Window(slice(0, len(words)), torch.tensor([opening, *subwords, closing]), torch.from_numpy(edges + 1))
    return Document(words, quotations, sentence, quotation, whole)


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
