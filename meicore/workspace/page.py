"""One page of a desk: a model's suggestions with an annotator's decisions laid over them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from meicore.store import Decision, Guess
from meicore.story import Mention, Span, Status, Voice
from meicore.text import ranges

MAX_MENTION_CHARACTERS = 1_000
DOUBTFUL_BELOW = 0.7


class Layers(NamedTuple):
    """All that a page depends on."""

    guesses: Mapping[Span, Guess]
    """The run's suggestions that start on the page, as re-linking has left them."""
    speeches: Sequence[Voice]
    decisions: Mapping[Span, Decision]
    """Those on the page and within a mention's length of it."""
    reviewed: Mapping[str, Sequence[Span]]
    """For each entity in the cast."""


class Edges:
    """Spans, held so that those which cross another are quick to find."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._edges = sorted((edge, span) for span in spans for edge in span)

    def crossing(self, span: Span) -> Iterator[Span]:
        inside = self._edges[bisect_left(self._edges, (span.start + 1,)) : bisect_left(self._edges, (span.end,))]
        return (other for _, other in inside if other.crosses(span))


class Page:
    """It never changes, so a page that no edit has touched is shared by one sheet and the next."""

    def __init__(self, text: str, span: Span, layers: Layers) -> None:
        self.span = span
        self.layers = layers
        self._text = text
        self._standing = Edges(at for at, decision in layers.decisions.items() if decision.status != Status.REJECTED)
        suggested = {
            at: Mention(*at, text[at.start : at.end], guess.entity, guess.confidence)
            for at, guess in layers.guesses.items()
            if self.shows(at, guess.entity)
        }
        decided = [self._mention(at, decision) for at, decision in self._own_decisions() if at not in suggested]
        self.mentions = sorted([*suggested.values(), *decided], key=lambda mention: (mention.start, -mention.end))
        """In reading order, rejected spans too."""
        self.counts = Counter(mention.entity for mention in self.mentions if mention.status != Status.REJECTED)
        self.unchecked = len(suggested)
        self.doubtful = sum(is_doubtful(mention.confidence) for mention in suggested.values())
        self.is_reviewed = bool(layers.reviewed) and all(ranges.covers(r, span) for r in layers.reviewed.values())
        self.changed_at = max((guess.changed_at or 0 for guess in layers.guesses.values()), default=0)

    def shows(self, span: Span, entity: str | None) -> bool:
        """Whether such a suggestion would be seen, and not hidden by a decision or a review."""
        reviewed, decision = self.layers.reviewed, self.layers.decisions.get(span)
        if entity is None or entity not in reviewed or ranges.covers(reviewed[entity], span):
            return False
        return (decision is None or is_open(decision, entity)) and not any(self._standing.crossing(span))

    def is_undecided(self, span: Span) -> bool:
        return any(self.shows(span, entity) for entity in self.layers.reviewed)

    @cached_property
    def changed(self) -> list[Span]:
        """What the latest re-linking of this page re-tagged or dropped, and nobody has checked since."""
        latest = (span for span, guess in self.layers.guesses.items() if guess.changed_at == self.changed_at)
        return [span for span in latest if self.is_undecided(span)]

    @cached_property
    def fixed_points(self) -> list[Mention]:
        """The decisions that bind the whole of the present cast."""
        return [
            self._mention(span, decision)
            for span, decision in sorted(self._own_decisions())
            if not any(is_open(decision, entity) for entity in self.layers.reviewed)
        ]

    def _own_decisions(self) -> Iterator[tuple[Span, Decision]]:
        return (item for item in self.layers.decisions.items() if self.span.start <= item[0].start < self.span.end)

    def _mention(self, span: Span, decision: Decision) -> Mention:
        return Mention(*span, self._text[span.start : span.end], decision.entity, status=decision.status)


def is_doubtful(confidence: float | None) -> bool:
    return confidence is not None and confidence < DOUBTFUL_BELOW


def is_open(decision: Decision, entity: str) -> bool:
    """Whether a span that was nobody in the cast may yet be this entity, which has joined since."""
    return decision.entity is None and decision.status != Status.REJECTED and entity not in decision.ruled_out
