"""Re-link each desk after its edits, on one thread: the page in view, its chapter, the whole story, the review queue.

A stretch linked alone differs a little from the same one linked with the book. So only what an edit changes between
two linkings of the stretch is shown at first, and the pass over the whole story has the last word.
"""

import logging
from collections.abc import Callable
from functools import partial
from math import inf
from threading import Condition, Thread
from time import monotonic
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.model import Doubt, Model, Progress, Reading, no_progress
from meicore.readings import is_finished
from meicore.store import Run
from meicore.story import Span, Story
from meicore.tagger import make_cast
from meicore.workspace.desk import Desk
from meicore.workspace.guesses import Guesses, difference, guesses_of, shown_in
from meicore.workspace.sheet import Sheet
from meicore.workspace.watching import Stage, Watch

_KEPT_DESKS, _KEPT_LINKINGS = 4, 24
_RETRY_SECONDS, _REST_SECONDS, _LONGEST_WAIT_SECONDS = 1.0, 0.5, 5.0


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


def _is_busy(watch: Watch) -> bool:
    return watch.due_at() is not None or monotonic() < watch.edited_at + _REST_SECONDS


class Relinker:
    def __init__(self, engine: Callable[[Story, Run], Engine | None]) -> None:
        self._engine = engine
        self._watches: dict[int, Watch] = {}
        self._changed = Condition()
        self._is_closed = False
        self._thread = Thread(target=self._serve, name="mei-relinker", daemon=True)
        self._thread.start()

    def attend(self, desk: Desk, page: int, *, wants_queue: bool = False) -> tuple[Sheet, Outlook]:
        """Say what is in view, and get the desk with what is yet to come. Call it after every edit."""
        with self._changed:
            sheet = desk.sheet()
            watch = self._watches.pop(desk.record.id, None)
            if watch is None or watch.sheet.run_id != sheet.run_id or watch.desk.record != desk.record:
                watch = Watch(desk, sheet)
            if watch.sheet.basis != sheet.basis or wants_queue > watch.wants_queue:
                watch.edited_at, watch.is_unavailable = monotonic(), False
            watch.retry_at = min(watch.retry_at, monotonic() + _RETRY_SECONDS)
            watch.desk, watch.sheet, watch.wants_queue = desk, sheet, wants_queue
            watch.look_at(page)
            self._watches = dict([*self._watches.items(), (desk.record.id, watch)][-_KEPT_DESKS:])
            self._changed.notify_all()
            return sheet, Outlook(watch.stage(), watch.doubts, watch.problem)

    def give_way(self) -> None:
        """For other threads: wait while the desks are being edited or re-linked, but never so long as to starve."""
        deadline = monotonic() + _LONGEST_WAIT_SECONDS
        with self._changed:
            while not self._is_closed and monotonic() < deadline and any(map(_is_busy, self._watches.values())):
                self._changed.wait(_REST_SECONDS / 10)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._thread.join()

    def _serve(self) -> None:
        while watch := self._await_work():
            self._work(watch)

    def _await_work(self) -> Watch | None:
        with self._changed:
            while not self._is_closed:
                due = [(at, watch) for watch in reversed(self._watches.values()) if (at := watch.due_at()) is not None]
                at, watch = min(due, key=lambda pair: pair[0], default=(None, None))
                if at is not None and at <= monotonic():
                    return watch
                self._changed.wait(None if at is None else at - monotonic())
            return None

    def _work(self, watch: Watch) -> None:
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

    def _advance(self, watch: Watch) -> None:
        with self._changed:
            sheet, stage, in_view = watch.sheet, watch.stage(), watch.in_view
        if not (sheet.run and (engine := self._engine(sheet.story, sheet.run))):
            watch.is_unavailable = True
        elif stage in in_view:
            progress = no_progress if stage == "page" else partial(self._interject, watch, sheet, ("page",))
            self._link_stretch(watch, sheet, sheet.run, engine, in_view[stage], progress)
        elif not is_finished(engine.reading):
            watch.is_unavailable = True
        elif stage == "queue":
            self._rank(watch, sheet, engine)
        elif stage in ("page", "story"):
            self._link_story(watch, sheet, sheet.run, engine)
        with self._changed:
            latest = watch.desk.sheet()
            watch.is_unavailable |= latest.run_id != sheet.run_id
            watch.sheet = latest if latest.run_id == sheet.run_id else sheet

    def _link_stretch(
        self, watch: Watch, sheet: Sheet, run: Run, engine: Engine, span: Span, progress: Progress
    ) -> None:
        fresh: Guesses = {}
        if span.start < engine.reading.read_to:
            within = Span(span.start, min(span.end, engine.reading.read_to))
            result = engine.model.link(engine.reading, make_cast(sheet.cast), *sheet.fixed_points(), within, progress)
            fresh = guesses_of(result, run.id)
        if not sheet.is_linked:
            bases = [basis for at, basis in watch.linkings if at == span and watch.desk.stands(basis)]
            earlier = watch.linkings[span, max(bases)] if bases else shown_in(sheet, span, run.id)
            if not watch.desk.relink(sheet, difference(earlier, fresh)):
                return
        watch.linkings = dict([*watch.linkings.items(), ((span, sheet.basis), fresh)][-_KEPT_LINKINGS:])

    def _link_story(self, watch: Watch, sheet: Sheet, run: Run, engine: Engine) -> None:
        yielding = self._yielding(watch, sheet)
        result = engine.model.link(engine.reading, make_cast(sheet.cast), *sheet.fixed_points(), progress=yielding)
        shown = shown_in(watch.desk.sheet(), Span(0, len(sheet.story.text)), run.id)
        watch.desk.relink(sheet, difference(shown, guesses_of(result, run.id)), is_complete=True)

    def _rank(self, watch: Watch, sheet: Sheet, engine: Engine) -> None:
        # The first queue is worth having even if edits overtake it.
        yielding = self._yielding(watch, sheet if watch.doubts is not None else None)
        doubts = engine.model.doubts(engine.reading, make_cast(sheet.cast), *sheet.fixed_points(), progress=yielding)
        watch.doubts, watch.doubts_basis = doubts, sheet.basis

    def _yielding(self, watch: Watch, sheet: Sheet | None) -> Progress:
        return partial(self._interject, watch, sheet, ("page", "chapter"))

    def _interject(self, watch: Watch, sheet: Sheet | None, urgent: tuple[Stage, ...], *_: object) -> None:
        """Between the passages of a long pass: drop it if it is out of date, and see to what is in view."""
        with self._changed:
            watches = list(self._watches.values())
        if self._is_closed or watch not in watches or (sheet and watch.sheet.basis != sheet.basis):
            raise _Overtaken
        for other in watches:
            is_this_pass = other is watch and not watch.in_view
            if not is_this_pass and other.stage() in urgent and other.retry_at <= monotonic():
                self._work(other)
