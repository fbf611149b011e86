"""Slow work, done one job at a time on a thread that outlives any click, reload or tab."""

import logging
from collections.abc import Callable, Hashable
from queue import SimpleQueue
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any, Generic, TypeVar

from meicore.errors import MeiError
from meicore.model import Progress

Result = TypeVar("Result")
_SECONDS_BEFORE_ESTIMATE = 3


class _Stopped(BaseException):
    """Unwinds a job at its next report of progress, past any handler of errors on the way."""


class Job(Generic[Result]):
    """A finished job has a `result`, or an `error`, or was stopped and has neither."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self._work = work
        self._finished = Event()
        self._stopped = False
        self._stage_began = (monotonic(), 0.0)
        self.stage = "Waiting for other work to finish"
        self.fraction = 0.0
        self.result: Result | None = None
        self.error: str | None = None

    @property
    def is_active(self) -> bool:
        return not self._finished.is_set()

    @property
    def seconds_left(self) -> float | None:
        """In this stage, once there is enough to judge by."""
        began, first = self._stage_began
        elapsed, gained = monotonic() - began, self.fraction - first
        return elapsed * (1 - self.fraction) / gained if gained > 0 and elapsed > _SECONDS_BEFORE_ESTIMATE else None

    def wait(self, seconds: float | None = None) -> Result | None:
        self._finished.wait(seconds)
        return self.result

    def stop(self) -> None:
        self._stopped = True
        self._finished.set()

    def run(self) -> None:
        try:
            self._report("Loading the model", 0, 1)
            self.result = self._work(self._report)
        except _Stopped:
            pass
        except MeiError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.error = f"The model failed ({type(error).__name__}). Your work is safe; the terminal has the details."
        finally:
            self._finished.set()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._stopped:
            raise _Stopped
        self.fraction = min(1.0, done / total) if total else 0.0
        if stage != self.stage:
            self.stage, self._stage_began = stage, (monotonic(), self.fraction)


class Jobs:
    """Keeps the latest job of each name for each text, so that any page can find its progress or result."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[Job[Any] | None] = SimpleQueue()
        self._jobs: dict[int, dict[Hashable, Job[Any]]] = {}
        self._lock = Lock()
        # A daemon, so that Ctrl+C need not wait for the end of a novel.
        Thread(target=self._serve, name="mei-jobs", daemon=True).start()

    def start(self, revision_id: int, name: Hashable, work: Callable[[Progress], Result]) -> Job[Result]:
        """A job of that name that is still under way is returned instead."""
        with self._lock:
            jobs = self._jobs.setdefault(revision_id, {})
            if name not in jobs or not jobs[name].is_active:
                jobs[name] = Job(work)
                self._queue.put(jobs[name])
            return jobs[name]

    def find(self, revision_id: int, name: Hashable) -> Job[Any] | None:
        return self._jobs.get(revision_id, {}).get(name)

    def stop(self, revision_id: int) -> None:
        with self._lock:
            for job in self._jobs.get(revision_id, {}).values():
                job.stop()

    def close(self) -> None:
        """End the thread once the jobs already started are done."""
        self._queue.put(None)

    def _serve(self) -> None:
        while job := self._queue.get():
            job.run()
