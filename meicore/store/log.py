"""One annotator's append-only log of decisions, cast edits and reviews on one text, and the state that it adds up to.

A change sets or withdraws one fact, and the newest change to a fact holds. An action groups changes. Undo and redo
are actions too: they append the changes that reverse an earlier action. Re-linking is an action but no step of its
own, so it is undone with the edit that it followed.
"""

from collections.abc import Callable, Mapping
from itertools import groupby
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, exists, insert, select

from meicore.store import tables
from meicore.store.database import Database
from meicore.store.facts import Changes, Decision, Guess, Linked, Member, Review, Slot, from_rows, to_rows
from meicore.store.records import Json
from meicore.story import Role, Span, Voice

Key = TypeVar("Key")
Value = TypeVar("Value")


class Stamp(NamedTuple):
    """Names an edit, so that one sent twice is applied once. A client numbers its edits upwards."""

    client: str
    number: int


class _Step(NamedTuple):
    """The way to a neighbouring state, and that state's basis."""

    label: str
    reversal: Changes
    basis: int


class Log:
    """The state is as of the last `refresh`, and only ever reflects committed actions. Hold `lock` to read it."""

    def __init__(self, database: Database, desk_id: int) -> None:
        self._database = database
        self._desk_id = desk_id
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._news = Changes()
        self.lock = RLock()
        self.last_action = 0
        self.basis = 0
        """Names all that a linker is given: it is the last edit that stands and changed any of that."""
        self.decisions: dict[Span, Decision] = {}
        self.cast: dict[str, Member] = {}
        self.departed: dict[str, str] = {}
        """The id of each entity that has ever left the cast, by the name that it had then."""
        self.reviews: dict[Review, bool] = {}
        self.voices: dict[tuple[Span, Role], Voice] = {}
        self.guesses: dict[Slot, Guess] = {}
        self.linked: dict[int, Linked] = {}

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
                self.last_action = action
                self._replay(kind, label, from_rows(group))

    def stands(self, basis: int) -> bool:
        """Whether this is the present basis, or one that undo would lead back to."""
        return basis == self.basis or any(step.basis == basis for step in reversed(self._done))

    def take_news(self) -> Changes:
        """The facts that have changed since this was last called."""
        news, self._news = self._news, Changes()
        return news

    def append(self, label: str, plan: Callable[[], Changes], stamp: Stamp | None = None) -> None:
        """Store the changes that `plan` makes, as one step. Nobody else can write while it looks at the state."""
        self._append("edit", lambda: (label, plan()), stamp)

    def amend(self, plan: Callable[[], Changes]) -> None:
        """Store changes that follow from the last step, and are undone with it."""
        self._append("relink", lambda: ("", plan()), None)

    def undo(self, stamp: Stamp | None = None) -> None:
        self._append("undo", lambda: self._done[-1][:2] if self._done else ("", Changes()), stamp)

    def redo(self, stamp: Stamp | None = None) -> None:
        self._append("redo", lambda: self._undone[-1][:2] if self._undone else ("", Changes()), stamp)

    def _append(self, kind: str, plan: Callable[[], tuple[str, Changes]], stamp: Stamp | None) -> None:
        with self._database.writing() as connection, self.lock:
            if stamp and _is_stored(connection, stamp):
                return
            self.refresh()
            label, changes = plan()
            rows = list(to_rows(Changes(*map(_differing, self._facts(), changes.parts()))))
            # An edit that changes nothing still leaves its stamp, or a repeat of it might change something.
            if rows or stamp:
                action = {"desk_id": self._desk_id, "kind": kind, "label": label, **(stamp._asdict() if stamp else {})}
                _insert(connection, action, rows)

    def _facts(self) -> tuple[dict[Any, Any], ...]:
        return self.decisions, self.cast, self.reviews, self.voices, self.guesses, self.linked

    def _replay(self, kind: str, label: str, changes: Changes) -> None:
        step = _Step(label, Changes(*map(_swap, self._facts(), changes.parts())), self.basis)
        self.departed |= {m.entity.name: id_ for id_, m in step.reversal.cast.items() if m and id_ not in self.cast}
        for news, part in zip(self._news.parts(), changes.parts(), strict=True):
            news.update(part)
        if kind == "relink":
            for neighbour in (*self._done[-1:], *self._undone[-1:]):
                _extend(neighbour.reversal, step.reversal)
        elif kind == "edit":
            self._undone.clear()
            self._done.append(step)
            self.basis = self.last_action if _concerns_linker(changes, step.reversal) else self.basis
        else:
            source, target = (self._done, self._undone) if kind == "undo" else (self._undone, self._done)
            self.basis = source.pop().basis
            target.append(step)


def _differing(facts: Mapping[Key, Value], changes: Mapping[Key, Value | None]) -> dict[Key, Value | None]:
    return {key: value for key, value in changes.items() if facts.get(key) != value}


def _swap(facts: dict[Key, Value], changes: Mapping[Key, Value | None]) -> dict[Key, Value | None]:
    """Apply the changes, and return those that would reverse them."""
    before = {key: facts.pop(key, None) for key in changes}
    facts.update({key: value for key, value in changes.items() if value is not None})
    return before


def _extend(reversal: Changes, further: Changes) -> None:
    for part, more in zip(reversal.parts(), further.parts(), strict=True):
        part.update({key: value for key, value in more.items() if key not in part})


def _concerns_linker(changes: Changes, before: Changes) -> bool:
    new, old = ([member and member.entity for member in side.cast.values()] for side in (changes, before))
    return bool(changes.decisions or changes.voices) or new != old


def _is_stored(connection: Connection, stamp: Stamp) -> bool:
    actions = tables.actions
    return bool(
        connection.scalar(select(exists().where(actions.c.client == stamp.client, actions.c.number >= stamp.number)))
    )


def _insert(connection: Connection, action: Json, rows: list[Json]) -> None:
    action_id = connection.scalar(insert(tables.actions).values(action).returning(tables.actions.c.id))
    if rows:
        connection.execute(insert(tables.changes).values(action_id=action_id), rows)
