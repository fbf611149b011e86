"""A story's words, paragraphs and chapters as arrays, so that a search never reads the text again."""

import re
import unicodedata
from dataclasses import dataclass
from fnmatch import filter as matching
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from meicore.story import Span, Story
from meicore.text import ranges
from meicore.text.chapters import find_chapters

Array = NDArray[Any]

OPENING, WHOLE_STORY = "Opening", "Whole story"
_SHORTEST_OPENING_WORDS = 100
"""Less than this before the first heading is a title page, and goes with the first chapter."""
_LONGEST_WRAPPED_LINE, _LONGEST_LABEL = 100, 12
_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"
# A possessive stays out of the group, so that `Ada` finds `Ada's`.
_WORD = re.compile(rf"({_LETTERS}(?:['’](?![sS]\b){_LETTERS})*)(?:['’][sS]\b)?")
_ASKED_WORD = re.compile(r"(?:[^\W_]|[*\u0300-\u036f]|(?<=\w)['’](?=\w))+")
_NEWLINE = r"(?:\r\n|\r(?!\n)|\n)"
_LINE_END, _BLANK_LINE = re.compile(rf"{_NEWLINE}\s*"), re.compile(rf"{_NEWLINE}[^\S\r\n]*{_NEWLINE}\s*|\u2029\s*")


class Section(NamedTuple):
    """A chapter, numbered by its place in the book. Number 0 is what comes before the first heading."""

    number: int
    title: str
    label: str
    """Brief enough for an axis: `XII` for `Chapter XII · The Ford`. If any title has no such form, its number."""
    start: int
    end: int

    def parts(self, story: Story) -> list[Span]:
        """What is left of it without the excluded matter."""
        whole = Span(0, len(story.text))
        return ranges.common(whole, [[Span(self.start, self.end)], ranges.subtract(whole, story.excluded)])


@dataclass(frozen=True, eq=False)
class Prose:
    text: str
    starts: Array
    """The offset of each word, outside the excluded matter."""
    forms: Array
    """Each word's place in `vocabulary`."""
    vocabulary: list[str]
    paragraphs: Array
    """The offset of each paragraph."""

    def words_before(self, offsets: Array | int) -> Array:
        return np.searchsorted(self.starts, np.asarray(offsets, self.starts.dtype))

    def words_in(self, span: Span) -> int:
        return int(self.words_before(span.end) - self.words_before(span.start))

    def paragraph_at(self, offsets: Array) -> Array:
        return np.searchsorted(self.paragraphs, offsets, side="right") - 1

    def find(self, phrases: str) -> tuple[Array, Array]:
        """The first and the last word of each match, in order. Commas part alternatives, and `*` is any letters."""
        found = [self._find(words) for phrase in phrases.split(",") if (words := _ASKED_WORD.findall(phrase))]
        firsts, lasts = np.concatenate([np.empty((2, 0), int), *found], axis=1)
        order = np.argsort(firsts, kind="stable")
        return firsts[order], lasts[order]

    def _find(self, words: list[str]) -> Array:
        places = np.flatnonzero(self._fitting(words[0])[self.forms[: max(0, len(self.forms) - len(words) + 1)]])
        for step, word in enumerate(words[1:], 1):
            places = places[self._fitting(word)[self.forms[places + step]]]
        return np.stack([places, places + len(words) - 1])

    def _fitting(self, word: str) -> Array:
        form = plain_form(word).removesuffix("'s")
        wanted = set(matching(self.vocabulary, form)) if "*" in form else {form}
        return np.fromiter(map(wanted.__contains__, self.vocabulary), bool, len(self.vocabulary))


@lru_cache(maxsize=2)
def read_prose(story: Story) -> tuple[Prose, tuple[Section, ...]]:
    parts = ranges.subtract(Span(0, len(story.text)), story.excluded)
    found = [(match.start(), match[1]) for part in parts for match in _WORD.finditer(story.text, *part)]
    spelling_of, spellings = pd.factorize(np.array([word for _, word in found], object))
    form_of, vocabulary = pd.factorize(np.array([plain_form(word) for word in spellings], object))
    prose = Prose(
        story.text,
        np.array([start for start, _ in found], np.int32),
        form_of[spelling_of].astype(np.int32),
        vocabulary.tolist(),
        np.array([0, *(gap.end() for gap in _paragraph_end(story.text).finditer(story.text))], np.int32),
    )
    return prose, _sections(story, prose)


def plain_form(words: str) -> str:
    """The same whatever the case, the line breaks, the italics and the kind of apostrophe."""
    return unicodedata.normalize("NFC", one_line(words).replace("’", "'").replace("_", "").casefold())


def one_line(text: str) -> str:
    return " ".join(text.split())


def word_end(text: str, offset: int) -> int:
    match = _WORD.match(text, offset)
    return match.end(1) if match else offset + 1


def _paragraph_end(text: str) -> re.Pattern[str]:
    """An empty line, unless the lines are long and seldom break off in mid-sentence."""
    lines = text.splitlines()
    are_long = sum(length for length in map(len, lines) if length > _LONGEST_WRAPPED_LINE) > len(text) / 2
    are_wrapped = sum(line.lstrip()[:1].islower() for line in lines) > len(lines) / 20
    return _LINE_END if are_long and not are_wrapped else _BLANK_LINE


def _sections(story: Story, prose: Prose) -> tuple[Section, ...]:
    chapters = find_chapters(story)
    if not chapters:
        return (Section(1, WHOLE_STORY, "1", 0, len(story.text)),)
    titles = [chapter.title for chapter in chapters]
    labels = [re.sub(r"(?i)^chapter\s+(\w+(?:-\w+)?).*", r"\1", title) for title in titles]
    if len(set(labels)) < len(labels) or max(map(len, labels)) > _LONGEST_LABEL:
        labels = [str(number) for number in range(1, len(titles) + 1)]
        titles = [f"{label} · {title}" for label, title in zip(labels, titles, strict=True)]
    has_opening = prose.words_before(chapters[0].start) >= _SHORTEST_OPENING_WORDS
    starts = [chapters[0].start if has_opening else 0, *(chapter.start for chapter in chapters[1:])]
    sections = map(Section, range(1, len(titles) + 1), titles, labels, starts, [*starts[1:], len(story.text)])
    return (Section(0, OPENING, OPENING, 0, starts[0]), *sections) if has_opening else tuple(sections)
