"""What a desk shows: a model's suggestions with an annotator's decisions laid over them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from meicore.store import Decision, Member, Run
from meicore.story import Annotation, Entity, Mention, Span, Status, Story, Voice
from meicore.text import ranges

MAX_MENTION_CHARACTERS = 1_000


class Layers(NamedTuple):
    """All that a page's mentions depend on, so a page whose layers are unchanged need not be worked out again."""

    suggestions: Sequence[Mention]
    decisions: Mapping[Span, Decision]
    """Those on the page and within a mention's length of it."""
    reviewed: Mapping[str, Sequence[Span]]
    """For each entity in the cast."""


class Page:
    def __init__(self, text: str, span: Span, layers: Layers) -> None:
        self.span = span
        self.layers = layers
        suggested = {mention.span: mention for mention in layers.suggestions if _shows(mention, layers)}
        decided = [
            as_mention(text, at, decision)
            for at, decision in layers.decisions.items()
            if span.start <= at.start < span.end and at not in suggested
        ]
        self.mentions = sorted([*suggested.values(), *decided], key=lambda mention: (mention.start, -mention.end))
        """In reading order, rejected spans too."""
        self.counts = Counter(mention.entity for mention in self.mentions if mention.status != Status.REJECTED)
        self.unchecked = len(suggested)
        self.is_reviewed = bool(layers.reviewed) and all(ranges.covers(r, span) for r in layers.reviewed.values())


@dataclass(frozen=True)
class Sheet:
    """A desk at one moment."""

    story: Story
    members: tuple[Member, ...]
    run: Run | None
    pages: tuple[Page, ...]
    reviewed: tuple[Span, ...]
    """The passages that are complete for the whole of the present cast."""
    undo_label: str | None
    redo_label: str | None
    decided_voices: tuple[Voice, ...]

    @property
    def cast(self) -> tuple[Entity, ...]:
        return tuple(member.entity for member in self.members)

    @property
    def run_id(self) -> int | None:
        return self.run.id if self.run else None

    @cached_property
    def counts(self) -> Counter[str | None]:
        return sum((page.counts for page in self.pages), Counter())

    @property
    def needs_run(self) -> bool:
        """Whether the model has yet to look for the present cast."""
        return self.run is None or set(self.run.entities) != set(self.cast)

    @property
    def unmatched(self) -> list[Entity]:
        """The entities that the model has looked for, and that still have no mention."""
        sought = {entity.id for entity in self.run.entities} if self.run else set()
        return [entity for entity in self.cast if entity.id in sought and not self.counts[entity.id]]

    def mentions(self) -> Iterator[Mention]:
        return (mention for page in self.pages for mention in page.mentions)

    def annotation(self) -> Annotation:
        model, version = (self.run.model, self.run.model_version) if self.run else (None, None)
        return Annotation(
            self.story, self.cast, tuple(self.mentions()), self.reviewed, model, version, self.decided_voices
        )

    def gold(self) -> Annotation:
        """The reviewed passages alone."""
        mentions = tuple(
            mention
            for mention in self.mentions()
            if mention.status not in (Status.SUGGESTED, Status.REJECTED) and ranges.covers(self.reviewed, mention.span)
        )
        voices = tuple(voice for voice in self.decided_voices if any(map(voice.span.overlaps, self.reviewed)))
        return Annotation(self.story, self.cast, mentions, self.reviewed, voices=voices)


def as_mention(text: str, span: Span, decision: Decision) -> Mention:
    return Mention(*span, text[span.start : span.end], decision.entity, status=decision.status)


def near(spans: Sequence[Span], span: Span) -> Sequence[Span]:
    """Of spans in order, those that start close enough to overlap `span`."""
    first = bisect_left(spans, (span.start - MAX_MENTION_CHARACTERS,))
    return spans[first : bisect_left(spans, (span.end + MAX_MENTION_CHARACTERS,), first)]


def is_open(decision: Decision, entity: str) -> bool:
    """Whether a span that was nobody in the cast may yet be this entity, which has joined since."""
    return decision.entity is None and decision.status != Status.REJECTED and entity not in decision.ruled_out


def _shows(suggestion: Mention, layers: Layers) -> bool:
    span, entity = suggestion.span, suggestion.entity
    if entity is None or entity not in layers.reviewed or ranges.covers(layers.reviewed[entity], span):
        return False
    if span in layers.decisions and not is_open(layers.decisions[span], entity):
        return False
    return not any(
        at.start < span.end and span.start < at.end and decision.status != Status.REJECTED and at.crosses(span)
        for at, decision in layers.decisions.items()
    )
