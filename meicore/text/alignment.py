"""Find where the spans of one text stand in a corrected copy of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

from meicore.errors import MeiError
from meicore.story import Span
from meicore.text.ranges import touched

MAX_CHANGED_WORDS = 20_000
TYPO_WORDS = 3
"""More new words in a row than this are new writing."""
_ALWAYS_ALIGNED_WORDS = 50
_LONGEST_CLOSE_LOOK = 2_000
_ALIKE = 50
_TOKEN = re.compile(r"[^\W_]+|\S")


class Alignment:
    """Pairs the words of two texts, whatever the white space, and the letters of words that were split or joined."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.added: list[Span] = []
        """New writing, in the new text."""
        pairs = list(self._pair(_tokens(old), _tokens(new)))
        self._before = [before for before, _ in pairs]
        self._after = [after for _, after in pairs]

    def phrase(self, span: Span) -> Span | None:
        """The same words as they are now spelt, or None if they are gone or have become others."""
        first, stop = touched(self._before, span)
        if first >= stop:
            return None
        wording = self.old[slice(*span)]
        moved = self._whole_words(span, Span(self._within(first, span.start), self._within(stop - 1, span.end)))
        moved = self._as_worded(wording, moved)
        return moved if moved.start < moved.end and _alike(wording, self.new[slice(*moved)]) else None

    def passage(self, span: Span) -> Span | None:
        """The same stretch of the story, or None if none of its words is left. Passages that touched still touch."""
        first, stop = touched(self._before, span)
        start, end = self.position(span.start), self.position(span.end)
        return Span(start, end) if first < stop and start < end else None

    def position(self, offset: int) -> int:
        if offset in (0, len(self.old)):
            return offset and len(self.new)
        index = bisect_right(self._before, offset, key=lambda token: token.start) - 1
        if index < 0:
            return min(offset, self._after[0].start) if self._after else 0
        beyond = offset - self._before[index].end
        limit = self._after[index + 1].start if index + 1 < len(self._after) else len(self.new)
        return min(self._after[index].end + beyond, limit) if beyond > 0 else self._within(index, offset)

    def _within(self, index: int, offset: int) -> int:
        before, after = self._before[index], self._after[index]
        return after.end if offset >= before.end else min(after.start + max(0, offset - before.start), after.end)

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

    def _pair(self, old: Sequence[Span], new: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
        numbers: dict[str, int] = {}
        old_words = [numbers.setdefault(self.old[start:end], len(numbers)) for start, end in old]
        new_words = [numbers.setdefault(self.new[start:end], len(numbers)) for start, end in new]
        runs = [(0, 0, 0), *_equal_runs(old_words, new_words)]
        for (a, b, size), (next_a, next_b, _) in pairwise(runs):
            yield from zip(old[a : a + size], new[b : b + size], strict=True)
            yield from self._pair_changed(old[a + size : next_a], new[b + size : next_b])

    def _pair_changed(self, old: Sequence[Span], new: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
        if not new:
            return
        before, after = (self.old[old[0].start : old[-1].end] if old else ""), self.new[new[0].start : new[-1].end]
        if len(old) == len(new) <= TYPO_WORDS and _squeezed(before) != _squeezed(after):
            yield from zip(old, new, strict=True)
        elif max(len(before), len(after)) <= _LONGEST_CLOSE_LOOK and _alike(before, after, 75):
            yield from _same_letters(before, after, old[0].start, new[0].start)
        elif sum(self.new[start].isalnum() for start, _ in new) > TYPO_WORDS:
            self.added.append(Span(new[0].start, new[-1].end))


def _tokens(text: str) -> list[Span]:
    return [Span(*match.span()) for match in _TOKEN.finditer(text)]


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


def _same_letters(before: str, after: str, old_start: int, new_start: int) -> Iterator[tuple[Span, Span]]:
    old = [old_start + at for at, letter in enumerate(before) if not letter.isspace()]
    new = [new_start + at for at, letter in enumerate(after) if not letter.isspace()]
    for block in Indel.editops(_squeezed(before), _squeezed(after)).as_matching_blocks():
        for a, b in zip(old[block.a : block.a + block.size], new[block.b :], strict=False):
            yield Span(a, a + 1), Span(b, b + 1)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _alike(one: str, other: str, percent: int = _ALIKE) -> bool:
    return fuzz.ratio(_squeezed(one).casefold(), _squeezed(other).casefold()) >= percent


def _splits_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()
