"""The SQLite database and the operations on it. `db/README.md` describes the tables."""

from meicore.store.database import StorageError
from meicore.store.facts import Changes, Decision, Guess, Linked, Member, Review, Slot
from meicore.store.log import Log, Stamp
from meicore.store.records import Annotator, DeskRecord, GoldRecord, Run, StoryRecord
from meicore.store.store import Store

__all__ = [
    "Annotator",
    "Changes",
    "Decision",
    "DeskRecord",
    "GoldRecord",
    "Guess",
    "Linked",
    "Log",
    "Member",
    "Review",
    "Run",
    "Slot",
    "Stamp",
    "StorageError",
    "Store",
    "StoryRecord",
]
