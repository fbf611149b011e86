"""Re-link each desk after its edits, on one thread: the page in view, then the whole story, then the review queue.

A page linked alone differs a little from the same page linked with the book. So only what an edit changes between
two linkings of the page is shown at first, and the pass over the whole story has the last word.
"""

import logging
from collections.abc import Callable
from functools import partial
from math import inf
from threading import Condition, Thread
from time import monotonic
from typing import Literal, NamedTuple

from meicore.errors import MeiError
from meicore.model import Doubt, Model, Progress, Reading
from meicore.store import Run
from meicore.story import Story
from meicore.tagger import make_cast
from meicore.workspace.desk import Desk
from meicore.workspace.guesses import Guesses, difference, guesses_of, shown_on
from meicore.workspace.sheet import Sheet

PAUSE_SECONDS = 1.0
"""How long the keys must rest before a pass over a story of several pages begins."""
_KEPT_DESKS, _KEPT_LINKINGS = 4, 24

Stage = Literal["page", "story", "queue", "done", "unavailable"]


class Engine(NamedTuple):
    model: Model
    reading: Reading


class Outlook(NamedTuple):
    """What is still to come for a desk. It is `unavailable` without a cheap model and its reading."""

    stage: Stage
    doubts: list[Doubt] | None = None
    """The latest review queue, which may be a few edits old."""
    problem: str | None = None


class _Overtaken(BaseException):
    """Unwinds a long pass whose result nobody wants any more."""


class _Watch:
    """One desk, what its tab is looking at, and what has been worked out for it."""

    def __init__(self, desk: Desk, sheet: Sheet) -> None:
        self.desk, self.sheet = desk, sheet
        self.page, self.wants_queue = 0, False
        self.edited_at = 0.0
        self.linkings: dict[tuple[int, int], Guesses] = {}
        """By page and basis."""
        self.doubts: list[Doubt] | None = None
        self.doubts_basis: int | None = None
        self.is_unavailable = False
        self.problem: str | None = None
        self.retry_at = 0.0
        """Work that has failed is tried again only if somebody is still looking."""

    def stage(self) -> Stage:
        sheet = self.sheet
        if self.is_unavailable or not (sheet.run and sheet.cast):
            return "unavailable"
        if len(sheet.pages) > 1 and (self.page, sheet.basis) not in self.linkings:
            return "page"
        if self.wants_queue and self.doubts is None:
            return "queue"
        if not sheet.is_linked:
            return "story" if len(sheet.pages) > 1 else "page"
        return "queue" if self.wants_queue and self.doubts_basis != sheet.basis else "done"

    def due_at(self) -> float | None:
        stage = self.stage()
        if stage in ("done", "unavailable") or self.retry_at == inf:
            return None
        is_long = stage != "page" and len(self.sheet.pages) > 1
        return max(self.retry_at, self.edited_at + PAUSE_SECONDS if is_long else 0)


class Relinker:
    def __init__(self, engine: Callable[[Story, Run], Engine | None]) -> None:
        self._engine = engine
        self._watches: dict[int, _Watch] = {}
        self._changed = Condition()
        self._is_closed = False
        self._thread = Thread(target=self._serve, name="mei-relinker", daemon=True)
        self._thread.start()

    def attend(self, desk: Desk, page: int, *, wants_queue: bool = False) -> tuple[Sheet, Outlook]:
        """Say what is in view, and get the desk with what is yet to come. Call it after every edit."""
        with self._changed:
            sheet = desk.sheet()
            watch = self._watches.pop(desk.record.id, None)
            if watch is None or watch.sheet.run_id != sheet.run_id:
                watch = _Watch(desk, sheet)
            if watch.sheet.basis != sheet.basis or wants_queue > watch.wants_queue:
                watch.edited_at, watch.is_unavailable = monotonic(), False
            watch.retry_at = min(watch.retry_at, monotonic() + PAUSE_SECONDS)
            watch.desk, watch.sheet, watch.page, watch.wants_queue = desk, sheet, page, wants_queue
            self._watches = dict([*self._watches.items(), (desk.record.id, watch)][-_KEPT_DESKS:])
            self._changed.notify()
            return sheet, Outlook(watch.stage(), watch.doubts, watch.problem)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        while watch := self._await_work():
            self._work(watch)

    def _await_work(self) -> _Watch | None:
        with self._changed:
            while not self._is_closed:
                due = [(at, watch) for watch in reversed(self._watches.values()) if (at := watch.due_at()) is not None]
                at, watch = min(due, key=lambda pair: pair[0], default=(None, None))
                if at is not None and at <= monotonic():
                    return watch
                self._changed.wait(None if at is None else at - monotonic())
            return None

    def _work(self, watch: _Watch) -> None:
        try:
            self._advance(watch)
            watch.problem = None
        except _Overtaken:
            pass
        except MeiError as error:
            watch.problem, watch.retry_at = str(error), inf
        except Exception as error:
            logging.getLogger(__name__).exception("Re-linking failed")
            watch.problem = f"The model failed ({type(error).__name__}). The terminal has the details."
            watch.is_unavailable = True

    def _advance(self, watch: _Watch) -> None:
        with self._changed:
            sheet, stage, page = watch.sheet, watch.stage(), watch.page
        if not (sheet.run and (engine := self._engine(sheet.story, sheet.run))):
            watch.is_unavailable = True
        elif stage == "queue":
            self._rank(watch, sheet, engine)
        elif stage == "page" and len(sheet.pages) > 1:
            self._link_page(watch, sheet, sheet.run, engine, page)
        elif stage in ("page", "story"):
            self._link_story(watch, sheet, sheet.run, engine)
        with self._changed:
            latest = watch.desk.sheet()
            watch.is_unavailable |= latest.run_id != sheet.run_id
            watch.sheet = latest if latest.run_id == sheet.run_id else sheet

    def _link_page(self, watch: _Watch, sheet: Sheet, run: Run, engine: Engine, number: int) -> None:
        page = sheet.pages[number]
        result = engine.model.link(engine.reading, make_cast(sheet.cast), *sheet.fixed_points(), within=page.span)
        fresh = guesses_of(result, run.id)
        if not sheet.is_linked:
            bases = (basis for at, basis in watch.linkings if at == number and watch.desk.stands(basis))
            earlier = watch.linkings.get((number, max(bases, default=-1)), shown_on(page, run.id))
            if not watch.desk.relink(sheet, difference(earlier, fresh)):
                return
        watch.linkings = dict([*watch.linkings.items(), ((number, sheet.basis), fresh)][-_KEPT_LINKINGS:])

    def _link_story(self, watch: _Watch, sheet: Sheet, run: Run, engine: Engine) -> None:
        yielding = self._yielding(watch, sheet)
        result = engine.model.link(engine.reading, make_cast(sheet.cast), *sheet.fixed_points(), progress=yielding)
        shown = {slot: guess for page in watch.desk.sheet().pages for slot, guess in shown_on(page, run.id).items()}
        watch.desk.relink(sheet, difference(shown, guesses_of(result, run.id)), is_complete=True)

    def _rank(self, watch: _Watch, sheet: Sheet, engine: Engine) -> None:
        # The first queue is worth having even if edits overtake it.
        yielding = self._yielding(watch, sheet if watch.doubts is not None else None)
        doubts = engine.model.doubts(engine.reading, make_cast(sheet.cast), *sheet.fixed_points(), progress=yielding)
        watch.doubts, watch.doubts_basis = doubts, sheet.basis

    def _yielding(self, watch: _Watch, sheet: Sheet | None) -> Progress:
        return partial(self._give_way, watch, sheet)

    def _give_way(self, watch: _Watch, sheet: Sheet | None, stage: str, done: int, total: int) -> None:
        """Between the passages of a long pass: drop it if it is out of date, and see to any page in view."""
        with self._changed:
            watches = list(self._watches.values())
        if self._is_closed or watch not in watches or (sheet and watch.sheet.basis != sheet.basis):
            raise _Overtaken
        for other in watches:
            is_this_pass = other is watch and len(watch.sheet.pages) == 1
            if not is_this_pass and other.stage() == "page" and other.retry_at <= monotonic():
                self._work(other)
