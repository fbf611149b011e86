"""Find where the spans of one text stand in a corrected copy of it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

from meicore.errors import MeiError
from meicore.story import Span

MAX_CHANGED_WORDS = 20_000
TYPO_WORDS = 3
"""More new words in a row than this are new writing."""
_ALWAYS_ALIGNED_WORDS = 50
_LONGEST_CLOSE_LOOK = 2_000
_ALIKE = 50
_TOKEN = re.compile(r"[^\W_]+|\S")

_Spans = NDArray[np.int64]
"""A row for each: its start and end. An object for each word of a novel would take most of the time."""


class Alignment:
    """Pairs the words of two texts, whatever the white space, and the letters of words that were split or joined."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.added: list[Span] = []
        """New writing, in the new text."""
        before, after = map(np.concatenate, zip(*self._pair(_tokens(old), _tokens(new)), strict=True))
        self._old_starts: list[int] = before[:, 0].tolist()
        self._old_ends: list[int] = before[:, 1].tolist()
        self._new_starts: list[int] = after[:, 0].tolist()
        self._new_ends: list[int] = after[:, 1].tolist()

    def phrase(self, span: Span) -> Span | None:
        """The same words as they are now spelt, or None if they are gone or have become others."""
        first, stop = self._touched(span)
        if first >= stop:
            return None
        wording = self.old[slice(*span)]
        moved = self._whole_words(span, Span(self._within(first, span.start), self._within(stop - 1, span.end)))
        moved = self._as_worded(wording, moved)
        return moved if moved.start < moved.end and _alike(wording, self.new[slice(*moved)]) else None

    def passage(self, span: Span) -> Span | None:
        """The same stretch of the story, or None if none of its words is left. Passages that touched still touch."""
        first, stop = self._touched(span)
        start, end = self.position(span.start), self.position(span.end)
        return Span(start, end) if first < stop and start < end else None

    def position(self, offset: int) -> int:
        if offset in (0, len(self.old)):
            return offset and len(self.new)
        index = bisect_right(self._old_starts, offset) - 1
        if index < 0:
            return min(offset, self._new_starts[0]) if self._new_starts else 0
        beyond = offset - self._old_ends[index]
        limit = self._new_starts[index + 1] if index + 1 < len(self._new_starts) else len(self.new)
        return min(self._new_ends[index] + beyond, limit) if beyond > 0 else self._within(index, offset)

    def _touched(self, span: Span) -> tuple[int, int]:
        return bisect_right(self._old_ends, span.start), bisect_left(self._old_starts, span.end)

    def _within(self, index: int, offset: int) -> int:
        start, end = self._new_starts[index], self._new_ends[index]
        return end if offset >= self._old_ends[index] else min(start + max(0, offset - self._old_starts[index]), end)

    def _whole_words(self, old: Span, new: Span) -> Span:
        start, end = new
        while _splits_word(self.new, start) and not _splits_word(self.old, old.start):
            start -= 1
        while _splits_word(self.new, end) and not _splits_word(self.old, old.end):
            end += 1
        return Span(start, end)

    def _as_worded(self, wording: str, moved: Span) -> Span:
        """Either of a doubled word may be the one that was cut, so `the [the woman]` keeps its article."""
        if moved.end - moved.start < len(wording):
            for start in (moved.end - len(wording), moved.start):
                whole = not (_splits_word(self.new, start) or _splits_word(self.new, start + len(wording)))
                if start >= 0 and whole and self.new.startswith(wording, start):
                    return Span(start, start + len(wording))
        return moved

    def _pair(self, old: _Spans, new: _Spans) -> Iterator[tuple[_Spans, _Spans]]:
        numbers: dict[str, int] = {}
        old_words = [numbers.setdefault(word, len(numbers)) for word in _TOKEN.findall(self.old)]
        new_words = [numbers.setdefault(word, len(numbers)) for word in _TOKEN.findall(self.new)]
        runs = [(0, 0, 0), *_equal_runs(old_words, new_words)]
        for (a, b, size), (next_a, next_b, _) in pairwise(runs):
            yield old[a : a + size], new[b : b + size]
            yield from self._pair_changed(old[a + size : next_a], new[b + size : next_b])

    def _pair_changed(self, old: _Spans, new: _Spans) -> Iterator[tuple[_Spans, _Spans]]:
        if not len(new):
            return
        was, now = _extent(old), _extent(new)
        before, after = self.old[slice(*was)], self.new[slice(*now)]
        if len(old) == len(new) <= TYPO_WORDS and _squeezed(before) != _squeezed(after):
            yield old, new
        elif max(len(before), len(after)) <= _LONGEST_CLOSE_LOOK and _alike(before, after, 75):
            yield from _same_letters(before, after, was.start, now.start)
        elif sum(self.new[start].isalnum() for start, _ in new) > TYPO_WORDS:
            self.added.append(now)


def _tokens(text: str) -> _Spans:
    return np.fromiter(chain.from_iterable(map(re.Match.span, _TOKEN.finditer(text))), np.int64).reshape(-1, 2)


def _extent(tokens: _Spans) -> Span:
    return Span(int(tokens[0, 0]), int(tokens[-1, 1])) if len(tokens) else Span(0, 0)


def _equal_runs(old: list[int], new: list[int]) -> Iterator[tuple[int, int, int]]:
    """Where each run starts in both, and its length. The last is empty, and stands at the ends."""
    limit = min(MAX_CHANGED_WORDS, max(_ALWAYS_ALIGNED_WORDS, len(old) // 2, len(new) // 2))
    distance = Levenshtein.distance(old, new, score_cutoff=limit, score_hint=64)
    if distance > limit:
        raise MeiError(
            f"The two texts differ in more than {limit:,} words, which is too many for a correction. "
            "Add the new text as a story of its own."
        )
    a = b = 0
    for run in Levenshtein.editops(old, new, score_hint=distance).as_matching_blocks():
        # Levenshtein scales to a novel, but may replace a word that it could have kept. Indel finds those.
        if run.a > a and run.b > b and max(run.a - a, run.b - b) <= _LONGEST_CLOSE_LOOK:
            kept = Indel.editops(old[a : run.a], new[b : run.b]).as_matching_blocks()
            yield from ((a + block.a, b + block.b, block.size) for block in kept if block.size)
        yield run.a, run.b, run.size
        a, b = run.a + run.size, run.b + run.size


def _same_letters(before: str, after: str, old_start: int, new_start: int) -> Iterator[tuple[_Spans, _Spans]]:
    old = old_start + np.array([(at, at + 1) for at, letter in enumerate(before) if not letter.isspace()])
    new = new_start + np.array([(at, at + 1) for at, letter in enumerate(after) if not letter.isspace()])
    for block in Indel.editops(_squeezed(before), _squeezed(after)).as_matching_blocks():
        yield old[block.a : block.a + block.size], new[block.b : block.b + block.size]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _alike(one: str, other: str, percent: int = _ALIKE) -> bool:
    return fuzz.ratio(_squeezed(one).casefold(), _squeezed(other).casefold()) >= percent


def _splits_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()
