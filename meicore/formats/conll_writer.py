"""Write CoNLL-2012, with all twelve columns that other tools' readers expect."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from meicore.formats.files import printable
from meicore.story import Annotation, Mention, Role, Span, Status
from meicore.text import ranges
from meicore.text.words import sentence_starts, split_words

_UNBROKEN = re.compile(r"\S+")


def dumps(annotation: Annotation, passages: Sequence[Span] | None = None) -> str:
    """A part for each passage, by default the whole text. A cluster's number is its entity's place in the cast."""
    clusters: dict[str | None, int] = {entity.id: number for number, entity in enumerate(annotation.entities)}
    mentions = [m for m in annotation.mentions if m.entity in clusters and m.status != Status.REJECTED]
    name = _one_word(re.sub(r"[#();]", " ", annotation.story.title)) or "story"
    words, firsts = _words(annotation, mentions, passages or ())
    speakers = _speakers(annotation, words)
    lines: list[str] = []
    parts = (part for passage in passages or [Span(0, len(annotation.text))] if (part := _among(words, passage)))
    for number, part in enumerate(parts):
        marks = _marks(words, part, mentions, clusters)
        lines.append(f"#begin document ({name}); part {number:03}")
        for sentence in _sentences(part, firsts, marks):
            for place, index in enumerate(sentence):
                word, coreference = printable(annotation.text[slice(*words[index])]), "|".join(marks[index]) or "-"
                lines.append(f"{name}\t{number}\t{place}\t{word}\t-\t-\t-\t-\t-\t{speakers[index]}\t*\t{coreference}")
            lines.append("")
        lines.append("#end document")
    return "".join(f"{line}\n" for line in lines)


def _words(
    annotation: Annotation, mentions: Sequence[Mention], passages: Sequence[Span]
) -> tuple[list[Span], set[int]]:
    """Every visible character is in a word, and no word straddles an edge. Also the words that begin sentences."""
    text, split = annotation.text, split_words(annotation.text, annotation.story.excluded)
    spans = [*(mention.span for mention in mentions), *passages]
    cuts = sorted({*split.starts, *split.ends, *(edge for span in spans for edge in span)})
    words = [
        Span(*piece)
        for told in ranges.subtract(Span(0, len(text)), annotation.story.excluded)
        for run in _UNBROKEN.finditer(text, *told)
        for piece in pairwise(
            [run.start(), *cuts[bisect_right(cuts, run.start()) : bisect_left(cuts, run.end())], run.end()]
        )
    ]
    return words, {bisect_left(words, (split.starts[first],)) for first in sentence_starts(split)}


def _among(words: Sequence[Span], span: Span) -> range:
    return range(bisect_left(words, (span.start,)), bisect_left(words, (span.end,)))


def _marks(
    words: Sequence[Span], part: range, mentions: Sequence[Mention], clusters: Mapping[str | None, int]
) -> dict[int, list[str]]:
    """Outer mentions open first and close last."""
    found = {
        (covered.start, -covered[-1], clusters[mention.entity])
        for mention in mentions
        if (covered := _among(words, mention.span)) and covered.start in part and covered[-1] in part
    }
    marks: dict[int, list[str]] = defaultdict(list)
    for first, minus_last, cluster in sorted(found):
        marks[first].append(f"({cluster})" if first == -minus_last else f"({cluster}")
    for first, minus_last, cluster in sorted(found, reverse=True):
        if first != -minus_last:
            marks[-minus_last].append(f"{cluster})")
    return marks


def _sentences(part: range, firsts: set[int], marks: Mapping[int, list[str]]) -> Iterator[range]:
    """A sentence never ends inside a mention, since many readers assume so."""
    start = part.start
    depth = 0
    for index in part:
        if index in firsts and index > start and not depth:
            yield range(start, index)
            start = index
        depth += sum(mark.count("(") - mark.count(")") for mark in marks.get(index, ()))
    yield range(start, part.stop)


def _speakers(annotation: Annotation, words: Sequence[Span]) -> list[str]:
    names: dict[str | None, str] = {entity.id: _one_word(entity.name) for entity in annotation.entities}
    speakers = ["-"] * len(words)
    for voice in sorted(annotation.voices, key=lambda voice: voice.span.start - voice.span.end):
        if voice.role != Role.ADDRESSEE and voice.status != Status.REJECTED:
            covered = _among(words, voice.span)
            speakers[covered.start : covered.stop] = [names.get(voice.entity, "-")] * len(covered)
    return speakers


def _one_word(name: str) -> str:
    return printable("_".join(name.split()))
