"""Nodes: the mentions of a story and its quotations, which stand for their speakers, in reading order."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from meicore.meira.document import Document
from meicore.text.names import core_of
from meicore.text.pronouns import Pronoun, pronoun_of

SPEAKER, CAPITALISED = len(Pronoun), len(Pronoun) + 1
N_KINDS = len(Pronoun) + 2
"""A node's kind is its pronoun, or one of those two, or Pronoun.NONE for any other phrase."""


class Nodes(NamedTuple):
    """Integer columns, each (n_nodes,)."""

    first: Tensor
    last: Tensor
    kind: Tensor
    first_sentence: Tensor
    last_sentence: Tensor
    quoted: Tensor
    turn: Tensor
    """The quotation that the node is in, or else the last one before it."""
    wording: Tensor
    head: Tensor
    """Hashes of the phrase and of its head word."""

    def select(self, rows: Tensor | slice) -> "Nodes":
        return Nodes(*(column[rows] for column in self))

    def to(self, device: torch.device) -> "Nodes":
        return self if self.first.device == device else Nodes(*torch.stack(self).to(device))


def list_nodes(document: Document, window: slice, spans: Iterable[tuple[int, int]]) -> Nodes:
    """The nodes of one window: the given spans, and the quotations that open there."""
    before, through = (bisect_left(document.quotations, (word,)) for word in (window.start, window.stop))
    turns = document.quotation[window].cummax(0).values.clamp(min=before - 1)
    opened = document.quotations[before:through]
    rows = [(first, last, SPEAKER, -first - 1, -first - 1) for first, last in opened]
    rows += [(first, last, *_describe(document.words.forms[first : last + 1])) for first, last in spans]
    rows.sort(key=lambda row: (row[0], row[2] != SPEAKER, -row[1]))
    first, last, kind, wording, head = torch.tensor(rows, dtype=torch.long).reshape(-1, 5).T
    quoted, turn = (document.quotation[first] >= 0).long(), turns[first - window.start]
    return Nodes(first, last, kind, document.sentence[first], document.sentence[last], quoted, turn, wording, head)


def join_nodes(parts: Iterable[Nodes]) -> Nodes:
    return Nodes(*(torch.cat(columns) for columns in zip(*parts, strict=True)))


def head_word(document: Document, first: int, last: int) -> int:
    """Rival spans of one mention share this word. In a coordination it is the `and`."""
    core = core_of(document.words.forms[first : last + 1])
    return first + (core.index("and") if "and" in core else len(core) - 1)


def _describe(forms: list[str]) -> tuple[int, int, int]:
    wording, head = " ".join(forms), core_of(forms)[-1]
    kind = pronoun_of(wording) or (CAPITALISED if head[0].isupper() else Pronoun.NONE)
    return int(kind), _hash(wording), _hash(head)


def _hash(text: str) -> int:
    return zlib.crc32(text.lower().encode(errors="replace"))
