"""Progress on standard error: bars in a terminal, and an occasional line in a log."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress

from meicore.cli.output import messages, notice
from meicore.formats.files import printable
from meicore.model import Progress

SECONDS_BETWEEN_LINES = 60


def log(message: str) -> None:
    """A notice that, outside a terminal, says when."""
    notice(message if messages.is_interactive else f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {message}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a `Progress` callback that shows each stage it is told of."""
    if not messages.is_interactive:
        yield _Lines()
        return
    _, *measures = rich.progress.Progress.get_default_columns()
    columns = rich.progress.TextColumn("{task.description}", markup=False), *measures, rich.progress.TimeElapsedColumn()
    with rich.progress.Progress(*columns, console=messages, transient=True, redirect_stdout=False) as bars:
        yield _Bars(bars)


class _Bars:
    def __init__(self, bars: rich.progress.Progress) -> None:
        self._bars = bars
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._tasks:
            self._tasks[stage] = self._bars.add_task(printable(stage), total=total, completed=done)
        self._bars.update(self._tasks[stage], completed=done, total=total)
        # Stages that began within this one are over, even if they failed.
        stages = list(self._tasks)
        for over in stages[stages.index(stage) + (done < total) :]:
            self._bars.remove_task(self._tasks.pop(over))


class _Lines:
    def __init__(self) -> None:
        self._last_line = -math.inf

    def __call__(self, stage: str, done: int, total: int) -> None:
        if done < total and time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES:
            log(f"{stage}, {100 * done // total}%")
            self._last_line = time.monotonic()
