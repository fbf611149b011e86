"""The versions of a story's tags: each annotator's desk, and each saved gold."""

import hashlib
import secrets
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.store import Annotator, DeskRecord, GoldRecord, Store, StoryRecord
from meicore.store.history import Edit, History, Import
from meicore.work import Origin, Work
from meicore.workspace import transfer
from meicore.workspace.carrying import carry

IDENTITY_FILE = "identity"


class Version(NamedTuple):
    """A desk, or else a gold."""

    name: str
    desk: DeskRecord | None = None
    gold: GoldRecord | None = None

    @property
    def key(self) -> str:
        """The same in every revision."""
        return f"annotator:{self.desk.annotator_id}" if self.desk else f"gold:{self.gold and self.gold.id}"


class Versions:
    def __init__(self, store: Store, home: Path) -> None:
        self._store = store
        self._history = History(store.database)
        self._folder_id = _folder_id(home / IDENTITY_FILE)

    def desks(self, record: StoryRecord) -> list[Version]:
        """Those with work on them, the annotator at work first."""
        desks = {desk.annotator_id: desk for desk in self._history.desks(record.revision_id)}
        return [Version(name, desk=desks[id_]) for id_, name in self._store.annotators() if id_ in desks]

    def golds(self, record: StoryRecord) -> list[Version]:
        """Of every revision, the newest first."""
        return [Version(gold.name, gold=gold) for gold in self._store.golds(record.revision_id)]

    def work(self, record: StoryRecord, version: Version) -> Work:
        """All that an export holds. Gold comes on the text for which it was saved."""
        if version.desk:
            origin = self._desk_origin(record, Annotator(version.desk.annotator_id, version.name))
            return replace(transfer.take(self._store, version.desk), origin=origin)
        assert version.gold
        gold, saved_at = version.gold, version.gold.created_at.replace(tzinfo=UTC)
        author = next((self.identity(a) for a in self._store.annotators() if a.name == gold.annotator), None)
        return Work(self._store.gold(gold.id), Origin(gold.annotator, author, saved_at, gold.name, (*gold.began_as,)))

    def on_current_text(self, record: StoryRecord, version: Version) -> Work:
        return carry(self.work(record, version), self._store.story(record.revision_id))[0]

    def has_reviewed(self, version: Version) -> bool:
        return version.desk is None or self._history.has_reviewed(version.desk.id)

    def last_edit(self, record: StoryRecord, version: Version) -> Edit | None:
        return self._history.last_edit(record.id, version.desk.annotator_id) if version.desk else None

    def identity(self, annotator: Annotator) -> str:
        """No annotator of another data folder has the same, even one that was restored from this folder's backup."""
        joined = self._history.joined_at(annotator.id).isoformat()
        return hashlib.sha256(f"{self._folder_id} {annotator.id} {joined}".encode()).hexdigest()[:20]

    def untouched_import(self, story_id: int, annotator_id: int) -> Import | None:
        """The file that is on this annotator's desk, unless they have edited it here since."""
        edit = self._history.last_edit(story_id, annotator_id)
        files = (file for file in self._history.imports(story_id) if file.annotator_id == annotator_id)
        return next((file for file in files if edit and file.last_edit == edit.id), None)

    def _desk_origin(self, record: StoryRecord, annotator: Annotator) -> Origin:
        """A file that is only passed on is still its author's."""
        if (file := self.untouched_import(record.id, annotator.id)) and file.source and file.changed_at:
            return Origin(annotator.name, file.source, file.changed_at)
        edit = self._history.last_edit(record.id, annotator.id)
        return Origin(annotator.name, self.identity(annotator), edit.created_at if edit else None)


def _folder_id(path: Path) -> str:
    try:
        if not (path.exists() and path.stat().st_size):
            path.write_text(secrets.token_hex(16), encoding="ascii")
        return path.read_bytes().hex()
    except OSError as error:
        raise MeiError(f"Cannot use {path}: {error.strerror}. Make the data folder writable.") from None
