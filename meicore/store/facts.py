"""The facts that a desk's log holds, and their rows in the `changes` table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from meicore.store.records import Json, entity_from_json, entity_to_json
from meicore.story import Entity, Role, Span, Status, Voice


class Decision(NamedTuple):
    """A span is that entity, nobody in the cast (`entity` is None), or no mention (`status` is REJECTED)."""

    entity: str | None
    status: Status = Status.CHECKED
    ruled_out: frozenset[str] = frozenset()
    """For nobody in the cast: the cast as it then stood."""


class Member(NamedTuple):
    """An entity in the cast. Its `number`, from 1, fixes its place and key, and its colour unless one is chosen."""

    entity: Entity
    number: int
    colour: int | None = None


class Review(NamedTuple):
    """A passage is complete for this entity."""

    entity: str
    span: Span


class Slot(NamedTuple):
    """What a run makes a suggestion about: a mention, or with a `role` a voice."""

    run: int
    span: Span
    role: Role | None = None


class Guess(NamedTuple):
    """A suggestion made by re-linking, in place of the run's own. A mention with no entity has been dropped."""

    entity: str | None
    confidence: float | None = None
    changed_at: int | None = None
    """The basis at which the entity last changed."""
    was: str | None = None


class Linked(NamedTuple):
    """A run's suggestions are up to date throughout for this basis, which had this cast."""

    basis: int
    entities: frozenset[str]


@dataclass(slots=True)
class Changes:
    """New values of facts. None withdraws a fact."""

    decisions: dict[Span, Decision | None] = field(default_factory=dict)
    cast: dict[str, Member | None] = field(default_factory=dict)
    reviews: dict[Review, bool | None] = field(default_factory=dict)
    voices: dict[tuple[Span, Role], Voice | None] = field(default_factory=dict)
    guesses: dict[Slot, Guess | None] = field(default_factory=dict)
    linked: dict[int, Linked | None] = field(default_factory=dict)

    def parts(self) -> tuple[dict[Any, Any], ...]:
        return self.decisions, self.cast, self.reviews, self.voices, self.guesses, self.linked


def to_rows(changes: Changes) -> Iterator[Json]:
    for span, decision in changes.decisions.items():
        value = decision and {"status": decision.status, "ruled_out": sorted(decision.ruled_out)}
        yield _row("decision", span, decision.entity if decision else None, value)
    for entity, member in changes.cast.items():
        seat = member and {**entity_to_json(member.entity), "number": member.number, "colour": member.colour}
        yield _row("entity", None, entity, seat)
    for review, holds in changes.reviews.items():
        yield _row("review", review.span, review.entity, holds)
    for (span, role), voice in changes.voices.items():
        yield _row(role, span, voice.entity if voice else None, voice.status if voice else None)
    for slot, guess in changes.guesses.items():
        yield _row(
            f"guess {slot.run} {slot.role or ''}", slot.span, guess.entity if guess else None, guess and guess[1:]
        )
    for run, linked in changes.linked.items():
        yield _row(f"linked {run}", None, None, linked and [linked.basis, sorted(linked.entities)])


def from_rows(rows: Iterable[Any]) -> Changes:
    changes = Changes()
    for row in rows:
        span, value = Span(row.span_start, row.span_end), row.value
        match row.subject.split():
            case ["decision"]:
                decision = value and Decision(row.entity, Status(value["status"]), frozenset(value["ruled_out"]))
                changes.decisions[span] = decision
            case ["entity"]:
                changes.cast[row.entity] = value and Member(entity_from_json(value), value["number"], value["colour"])
            case ["review"]:
                changes.reviews[Review(row.entity, span)] = value
            case ["guess", run, *role]:
                changes.guesses[Slot(int(run), span, *map(Role, role))] = value and Guess(row.entity, *value)
            case ["linked", run]:
                changes.linked[int(run)] = value and Linked(value[0], frozenset(value[1]))
            case [role]:
                changes.voices[span, Role(role)] = value and Voice(span, Role(role), row.entity, Status(value))
    return changes


def _row(subject: str, span: Span | None, entity: str | None, value: object) -> Json:
    start, end = span or (None, None)
    return {"subject": subject.strip(), "span_start": start, "span_end": end, "entity": entity, "value": value}
