"""Apply the numbered edits that a browser sends, and say which of them it may now forget."""

from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt

from meicore.errors import MeiError
from meicore.store import Decision, Stamp, StorageError
from meicore.story import Span, Status
from meicore.workspace.desk import Desk


class Verdict(BaseModel):
    start: NonNegativeInt
    end: NonNegativeInt
    entity: str | None = None
    status: Literal["checked", "rejected"] = "checked"


class Edit(BaseModel):
    client: str
    number: NonNegativeInt
    kind: Literal["decide", "review", "undo", "redo"]
    verdicts: list[Verdict] = []
    page: NonNegativeInt = 0
    run: int | None = None


class Batch(BaseModel):
    token: str
    """New each time that the browser sends, even the same edits."""
    edits: list[Edit]


class Receipt(BaseModel):
    token: str
    settled: int = 0
    """How many of the batch's first edits are stored, or refused for good."""
    refusals: list[str] = Field(default_factory=list)
    failure: str | None = None
    """Why the rest are not stored. The browser keeps them and tries again."""


def deliver(desk: Desk, batch: Batch) -> Receipt:
    receipt = Receipt(token=batch.token)
    for edit in batch.edits:
        try:
            _apply(desk, edit)
        except StorageError as error:
            receipt.failure = str(error)
            break
        except MeiError as error:
            receipt.refusals.append(str(error))
        receipt.settled += 1
    return receipt


def _apply(desk: Desk, edit: Edit) -> None:
    stamp = Stamp(edit.client, edit.number)
    match edit.kind:
        case "decide":
            desk.decide({Span(v.start, v.end): Decision(v.entity, Status(v.status)) for v in edit.verdicts}, stamp)
        case "review":
            desk.review(edit.page, edit.run, stamp)
        case "undo":
            desk.undo(stamp)
        case "redo":
            desk.redo(stamp)
