"""Apply the numbered edits that a browser sends, and say which of them it may now forget."""

from pydantic import BaseModel, Field

from meicore.errors import MeiError
from meicore.store import StorageError
from meicore.workspace.desk import Desk
from meicore.workspace.edits import Edit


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
            edit.apply(desk)
        except StorageError as error:
            receipt.failure = str(error)
            break
        except MeiError as error:
            receipt.refusals.append(str(error))
        receipt.settled += 1
    return receipt
