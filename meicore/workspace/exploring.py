"""The library as the annotator at work has tagged it, ready to search. Every answer heeds the latest edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from meicore.analysis import Book, Query, index, search
from meicore.analysis.book import Character, numbers_called
from meicore.analysis.lines import Lines
from meicore.model import Progress, no_progress
from meicore.store import StoryRecord
from meicore.store.searching import DeskState, desk_states
from meicore.workspace.auditing import Audit
from meicore.workspace.indexes import Indexes
from meicore.workspace.workspace import Workspace


class Explorer:
    """Safe to share between threads."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._store = workspace.store
        self._indexes = Indexes(workspace.home)

    def book(self, record: StoryRecord) -> Book:
        return self._book(record, self._states().get(record.id))

    def casts(self, progress: Progress = no_progress) -> dict[StoryRecord, tuple[Character, ...]]:
        """Of every story that has one, by title. Stories that have changed since they were indexed take a while."""
        states = self._states()
        records = sorted((r for r in self.workspace.stories() if r.id in states), key=lambda r: r.title.casefold())
        casts = {r: self._indexes.cast(r.id, states[r.id].id, states[r.id].stamp) for r in records}
        stale = [record for record, cast in casts.items() if cast is None]
        for done, record in enumerate(stale):
            progress("Indexing the library", done, len(stale))
            casts[record] = self._book(record, states[record.id]).characters
        return {record: cast for record, cast in casts.items() if cast}

    def search(self, query: Query, progress: Progress = no_progress) -> Lines:
        """Every story whose cast has the character. A line's `source.id` is that of its story."""
        casts = self.casts(progress)
        query = query.in_full(list(casts.values()))
        return search(self._books([r for r, cast in casts.items() if numbers_called(query.character, cast)]), query)

    def audit(self, record: StoryRecord) -> Audit | None:
        """None until a model has looked for someone in the cast."""
        desk = self.workspace.desk(record)
        sheet = desk.sheet()
        audit = Audit(self._store, desk, sheet, sheet.run) if sheet.run else None
        return audit if audit and audit.cast and audit.passages else None

    def _books(self, records: Sequence[StoryRecord]) -> Iterator[Book]:
        states = self._states()
        return (self._book(record, states.get(record.id)) for record in records)

    def _book(self, record: StoryRecord, state: DeskState | None) -> Book:
        # The stamp is older than the sheet, so an edit in between costs another indexing and is never missed.
        book = state and self._indexes.load(record.id, state.id, state.stamp)
        if book is None:
            book = replace(index(self.workspace.desk(record).sheet().annotation()), id=record.id)
            if state:
                self._indexes.save(book, state.id, state.stamp)
        return replace(book, title=record.title)

    def _states(self) -> dict[int, DeskState]:
        """By story. Indexes of desks that are gone, or on an earlier text, are dropped on the way."""
        story_of = {record.revision_id: record.id for record in self.workspace.stories()}
        states = [state for state in desk_states(self._store.database) if state.revision_id in story_of]
        self._indexes.keep_only([(story_of[state.revision_id], state.id) for state in states])
        at_work = self.workspace.annotators()[0].id
        return {story_of[state.revision_id]: state for state in states if state.annotator_id == at_work}
