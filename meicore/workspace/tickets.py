"""A small file for each unfinished job, from which it is taken up again after a restart or a crash."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Literal

from pydantic import BaseModel, Field

from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.store import DeskRecord

Task = Literal["cast", "tag"]
_log = logging.getLogger(__name__)


def job_name(task: Task, desk: DeskRecord) -> str:
    """A suggested cast serves every annotator of a text."""
    return f"{desk.revision_id}-{task}" + (f"-{desk.id}" if task == "tag" else "")


class Ticket(BaseModel):
    """It never holds the user's agreement to a cost, so a job that is taken up again has to ask again."""

    task: Task
    desk: DeskRecord
    model: str
    queued_at: float = Field(default_factory=time.time)
    crashes: int = 0

    @property
    def name(self) -> str:
        return job_name(self.task, self.desk)


class Tickets:
    """A job runs even if its ticket cannot be written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, Ticket] = {}
        self._lock = Lock()

    def left_over(self) -> list[Ticket]:
        """The oldest first."""
        tickets = []
        for path in self._folder.glob("*.json"):
            try:
                tickets.append(Ticket.model_validate_json(path.read_bytes()))
            except (OSError, ValueError) as error:
                _log.warning("The job in %s cannot be taken up again: %s", path, error)
                _remove(path)
        return sorted(tickets, key=lambda ticket: ticket.queued_at)

    def find(self, name: str) -> Ticket | None:
        return self._open.get(name)

    def open(self, ticket: Ticket) -> None:
        with self._lock:
            self._open[ticket.name] = ticket
        self._write(ticket, ticket.crashes)

    def close(self, ticket: Ticket) -> None:
        with self._lock:
            self._open.pop(ticket.name, None)
            _remove(self._path(ticket))

    def close_all(self, revision_id: int) -> None:
        for ticket in self.left_over():
            if ticket.desk.revision_id == revision_id:
                self.close(ticket)

    @contextmanager
    def running(self, ticket: Ticket) -> Iterator[None]:
        """A crash leaves no time to write. So it is counted beforehand, and taken back if there is none."""
        self._write(ticket, ticket.crashes + 1)
        try:
            yield
        finally:
            self._write(ticket, ticket.crashes)

    def _write(self, ticket: Ticket, crashes: int) -> None:
        try:
            with self._lock:
                if self._open.get(ticket.name) is ticket:
                    replace_file(self._path(ticket), ticket.model_copy(update={"crashes": crashes}).model_dump_json())
        except MeiError as error:
            _log.warning("This job will not outlast a restart. %s", error)

    def _path(self, ticket: Ticket) -> Path:
        return self._folder / f"{ticket.name}.json"


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        _log.warning("%s could not be removed: %s", path, error)
