"""The SQLite database and the operations on it. `db/README.md` describes the tables."""

from meicore.store.database import StorageError
from meicore.store.log import Changes, Decision, Log, Member, Review, Stamp
from meicore.store.records import Annotator, DeskRecord, GoldRecord, Run, StoryRecord
from meicore.store.store import Store

__all__ = [
    "Annotator",
    "Changes",
    "Decision",
    "DeskRecord",
    "GoldRecord",
    "Log",
    "Member",
    "Review",
    "Run",
    "Stamp",
    "StorageError",
    "Store",
    "StoryRecord",
]
