"""Progress on standard error: bars in a terminal, and an occasional line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress

from meicore.cli.output import messages, notice
from meicore.model import Progress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a `Progress` callback that shows each stage it is told of."""
    if not messages.is_interactive:
        yield _Lines()
        return
    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.TimeElapsedColumn())
    with rich.progress.Progress(*columns, console=messages, transient=True, redirect_stdout=False) as bars:
        yield _Bars(bars)


class _Bars:
    def __init__(self, bars: rich.progress.Progress) -> None:
        self._bars = bars
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._tasks:
            self._tasks[stage] = self._bars.add_task(stage, total=total, completed=done)
        self._bars.update(self._tasks[stage], completed=done, total=total)
        if done >= total:
            # A stage may come again, for the next document, and its clock should start afresh.
            self._bars.remove_task(self._tasks.pop(stage))


class _Lines:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._last_line = 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._seen or time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            notice(f"{stage}: {100 * done // max(total, 1)}%")
            self._seen.add(stage)
            self._last_line = time.monotonic()
