"""Slow work, done one job at a time on a thread that outlives any click, reload or tab."""

import logging
from collections.abc import Callable, Hashable
from enum import IntEnum
from threading import Condition, Event, Lock, Thread
from time import monotonic
from typing import Any, Generic, TypeVar

from meicore.errors import MeiError
from meicore.model import Progress

Result = TypeVar("Result")
MAX_WAITING, KEPT_RESULTS = 30, 50
_WAITING = "Waiting for other work to finish"
_SECONDS_BEFORE_ESTIMATE = 3
_SECONDS_TO_CLOSE = 5


class Rank(IntEnum):
    """The lowest runs first."""

    QUICK = 0
    LONG = 1
    SPARE = 2


class _Interrupted(BaseException):
    """Unwinds a job at its next report of progress, past any handler of errors on the way."""


class Job(Generic[Result]):
    """A finished job has a `result`, or an `error`, or was stopped and has neither."""

    def __init__(
        self,
        work: Callable[[Progress], Result],
        rank: Rank = Rank.QUICK,
        *,
        can_restart: bool = False,
        on_end: Callable[[], None] | None = None,
    ) -> None:
        """A job that `can_restart` loses little by it, and so steps aside for one of a lower rank."""
        self.rank, self.can_restart = rank, can_restart
        self.work: Callable[[Progress], Result] | None = work
        self._on_end = on_end
        self._ending = Lock()
        self._finished = Event()
        self._first_step: tuple[float, float] | None = None
        self.stage = _WAITING
        self.fraction = 0.0
        self.result: Result | None = None
        self.error: str | None = None

    @staticmethod
    def failed(error: str) -> "Job[None]":
        job = Job(lambda _: None)
        job.end(None, error)
        return job

    @property
    def is_active(self) -> bool:
        return not self._finished.is_set()

    @property
    def seconds_left(self) -> float | None:
        """In this stage, once there is enough to judge by."""
        began, first = self._first_step or (monotonic(), 0.0)
        elapsed, gained = monotonic() - began, self.fraction - first
        return elapsed * (1 - self.fraction) / gained if gained > 0 and elapsed > _SECONDS_BEFORE_ESTIMATE else None

    def wait(self, seconds: float | None = None) -> Result | None:
        self._finished.wait(seconds)
        return self.result

    def stop(self) -> None:
        self.end(None, None)

    def end(self, result: Result | None, error: str | None) -> None:
        """Only the first ending counts, so what a stopped job comes up with is dropped."""
        with self._ending:
            if self.is_active:
                self.result, self.error, self.work = result, error, None
                if self._on_end:
                    self._on_end()
                self._finished.set()

    def discount(self, seconds: float) -> None:
        """A pause says nothing of the time left."""
        if self._first_step:
            self._first_step = (self._first_step[0] + seconds, self._first_step[1])

    def note(self, stage: str, fraction: float) -> None:
        # Timed from the first step, which may be a leap over work that was kept from before.
        if stage != self.stage or not self.fraction or fraction < self.fraction:
            self._first_step = (monotonic(), fraction)
        self.stage, self.fraction = stage, fraction


class Jobs:
    """Keeps the latest job of each name for each text, so that any page can find its progress or result."""

    def __init__(self, give_way: Callable[[], None] = lambda: None) -> None:
        """`give_way` is called between a job's steps, and returns when the job may go on."""
        self._give_way = give_way
        self._jobs: dict[tuple[int, Hashable], Job[Any]] = {}
        self._changed = Condition()
        self._is_closed = False
        # A daemon, so that Ctrl+C need not wait for the end of a novel.
        self._thread = Thread(target=self._serve, name="mei-jobs", daemon=True)
        self._thread.start()

    def add(self, revision_id: int, name: Hashable, job: Job[Result]) -> Job[Result]:
        """A job of that name that is still under way is returned instead."""
        with self._changed:
            if (earlier := self.find(revision_id, name)) and earlier.is_active:
                return earlier
            if job.is_active:
                self.check_room()
            finished = [key for key, other in self._jobs.items() if not other.is_active]
            for key in [(revision_id, name), *finished[:-KEPT_RESULTS]]:
                self._jobs.pop(key, None)
            self._jobs[revision_id, name] = job
            self._changed.notify()
            return job

    def check_room(self) -> None:
        if len(self.active()) >= MAX_WAITING:
            raise MeiError(f"{MAX_WAITING} jobs are waiting already. Let some finish, or stop some in Settings.")

    def find(self, revision_id: int, name: Hashable) -> Job[Any] | None:
        with self._changed:
            return self._jobs.get((revision_id, name))

    def active(self) -> list[tuple[int, Job[Any]]]:
        """In the order in which they will run, each with its text's revision."""
        with self._changed:
            jobs = [(revision_id, job) for (revision_id, _), job in self._jobs.items() if job.is_active]
        return sorted(jobs, key=lambda pair: pair[1].rank)

    def drop(self, revision_id: int) -> None:
        """Stop the work on a text, and forget its results."""
        with self._changed:
            for key in [key for key in self._jobs if key[0] == revision_id]:
                self._jobs.pop(key).stop()

    def close(self) -> None:
        """Leave every job where it is, unfinished."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join(_SECONDS_TO_CLOSE)

    def _serve(self) -> None:
        while not self._is_closed:
            with self._changed:
                self._changed.wait_for(lambda: self._is_closed or self._first())
            if not self._is_closed and (job := self._first()):
                self._run(job)

    def _first(self) -> Job[Any] | None:
        return next((job for _, job in self.active()), None)

    def _run(self, job: Job[Any]) -> None:
        def report(stage: str, done: int, total: int) -> None:
            job.note(stage, min(1.0, done / total) if total else 0.0)
            paused_at = monotonic()
            self._give_way()
            job.discount(monotonic() - paused_at)
            if self._is_closed or not job.is_active or (job.can_restart and self._first() is not job):
                raise _Interrupted

        try:
            if work := job.work:
                job.note("Loading the model", 0)
                job.end(work(report), None)
        except _Interrupted:
            job.note(_WAITING, job.fraction)
        except MeiError as error:
            job.end(None, str(error))
        except MemoryError:
            job.end(None, "The memory ran out. Close other programs, or choose the fast size, and try again.")
        except BaseException as error:  # a panic in a Rust library is no Exception, and would end the queue
            logging.getLogger(__name__).exception("A job failed")
            kind = type(error).__name__
            job.end(None, f"The model failed ({kind}). Your work is safe; the terminal has the details.")
