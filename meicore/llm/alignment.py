"""Carry the marks in an LLM's copy of a passage back to the story, whatever words it dropped, added or altered."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from unicodedata import normalize

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from meicore.llm.chat import BadReplyError, Fault
from meicore.llm.script import Script, Tag, is_word, split_tokens
from meicore.story import Span
from meicore.text.ranges import touched

BRACKET = re.compile(r"\[|\](?: ?\(#?[a-z_]*(?P<label>\d{0,6})\))?")
"""`[the miller](#2)`"""
_MOST_WORDS_LOST_IN_A_ROW = 5
_LARGEST_SHARE_LOST = 0.2
_MOST_ALTERED_IN_A_ROW = 3
_ALIKE = 60
_LONGEST_MENTION = 100
"""In tokens. A longer span comes of a lost bracket."""
_STRAIGHT = str.maketrans("“”„«»‘’`", '"""""\'\'\'')


def take_marks(marked: str, mark: re.Pattern[str]) -> tuple[str, list[tuple[int, re.Match[str]]]]:
    """returns: the text without its marks, and each mark with its offset in that text"""
    marks, removed = [], 0
    for found in mark.finditer(marked):
        marks.append((found.start() - removed, found))
        removed += len(found[0])
    return mark.sub("", marked), marks


def take_brackets(marked: str) -> tuple[str, list[Tag]]:
    """Brackets that lack a partner or a label are passed over."""
    text, marks = take_marks(marked, BRACKET)
    opened, tags = [], []
    for offset, mark in marks:
        if mark[0] == "[":
            opened.append(offset)
        elif opened and (start := opened.pop()) < offset and mark["label"]:
            tags.append(Tag(Span(start, offset), int(mark["label"])))
    return text, tags


def forms_of(text: str, tokens: Sequence[Span]) -> list[str]:
    """Models change the case, the accents' encoding and the quotation marks of what they copy."""
    return [normalize("NFC", text[start:end]).casefold().translate(_STRAIGHT) for start, end in tokens]


class Copy:
    """Pairs tokens by their longest common subsequence. Every offset that it gives is the edge of a story's token."""

    def __init__(self, script: Script, passage: Span, copy: str) -> None:
        self.tokens, self._copied = script.tokens(passage), split_tokens(copy)
        self.forms = forms_of(script.text, self.tokens)
        self._original = dict(_pairs(forms_of(copy, self._copied), self.forms))
        self._check()

    def word_before(self, offset: int) -> int | None:
        """The index of the word that ends at an offset of the copy, or before the punctuation or `'s` that does."""
        index = self._original.get(bisect_left(self._copied, offset, key=lambda token: token.start) - 1)
        if index is None:
            return None
        if index > 1 and self.forms[index - 1] == "'" and self.forms[index] in ("s", "d", "m", "ll", "re", "ve"):
            index -= 2 * (self.tokens[index - 2].end + 1 == self.tokens[index].start)
        return next((at for at in range(index, max(-1, index - 3), -1) if is_word(self.forms[at])), None)

    def span(self, copied: Span) -> Span | None:
        """Where a span of the copy stands in the story."""
        paired = [self._original[index] for index in range(*touched(self._copied, copied)) if index in self._original]
        if not paired or paired[-1] - paired[0] >= _LONGEST_MENTION:
            return None
        return Span(self.tokens[paired[0]].start, self.tokens[paired[-1]].end)

    def whole_tokens(self, span: Span) -> Span:
        """A span of the story, as it would come back from a perfect copy."""
        first, stop = touched(self.tokens, span)
        return Span(self.tokens[first].start, self.tokens[stop - 1].end) if first < stop else span

    def _check(self) -> None:
        kept = set(self._original.values())
        lost = "".join("x" if at not in kept else " " for at, form in enumerate(self.forms) if is_word(form))
        if "x" * (_MOST_WORDS_LOST_IN_A_ROW + 1) in lost or lost.count("x") > _LARGEST_SHARE_LOST * len(lost):
            raise BadReplyError(Fault.STRAYED)


def _pairs(copy: list[str], original: list[str]) -> Iterator[tuple[int, int]]:
    runs = [(0, 0, 0), *((run.a, run.b, run.size) for run in Indel.editops(copy, original).as_matching_blocks())]
    for (a, b, size), (next_a, next_b, _) in pairwise(runs):
        yield from zip(range(a, a + size), range(b, b + size), strict=True)
        ours, theirs = range(a + size, next_a), range(b + size, next_b)
        if len(ours) == len(theirs) <= _MOST_ALTERED_IN_A_ROW:
            yield from zip(ours, theirs, strict=True)
            continue
        for index in ours:
            near = theirs[: _MOST_WORDS_LOST_IN_A_ROW + 1]
            if (
                alike := next((at for at in near if fuzz.ratio(copy[index], original[at]) >= _ALIKE), None)
            ) is not None:
                yield index, alike
                theirs = range(alike + 1, theirs.stop)
