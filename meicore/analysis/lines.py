"""The lines that a search found. Their contexts are cut from the text only when they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from meicore.analysis.book import KINDS, NARRATION, NOBODY, Book, Character
from meicore.analysis.prose import Array, one_line, word_end
from meicore.story import Span
from meicore.text.context import window

CONTEXT_CHARACTERS = 70
COLUMNS = "story chapter left mention right character kind speaker checked confidence start end".split()
_LINE_FIELDS = ["start", "end", "chapter", "character", "kind", "speaker", "checked", "confidence"]


class Source(NamedTuple):
    """As much of a book as its lines need."""

    id: int
    title: str
    text: str
    characters: tuple[Character, ...]
    chapters: dict[int, str]
    who: dict[int, str]


class Line(NamedTuple):
    source: Source
    span: Span
    chapter: str
    character: str
    kind: str
    speaker: str
    checked: bool
    confidence: float | None
    cue: Span | None
    """The word or the character that was asked for nearby."""


@dataclass(frozen=True, eq=False)
class Lines:
    sources: Sequence[Source]
    books: Array
    """For each line, its place in `sources`."""
    mentions: Array
    cues: Array
    """For each line, the start of its cue and an offset past the start of the cue's last word, or zeros."""

    def __len__(self) -> int:
        return len(self.mentions)

    def __getitem__(self, part: slice) -> list[Line]:
        rows = self.mentions[_LINE_FIELDS][part].tolist()
        return list(map(self._line, self.books[part].tolist(), rows, self.cues[part].tolist()))

    def to_pandas(self, context: int = CONTEXT_CHARACTERS) -> pd.DataFrame:
        """A row a mention, with up to `context` characters on each side."""
        return pd.DataFrame([_row(line, context) for line in self[:]], columns=COLUMNS)

    def _line(self, book: int, row: tuple[int, int, int, int, int, int, bool, float], cue: list[int]) -> Line:
        source = self.sources[book]
        start, end, chapter, character, kind, speaker, checked, confidence = row
        about = source.chapters[chapter], source.who[character], KINDS[kind], source.who[speaker]
        sureness = None if checked or isnan(confidence) else round(confidence, 3)
        nearby = Span(cue[0], word_end(source.text, cue[1] - 1)) if cue[1] else None
        return Line(source, Span(start, end), *about, checked, sureness, nearby)


def source_of(book: Book) -> Source:
    numbers = [NARRATION, NOBODY, *range(len(book.characters))]
    chapters = {chapter.number: chapter.title for chapter in book.chapters}
    who = dict(zip(numbers, book.who(numbers), strict=True))
    return Source(book.id, book.title, book.prose.text, book.characters, chapters, who)


def lines_of(book: Book, mentions: Array, words: Array | None = None) -> Lines:
    """`words` are the offsets of the lines' cues."""
    cues = np.zeros((len(mentions), 2), int) if words is None else np.column_stack([words, words + 1])
    return Lines([source_of(book)], np.zeros(len(mentions), int), mentions, cues)


def _row(line: Line, context: int) -> tuple[object, ...]:
    text, (start, end) = line.source.text, line.span
    around = window(text, line.span, context)
    words = one_line(text[around.start : start]), one_line(text[start:end]), one_line(text[end : around.end])
    about = line.character, line.kind, line.speaker, line.checked, line.confidence
    return line.source.title, line.chapter, *words, *about, start, end
