"""What the writers of a word a line share: words cut to fit the mentions, their brackets, and their sentences."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from meicore.formats.files import printable
from meicore.story import Annotation, Mention, Span
from meicore.text import ranges
from meicore.text.words import sentence_starts, split_words

_UNBROKEN = re.compile(r"\S+")


class Bracket(NamedTuple):
    mention: Mention
    cluster: int
    """The entity's place in the cast, from 0."""
    opens: bool
    closes: bool


class Part(NamedTuple):
    passage: Span
    sentences: list[range]
    brackets: Mapping[int, list[Bracket]]
    """By word. Outer mentions open first and close last."""


class Tokens:
    """Every visible character is in a word, and no word straddles the edge of a mention or a passage."""

    def __init__(self, annotation: Annotation, passages: Sequence[Span] | None) -> None:
        text, excluded = annotation.text, annotation.story.excluded
        self._text, self._passages = text, passages or [Span(0, len(text))]
        self._clusters: dict[str | None, int] = {entity.id: at for at, entity in enumerate(annotation.entities)}
        self._mentions = annotation.cast_mentions
        split, spans = split_words(text, excluded), [*(m.span for m in self._mentions), *self._passages]
        cuts = sorted({*split.starts, *split.ends, *(edge for span in spans for edge in span)})
        self.words = [
            Span(*piece)
            for told in ranges.told(annotation.story)
            for run in _UNBROKEN.finditer(text, *told)
            for piece in pairwise(
                [run.start(), *cuts[bisect_right(cuts, run.start()) : bisect_left(cuts, run.end())], run.end()]
            )
        ]
        self._firsts = {bisect_left(self.words, (split.starts[first],)) for first in sentence_starts(split)}

    def form(self, word: int) -> str:
        return printable(self._text[slice(*self.words[word])])

    def among(self, span: Span) -> range:
        return range(bisect_left(self.words, (span.start,)), bisect_left(self.words, (span.end,)))

    def parts(self) -> Iterator[Part]:
        """One for each passage that has words."""
        for passage in self._passages:
            if words := self.among(passage):
                brackets = self._brackets(words, starting_in(self._mentions, passage))
                yield Part(passage, list(self._sentences(words, brackets)), brackets)

    def _brackets(self, part: range, mentions: Sequence[Mention]) -> dict[int, list[Bracket]]:
        found = {
            (covered.start, -covered[-1], self._clusters[mention.entity]): mention
            for mention in mentions
            if (covered := self.among(mention.span)) and covered.start in part and covered[-1] in part
        }
        brackets: dict[int, list[Bracket]] = defaultdict(list)
        for (first, minus_last, cluster), mention in sorted(found.items()):
            brackets[first].append(Bracket(mention, cluster, opens=True, closes=first == -minus_last))
        for (first, minus_last, cluster), mention in sorted(found.items(), reverse=True):
            if first != -minus_last:
                brackets[-minus_last].append(Bracket(mention, cluster, opens=False, closes=True))
        return brackets

    def _sentences(self, part: range, brackets: Mapping[int, list[Bracket]]) -> Iterator[range]:
        """A sentence never ends inside a mention, since many readers assume so."""
        start = part.start
        depth = 0
        for index in part:
            if index in self._firsts and index > start and not depth:
                yield range(start, index)
                start = index
            depth += sum(bracket.opens - bracket.closes for bracket in brackets.get(index, ()))
        yield range(start, part.stop)


def starting_in(mentions: Sequence[Mention], passage: Span) -> Sequence[Mention]:
    first, last = (bisect_left(mentions, edge, key=lambda mention: mention.start) for edge in passage)
    return mentions[first:last]


def document_name(title: str) -> str:
    return one_word(re.sub(r"[#();]", " ", title)) or "story"


def one_word(name: str) -> str:
    return printable("_".join(name.split()))
