"""A user's gold, with all that nobody reviewed taken out, and the examples that it gives."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from meicore.evaluation.gold import cut_possessive, inside
from meicore.story import Entity, Mention, Role, Span, Status, Story, Voice
from meicore.text.pronouns import Pronoun, pronoun_of
from meicore.text.ranges import clipped, merge, subtract
from meicore.text.words import sentence_starts, split_words
from meicore.training.corpora import Example, Marking
from meicore.work import Work

_PASSAGE_WORDS = 1_300
_NEAR_ENOUGH = 150
"""In words: how far a cut may move in order to fall between paragraphs, or else sentences."""


@dataclass(frozen=True)
class Reviewed:
    story: Story
    ranges: Mapping[Entity, list[Span]]
    """Where each entity was reviewed."""
    decisions: list[Mention]
    """In reading order: the cast's mentions, those of someone else, and rejected spans."""
    ruled_out: Mapping[Span, frozenset[str]]
    speeches: list[Voice]

    @classmethod
    def of(cls, work: Work) -> Reviewed:
        gold, story = work.annotation, work.annotation.story
        ranges = {
            replace(entity, pins=()): spans
            for entity in gold.entities
            if (spans := [s for span in merge(work.reviewed_for(entity.id)) for s in subtract(span, story.excluded)])
        }
        by_id: dict[str | None, list[Span]] = {entity.id: spans for entity, spans in ranges.items()}
        by_id[None] = merge(span for spans in ranges.values() for span in spans)
        decided = defaultdict(list)
        for mention in gold.mentions:
            if mention.status != Status.SUGGESTED:
                entity = None if mention.status == Status.REJECTED else mention.entity
                decided[entity].append(replace(cut_possessive(mention), entity=entity, confidence=None))
        decisions = [mention for id_, spans in by_id.items() for mention in inside(spans, decided[id_])]
        speeches = [
            voice
            for voice in gold.voices
            if voice.role == Role.SPEAKER and voice.status in (Status.CHECKED, Status.ADJUDICATED) and voice.entity
            if any(map(voice.span.overlaps, by_id.get(voice.entity, ())))
        ]
        return cls(story, ranges, sorted(decisions, key=lambda mention: mention.span), work.ruled_out, speeches)

    @property
    def mentions(self) -> list[Mention]:
        return [mention for mention in self.decisions if mention.entity is not None]

    @property
    def passages(self) -> list[Span]:
        """Those reviewed for anyone."""
        return merge(span for spans in self.ranges.values() for span in spans)

    @property
    def text(self) -> str:
        """The reviewed passages alone."""
        return "\n\n".join(self.story.text[start:end] for start, end in self.passages)

    def within(self, part: Span) -> list[Mention]:
        rows = slice(*(bisect_left(self.decisions, edge, key=lambda mention: mention.start) for edge in part))
        return [mention for mention in self.decisions[rows] if mention.end <= part.end]

    def cut(self, part: Span, title: str) -> Reviewed:
        """That part as a story of its own."""

        def moved(spans: Iterable[Span]) -> list[Span]:
            return [Span(start - part.start, end - part.start) for start, end in clipped(merge(spans), part)]

        decisions = self.within(part)
        return Reviewed(
            Story(self.story.text[part.start : part.end], title, tuple(moved(self.story.excluded))),
            {entity: moved(spans) for entity, spans in self.ranges.items()},
            [replace(m, start=m.start - part.start, end=m.end - part.start) for m in decisions],
            {moved([m.span])[0]: self.ruled_out[m.span] for m in decisions if m.span in self.ruled_out},
            [replace(voice, span=span) for voice in self.speeches for span in moved([voice.span])],
        )


def gold_examples(golds: Iterable[Reviewed]) -> list[Example]:
    """They hold reviewed text alone. A passage with no decision in it has nothing to teach."""
    parts = [gold.cut(part, "") for gold in golds for part in _lessons(gold) if gold.within(part)]
    return [_example(f"passage {number}", part) for number, part in enumerate(parts, 1)]


def _lessons(gold: Reviewed) -> Iterator[Span]:
    for start, end in gold.passages:
        words = split_words(gold.story.text[start:end])
        count, edges = math.ceil(len(words) / _PASSAGE_WORDS), [start]
        breaks = words.paragraph_starts, sentence_starts(words)
        for ideal in (number * len(words) // count for number in range(1, count)):
            nearest = (min(places, key=lambda place: abs(place - ideal)) for places in breaks)
            edges.append(start + words.starts[next((at for at in nearest if abs(at - ideal) <= _NEAR_ENOUGH), ideal)])
        if count:
            yield from (Span(*pair) for pair in pairwise([*edges, end]))


def _example(name: str, gold: Reviewed) -> Example:
    ranges = {entity.id: spans for entity, spans in gold.ranges.items() if spans}
    numbers: dict[str | None, int] = {id_: number for number, id_ in enumerate(ranges)}
    outside = [mention for mention in gold.decisions if mention.entity is None]
    return Example(
        name,
        gold.story.text,
        Marking.SOME,
        [[mention.span for mention in gold.decisions if mention.entity == id_] for id_ in ranges],
        speakers={voice.span: numbers[voice.entity] for voice in gold.speeches if voice.entity in numbers},
        complete=dict(enumerate(ranges.values())),
        strangers={
            mention.span: [numbers[id_] for id_ in ranges if id_ in gold.ruled_out.get(mention.span, ())]
            for mention in outside
            if mention.status != Status.REJECTED
        },
        # A `he` or `she` is always someone, so rejecting one only says that it is none of the cast.
        rejected=tuple(
            mention.span
            for mention in outside
            if mention.status == Status.REJECTED and pronoun_of(mention.text) not in (Pronoun.HE, Pronoun.SHE)
        ),
    )
