"""One annotator's append-only log of decisions, cast edits and reviews on one text, and the state that it adds up to.

A change sets or withdraws one fact, and the newest change to a fact holds. An action groups changes. Undo and redo
are actions too: they append the changes that reverse an earlier action.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, exists, insert, select

from meicore.store import tables
from meicore.store.database import Database
from meicore.store.records import Json, entity_from_json, entity_to_json
from meicore.story import Entity, Span, Status

Key = TypeVar("Key")
Value = TypeVar("Value")


class Stamp(NamedTuple):
    """Names an edit, so that one sent twice is applied once. A client numbers its edits upwards."""

    client: str
    number: int


class Decision(NamedTuple):
    """A span is that entity, nobody in the cast (`entity` is None), or no mention (`status` is REJECTED)."""

    entity: str | None
    status: Status = Status.CHECKED
    ruled_out: frozenset[str] = frozenset()
    """For nobody in the cast: the cast as it then stood."""


class Member(NamedTuple):
    """An entity in the cast. Its `number`, from 1, fixes its place, colour and key."""

    entity: Entity
    number: int


class Review(NamedTuple):
    """A passage is complete for this entity."""

    entity: str
    span: Span


@dataclass(slots=True)
class Changes:
    """New values of facts. None withdraws a fact."""

    decisions: dict[Span, Decision | None] = field(default_factory=dict)
    cast: dict[str, Member | None] = field(default_factory=dict)
    reviews: dict[Review, bool | None] = field(default_factory=dict)


class _Step(NamedTuple):
    label: str
    reversal: Changes


class Log:
    """The state is as of the last `refresh`, and only ever reflects committed actions. Hold `lock` to read it."""

    def __init__(self, database: Database, desk_id: int) -> None:
        self._database = database
        self._desk_id = desk_id
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self.lock = RLock()
        self.last_action = 0
        self.decisions: dict[Span, Decision] = {}
        self.cast: dict[str, Member] = {}
        self.reviews: dict[Review, bool] = {}

    @property
    def undo_label(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    def refresh(self) -> None:
        """Catch up with what any tab or process has appended."""
        actions, changes = tables.actions, tables.changes
        with self.lock, self._database.reading() as connection:
            rows = connection.execute(
                select(actions.c.kind, actions.c.label, changes)
                .join_from(actions, changes)
                .where(actions.c.desk_id == self._desk_id, actions.c.id > self.last_action)
                .order_by(actions.c.id, changes.c.id)
            ).all()
            for (action, kind, label), group in groupby(rows, lambda row: (row.action_id, row.kind, row.label)):
                self._replay(kind, label, _from_rows(group))
                self.last_action = action

    def append(self, label: str, plan: Callable[[], Changes], stamp: Stamp | None = None) -> None:
        """Store the changes that `plan` makes, as one step. Nobody else can write while it looks at the state."""
        self._append("edit", lambda: (label, plan()), stamp)

    def undo(self, stamp: Stamp | None = None) -> None:
        self._append("undo", lambda: self._done[-1] if self._done else ("", Changes()), stamp)

    def redo(self, stamp: Stamp | None = None) -> None:
        self._append("redo", lambda: self._undone[-1] if self._undone else ("", Changes()), stamp)

    def _append(self, kind: str, plan: Callable[[], tuple[str, Changes]], stamp: Stamp | None) -> None:
        with self._database.writing() as connection, self.lock:
            if stamp and _is_stored(connection, stamp):
                return
            self.refresh()
            label, changes = plan()
            rows = list(_to_rows(self._news(changes)))
            # An edit that changes nothing still leaves its stamp, or a repeat of it might change something.
            if rows or stamp:
                action = {"desk_id": self._desk_id, "kind": kind, "label": label, **(stamp._asdict() if stamp else {})}
                _insert(connection, action, rows)

    def _news(self, changes: Changes) -> Changes:
        return Changes(
            _differing(self.decisions, changes.decisions),
            _differing(self.cast, changes.cast),
            _differing(self.reviews, changes.reviews),
        )

    def _replay(self, kind: str, label: str, changes: Changes) -> None:
        reversal = Changes(
            _swap(self.decisions, changes.decisions),
            _swap(self.cast, changes.cast),
            _swap(self.reviews, changes.reviews),
        )
        if kind == "edit":
            self._undone.clear()
        else:
            (self._done if kind == "undo" else self._undone).pop()
        (self._undone if kind == "undo" else self._done).append(_Step(label, reversal))


def _differing(facts: Mapping[Key, Value], changes: Mapping[Key, Value | None]) -> dict[Key, Value | None]:
    return {key: value for key, value in changes.items() if facts.get(key) != value}


def _swap(facts: dict[Key, Value], changes: Mapping[Key, Value | None]) -> dict[Key, Value | None]:
    """Apply the changes, and return those that would reverse them."""
    before = {key: facts.pop(key, None) for key in changes}
    facts.update({key: value for key, value in changes.items() if value is not None})
    return before


def _is_stored(connection: Connection, stamp: Stamp) -> bool:
    actions = tables.actions
    return bool(
        connection.scalar(select(exists().where(actions.c.client == stamp.client, actions.c.number >= stamp.number)))
    )


def _insert(connection: Connection, action: Json, rows: list[Json]) -> None:
    action_id = connection.scalar(insert(tables.actions).values(action).returning(tables.actions.c.id))
    if rows:
        connection.execute(insert(tables.changes).values(action_id=action_id), rows)


def _to_rows(changes: Changes) -> Iterator[Json]:
    for span, decision in changes.decisions.items():
        value = decision and {"status": decision.status, "ruled_out": sorted(decision.ruled_out)}
        yield _row("decision", span, decision.entity if decision else None, value)
    for entity, member in changes.cast.items():
        yield _row("entity", None, entity, member and {**entity_to_json(member.entity), "number": member.number})
    for review, holds in changes.reviews.items():
        yield _row("review", review.span, review.entity, holds)


def _row(subject: str, span: Span | None, entity: str | None, value: object) -> Json:
    start, end = span or (None, None)
    return {"subject": subject, "span_start": start, "span_end": end, "entity": entity, "value": value}


def _from_rows(rows: Iterator[Any]) -> Changes:
    changes = Changes()
    for row in rows:
        span, value = Span(row.span_start, row.span_end), row.value
        if row.subject == "decision":
            decision = value and Decision(row.entity, Status(value["status"]), frozenset(value["ruled_out"]))
            changes.decisions[span] = decision
        elif row.subject == "entity":
            changes.cast[row.entity] = value and Member(entity_from_json(value), value["number"])
        else:
            changes.reviews[Review(row.entity, span)] = value
    return changes
