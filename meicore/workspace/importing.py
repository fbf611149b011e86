"""Bring files into the library. A file never lands on a desk that has work of its own."""

from collections.abc import Callable
from pathlib import PurePath

from meicore.errors import MeiError
from meicore.formats.incoming import CONLL_CAST, read_work
from meicore.store import Store, StoryRecord
from meicore.story import Story
from meicore.tagger import MAX_CAST, make_cast
from meicore.text import ranges
from meicore.text.language import english_warning
from meicore.work import Work
from meicore.workspace.arrival import Arrival, Outcome
from meicore.workspace.authorship import annotator_name
from meicore.workspace.cast import MAX_NAME_CHARACTERS
from meicore.workspace.recognising import Recogniser
from meicore.workspace.versions import Versions


class Importer:
    """For one batch of files, since it remembers the library's texts."""

    def __init__(self, store: Store, versions: Versions, add_story: Callable[[Story], StoryRecord]) -> None:
        self._store, self._versions, self._add_story = store, versions, add_story
        self._recogniser = Recogniser(store)

    def add(self, data: bytes, filename: str, annotator: str | None = None, top: int | None = None) -> list[Outcome]:
        """All of the file or none of it. `annotator` overrules the file's own word on whose it is."""
        pieces = read_work(data, filename, top or CONLL_CAST)
        for piece in pieces:
            _check_cast(piece.work, filename)
        try:
            with self._store.database.writing():
                outcomes = [self._add(piece.work, PurePath(filename).stem, annotator) for piece in pieces]
        except BaseException:
            # The ids of revisions that were rolled back will be used again.
            self._recogniser.forget()
            raise
        return [o._replace(remarks=(*piece.remarks, *o.remarks)) for o, piece in zip(outcomes, pieces, strict=True)]

    def _add(self, work: Work, stem: str, annotator: str | None) -> Outcome:
        revision = self._recogniser.revision_of(work.annotation.story)
        if revision is None:
            record = self._add_story(work.annotation.story)
        else:
            record = next(record for record in self._store.stories() if record.id == revision.story_id)
        story = f"“{record.title}” is {'in the library already' if revision else 'added to the library'}."
        if not (work.annotation.entities or work.annotation.mentions or work.has_decisions):
            return Outcome(record, story, () if revision else _first_look(work.annotation.story), is_new=not revision)
        arrival = Arrival(self._store, self._versions, record, work, stem, annotator and annotator_name(annotator))
        outcome = arrival.land(revision.id if revision else record.revision_id)
        return outcome._replace(summary=f"{story} {outcome.summary}", is_new=revision is None)


def _check_cast(work: Work, filename: str) -> None:
    entities = work.annotation.entities
    if len(entities) > MAX_CAST:
        raise MeiError(f"{filename} has {len(entities):,} entities, and a cast holds at most {MAX_CAST}. Remove some.")
    if any(len(entity.name) > MAX_NAME_CHARACTERS for entity in entities):
        raise MeiError(f"{filename} has a name of more than {MAX_NAME_CHARACTERS} characters. Shorten it.")
    if entities:
        make_cast(entities)


def _first_look(story: Story) -> tuple[str, ...]:
    """What the user should know of a new story before tagging it."""
    kinds = "; ".join(dict.fromkeys(kind for span, kind in story.matter if ranges.covers(story.excluded, span)))
    left_out = kinds and f"Left out: {kinds}. To see or keep any of it, choose the story’s Contents in the Library."
    return tuple(filter(None, (english_warning(story), left_out)))
