"""A data folder: its library of stories, its annotators and their desks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from meicore.errors import MeiError
from meicore.paths import DATABASE_FILE
from meicore.readings import FOLDER, Readings
from meicore.store import Annotator, DeskRecord, Store, StoryRecord
from meicore.store.history import History
from meicore.story import Annotation, Chapter, Story
from meicore.text.language import english_warning
from meicore.workspace.adjudication import Adjudication
from meicore.workspace.authorship import FIRST_ANNOTATOR, annotator_name
from meicore.workspace.carrying import Note
from meicore.workspace.catalogue import Loader, load_model
from meicore.workspace.desk import Desk
from meicore.workspace.importing import Importer
from meicore.workspace.models import Models
from meicore.workspace.outlining import set_outline
from meicore.workspace.revising import revise
from meicore.workspace.splitting import split
from meicore.workspace.versions import Version, Versions

MAX_TITLE_CHARACTERS = 200
_OPEN_DESKS = 4
_WORDS_FOR_A_TITLE = 6


class Workspace:
    """Safe to share between threads."""

    def __init__(self, home: Path, load: Loader = load_model) -> None:
        self.home = home
        self.store = Store(home / DATABASE_FILE)
        self._readings = Readings(home / FOLDER)
        self._open_desk = lru_cache(_OPEN_DESKS)(self._new_desk)
        self.models = Models(self.store, self._readings, load)
        self._warnings: dict[int, str | None] = {}
        self.versions = Versions(self.store, home)
        if not self.store.annotators():
            self.store.choose_annotator(FIRST_ANNOTATOR)

    def close(self) -> None:
        self.models.close()
        self.store.close()

    def is_current(self) -> bool:
        """False once a backup has been restored. This workspace then refuses all work, and another must be opened."""
        return self.store.database.is_current()

    def annotators(self) -> list[Annotator]:
        """The one at work comes first."""
        return self.store.annotators()

    def switch_annotator(self, name: str) -> None:
        """Work as that annotator from now on. A new name begins with empty desks."""
        self.store.choose_annotator(annotator_name(name))

    def rename_annotator(self, name: str) -> None:
        self.store.rename_annotator(self.annotators()[0].id, annotator_name(name))

    def stories(self) -> list[StoryRecord]:
        return self.store.stories()

    def add_story(self, story: Story) -> StoryRecord:
        """A story with no title is named after its first words."""
        opening = story.text[:MAX_TITLE_CHARACTERS].strip().partition("\n")[0].split()[:_WORDS_FOR_A_TITLE]
        title = story.title.strip() or " ".join(opening) or "Untitled"
        if len(title) > MAX_TITLE_CHARACTERS:
            raise MeiError(f"A title is at most {MAX_TITLE_CHARACTERS} characters long. Use a shorter one.")
        return self._record(self.store.add_story(replace(story, title=title)))

    def open_sample(self, gold: Annotation) -> StoryRecord:
        """Add a sample with its gold. A desk that is still untouched gets the gold's cast, but none of its answers."""
        record = self._record(self.store.add_sample(gold))
        desk = self.desk(record)
        sheet = desk.sheet()
        if not (sheet.undo_label or sheet.redo_label):
            desk.add_entities([replace(entity, pins=()) for entity in gold.entities])
        return record

    def delete_story(self, record: StoryRecord) -> None:
        """Delete the story with every annotator's work on it, its revisions, its gold and its readings."""
        from meicore.workspace.indexes import Indexes  # brings in pandas, which most commands never need

        revisions = [r.id for r in History(self.store.database).revisions() if r.story_id == record.id]
        texts = [self.store.story(revision_id) for revision_id in revisions]
        self.store.delete_story(record.id)
        self.models.stop(record)
        for story in texts:
            self._readings.forget(story)
        Indexes(self.home).forget(record.id)

    def revise(self, record: StoryRecord, corrected: Story) -> list[Note]:
        """Correct the text, carrying everyone's work over. Returns what could not move, or is worth a look."""
        notes = revise(self.store, record, corrected)
        self.models.stop(record)
        return notes

    def story(self, record: StoryRecord) -> Story:
        return self.store.story(record.revision_id)

    def language_warning(self, record: StoryRecord) -> str | None:
        if record.revision_id not in self._warnings:
            self._warnings[record.revision_id] = english_warning(self.story(record))
        return self._warnings[record.revision_id]

    def set_outline(self, record: StoryRecord, story: Story) -> StoryRecord:
        """Take the chapters and the excluded ranges of `story`, which has the same text. Nobody's work is lost."""
        set_outline(self.store, record, story)
        self.models.stop(record)
        return self._record(record.id)

    def split(self, record: StoryRecord, openings: Sequence[Chapter]) -> list[StoryRecord]:
        """Add a story for each of these chapters and those up to the next, with everyone's work on that part."""
        return split(self.store, record, openings, self.add_story)

    def importer(self) -> Importer:
        return Importer(self.store, self.versions, self.add_story)

    def adjudication(self, record: StoryRecord, first: Version, second: Version) -> Adjudication:
        return Adjudication(self.store, self.versions, record, (first, second))

    def desk(self, record: StoryRecord) -> Desk:
        """The desk of the annotator at work."""
        return self._open_desk(self.store.desk(record.revision_id, self.annotators()[0].id))

    def _new_desk(self, record: DeskRecord) -> Desk:
        return Desk(self.store, record)

    def _record(self, story_id: int) -> StoryRecord:
        return next(record for record in self.stories() if record.id == story_id)
