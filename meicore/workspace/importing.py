"""Bring files into the library. A file never lands on a desk that has work of its own."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.formats import json
from meicore.formats.incoming import CONLL_CAST, read_work
from meicore.store import Annotator, Store, StoryRecord
from meicore.store.history import History, Import
from meicore.story import Mention, Status, Story, Voice
from meicore.tagger import MAX_CAST, make_cast
from meicore.text import ranges
from meicore.text.language import english_warning
from meicore.work import Work
from meicore.workspace import transfer
from meicore.workspace.carrying import carry, fitting, note
from meicore.workspace.cast import MAX_NAME_CHARACTERS
from meicore.workspace.recognising import Recogniser
from meicore.workspace.versions import Versions

FIRST_ANNOTATOR = "Me"
MAX_ANNOTATOR_CHARACTERS = 60


class Outcome(NamedTuple):
    record: StoryRecord
    summary: str
    remarks: tuple[str, ...] = ()
    annotator: str | None = None
    """Whose desk took the work, if any did."""
    is_new: bool = False
    """Whether the story was not in the library."""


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
        arrival = _Arrival(self._store, self._versions, record, work, stem, annotator and annotator_name(annotator))
        outcome = arrival.land(revision.id if revision else record.revision_id)
        return outcome._replace(summary=f"{story} {outcome.summary}", is_new=revision is None)


class _Arrival:
    """One piece of work, on its way into a story."""

    def __init__(
        self, store: Store, versions: Versions, record: StoryRecord, work: Work, stem: str, asked: str | None
    ) -> None:
        self._store, self._versions, self._record, self._stem, self._asked = store, versions, record, stem, asked
        self._history = History(store.database)
        self._annotators = store.annotators()
        self._files = self._history.imports(record.id)
        self._origin, self._digest = work.origin, _digest(work)
        self._name = (work.origin.annotator or "").strip()[:MAX_ANNOTATOR_CHARACTERS]
        # A name alone says who it is from, unless it is the one that everybody begins with.
        self._source = work.origin.annotator_id or (
            f"name:{self._name}" if self._name not in ("", FIRST_ANNOTATOR) else None
        )
        kept, unfit = fitting(work.annotation.mentions)
        self._work = replace(work, annotation=replace(work.annotation, mentions=tuple(kept)))
        fate = "is left out, since it is too long, or repeats or crosses another"
        self._remarks = [str(note("the mention", work.annotation.text, m.span, fate)) for m in unfit]

    def land(self, revision_id: int) -> Outcome:
        if reason := self._reason_to_skip():
            return Outcome(self._record, f"Nothing is added: {reason}")
        if self._origin.gold:
            owner = self._author()
            takes_desk = self._is_blank(owner)
        else:
            owner, takes_desk = self._owner(), True
        said = [self._put_on_desk(owner)] if takes_desk else []
        if self._origin.gold or self._is_unsigned_gold():
            said.append(self._save_gold(owner, revision_id))
        edit = self._history.last_edit(self._record.id, owner.id) if takes_desk else None
        file = Import(owner.id, self._digest, self._source, self._origin.changed_at, edit.id if edit else None)
        self._history.add_import(self._record.id, file)
        return Outcome(self._record, " ".join(said), (*dict.fromkeys(self._remarks),), owner.name if edit else None)

    def _reason_to_skip(self) -> str | None:
        names = dict(self._annotators)
        for file in self._files:
            if file.digest == self._digest and self._asked in (None, names[file.annotator_id]):
                return f"this was imported before, for {names[file.annotator_id]}."
        if self._origin.gold:
            return f"the gold “{self._origin.gold}” is here already." if self._has_gold() else None
        if self._asked or not (changed_at := self._origin.changed_at):
            return None
        for file in self._files:
            if file.source == self._source and file.last_edit and file.changed_at and file.changed_at > changed_at:
                return f"a newer file from {names[file.annotator_id]} has been imported."
        return self._reason_it_is_ours(names)

    def _reason_it_is_ours(self, names: dict[int, str]) -> str | None:
        """A file bears the very moment of its desk's last edit."""
        edit = self._history.edit_at(self._record.id, self._origin.changed_at) if self._origin.changed_at else None
        if edit is None:
            return None
        name = names[edit.annotator_id]
        if edit != self._history.last_edit(self._record.id, edit.annotator_id):
            return f"this is an earlier copy of {name}’s desk. To see it, import it under another annotator’s name."
        present = transfer.take(self._store, self._store.desk(self._record.revision_id, edit.annotator_id))
        is_same = _decided(present) == _decided(carry(self._work, present.annotation.story)[0])
        return f"this is a copy of {name}’s desk." if is_same else None

    def _has_gold(self) -> bool:
        golds = (gold for gold in self._store.golds(self._record.revision_id) if gold.name == self._origin.gold)
        return any(_decided(Work(self._store.gold(gold.id))) == _decided(self._work) for gold in golds)

    def _is_unsigned_gold(self) -> bool:
        """A corpus file, which is nobody's desk."""
        return bool(self._work.annotation.reviewed) and not (self._name or self._source)

    def _owner(self) -> Annotator:
        """The first annotator whose desk can take it without loss."""
        if self._asked:
            owner = self._named(self._asked)
            if not (self._is_blank(owner) or self._versions.untouched_import(self._record.id, owner.id)):
                raise MeiError(
                    f"{owner.name} has work of their own on “{self._record.title}”, which an import never replaces. "
                    "Import it under another name."
                )
            return owner
        known = list(self._known())
        updated = (a for a in known if self._source and self._source_on_desk(a) == self._source)
        return next(updated, None) or next(filter(self._is_blank, known), None) or self._newcomer()

    def _author(self) -> Annotator:
        return self._named(self._asked) if self._asked else next(self._known(), None) or self._newcomer()

    def _known(self) -> Iterator[Annotator]:
        """The annotators here who may be the file's author, the likeliest first."""
        if not (self._source or self._name):
            yield self._annotators[0]
        by_id = {annotator.id: annotator for annotator in self._annotators}
        files = [file for file in (*self._files, *self._history.imports()) if file.source]
        yield from (a for a in self._annotators if self._versions.identity(a) == self._source)
        yield from (by_id[file.annotator_id] for file in files if file.source == self._source)
        # Whoever is known to be somebody else is no namesake's to take over.
        strangers = {file.annotator_id for file in files}
        yield from (a for a in self._annotators if FIRST_ANNOTATOR != a.name == self._name and a.id not in strangers)

    def _newcomer(self) -> Annotator:
        taken = {FIRST_ANNOTATOR, *(annotator.name for annotator in self._annotators)}
        wanted = self._name or self._stem.strip()[:MAX_ANNOTATOR_CHARACTERS] or "Imported"
        name = _free_name(wanted, taken)
        if name != wanted and self._name:
            self._remarks.append(f"It is from “{wanted}”, and is kept apart from the work done here under that name.")
        return self._history.add_annotator(name)

    def _named(self, name: str) -> Annotator:
        return next((a for a in self._annotators if a.name == name), None) or self._history.add_annotator(name)

    def _is_blank(self, annotator: Annotator) -> bool:
        return self._history.last_edit(self._record.id, annotator.id) is None

    def _source_on_desk(self, annotator: Annotator) -> str | None:
        file = self._versions.untouched_import(self._record.id, annotator.id)
        return file.source if file else None

    def _put_on_desk(self, owner: Annotator) -> str:
        summary = (
            f"The work is on the desk of {owner.name}."
            if self._is_blank(owner)
            else f"The desk of {owner.name} is updated."
        )
        desk = self._store.desk(self._record.revision_id, owner.id)
        transfer.put(self._store, desk, self._on(self._record.revision_id), "importing a file")
        return summary

    def _save_gold(self, owner: Annotator, revision_id: int) -> str:
        gold = self._on(revision_id).annotation
        decided = (m for m in gold.mentions if m.status in (Status.CHECKED, Status.ADJUDICATED))
        reviewed = ranges.merge(gold.reviewed)
        gold = replace(gold, mentions=tuple(m for m in decided if ranges.covers(reviewed, m.span)))
        taken = {saved.name for saved in self._store.golds(revision_id)}
        wanted = (self._origin.gold or self._stem).strip()[:MAX_NAME_CHARACTERS] or "Imported"
        name = _free_name(f"{wanted} by {owner.name}" if wanted in taken else wanted, taken)
        began_as = [gold.model] if gold.model else self._origin.began_as
        self._store.add_gold(self._store.desk(revision_id, owner.id), name, gold, began_as)
        return f"It is saved as the gold “{name}”."

    def _on(self, revision_id: int) -> Work:
        work, notes = carry(self._work, self._store.story(revision_id))
        self._remarks += map(str, notes)
        return work


def annotator_name(name: str) -> str:
    if not name.strip():
        raise MeiError("An annotator needs a name. Type one.")
    if len(name.strip()) > MAX_ANNOTATOR_CHARACTERS:
        raise MeiError(f"An annotator’s name is at most {MAX_ANNOTATOR_CHARACTERS} characters long. Use a shorter one.")
    return name.strip()


def _check_cast(work: Work, filename: str) -> None:
    entities = work.annotation.entities
    if len(entities) > MAX_CAST:
        raise MeiError(f"{filename} has {len(entities):,} entities, and a cast holds at most {MAX_CAST}. Remove some.")
    if any(len(entity.name) > MAX_NAME_CHARACTERS for entity in entities):
        raise MeiError(f"{filename} has a name of more than {MAX_NAME_CHARACTERS} characters. Shorten it.")
    if entities:
        make_cast(entities)


def _free_name(wanted: str, taken: set[str]) -> str:
    return next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted} ({n})") not in taken)


def _first_look(story: Story) -> tuple[str, ...]:
    """What the user should know of a new story before tagging it."""
    kinds = "; ".join(dict.fromkeys(kind for span, kind in story.matter if ranges.covers(story.excluded, span)))
    left_out = kinds and f"Left out: {kinds}. To see or keep any of it, choose the story’s Contents in the Library."
    return tuple(filter(None, (english_warning(story), left_out)))


def _digest(work: Work) -> str:
    """The same for a file that was renamed, or saved again in another encoding or layout."""
    untitled = replace(work.annotation, story=replace(work.annotation.story, title=""))
    origin = work.origin._replace(annotator=None) if work.origin.annotator_id else work.origin
    return hashlib.sha256(json.dumps(replace(work, annotation=untitled, origin=origin)).encode()).hexdigest()


def _decided(work: Work) -> Sequence[object]:
    annotation = work.annotation
    items: list[Mention | Voice] = [*annotation.mentions, *annotation.voices]
    return annotation.entities, annotation.reviewed, work.reviews, {i for i in items if i.status != Status.SUGGESTED}
