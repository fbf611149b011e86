"""One imported piece of work on its way into a story: skipped, put on a desk, or saved as gold."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from meicore.formats import json
from meicore.store import Annotator, Store, StoryRecord
from meicore.store.history import History, Import
from meicore.story import Mention, Status, Voice
from meicore.text import ranges
from meicore.work import Work
from meicore.workspace import transfer
from meicore.workspace.authorship import Authorship, free_name
from meicore.workspace.carrying import carry, fitting, note
from meicore.workspace.cast import MAX_NAME_CHARACTERS
from meicore.workspace.versions import Versions


class Outcome(NamedTuple):
    record: StoryRecord
    summary: str
    remarks: tuple[str, ...] = ()
    annotator: str | None = None
    """Whose desk took the work, if any did."""
    is_new: bool = False
    """Whether the story was not in the library."""


class Arrival:
    """One piece of work, on its way into a story."""

    def __init__(
        self, store: Store, versions: Versions, record: StoryRecord, work: Work, stem: str, asked: str | None
    ) -> None:
        self._store, self._record, self._stem, self._asked = store, record, stem, asked
        self._authorship = Authorship(store, versions, record, work.origin, stem, asked)
        self._history = History(store.database)
        self._files = self._history.imports(record.id)
        self._origin, self._digest = work.origin, _digest(work)
        kept, unfit = fitting(work.annotation.mentions)
        self._work = replace(work, annotation=replace(work.annotation, mentions=tuple(kept)))
        fate = "is left out, since it is too long, or repeats or crosses another"
        self._remarks = [str(note("the mention", work.annotation.text, m.span, fate)) for m in unfit]

    def land(self, revision_id: int) -> Outcome:
        if reason := self._reason_to_skip():
            return Outcome(self._record, f"Nothing is added: {reason}")
        if self._origin.gold:
            owner = self._authorship.author()
            takes_desk = self._authorship.is_blank(owner)
        else:
            owner, takes_desk = self._authorship.owner(), True
        said = [self._put_on_desk(owner)] if takes_desk else []
        if self._origin.gold or self._is_unsigned_gold():
            said.append(self._save_gold(owner, revision_id))
        edit = self._history.last_edit(self._record.id, owner.id) if takes_desk else None
        file = Import(
            owner.id, self._digest, self._authorship.source, self._origin.changed_at, edit.id if edit else None
        )
        self._history.add_import(self._record.id, file)
        remarks = dict.fromkeys([*self._remarks, *self._authorship.remarks])
        return Outcome(self._record, " ".join(said), tuple(remarks), owner.name if edit else None)

    def _reason_to_skip(self) -> str | None:
        names = dict(self._store.annotators())
        for file in self._files:
            if file.digest == self._digest and self._asked in (None, names[file.annotator_id]):
                return f"this was imported before, for {names[file.annotator_id]}."
        if self._origin.gold:
            return f"the gold “{self._origin.gold}” is here already." if self._has_gold() else None
        if self._asked or not (changed_at := self._origin.changed_at):
            return None
        for file in self._files:
            if (
                file.source == self._authorship.source
                and file.last_edit
                and file.changed_at
                and file.changed_at > changed_at
            ):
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
        return bool(self._work.annotation.reviewed) and self._authorship.is_unsigned

    def _put_on_desk(self, owner: Annotator) -> str:
        summary = (
            f"The work is on the desk of {owner.name}."
            if self._authorship.is_blank(owner)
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
        name = free_name(f"{wanted} by {owner.name}" if wanted in taken else wanted, taken)
        began_as = [gold.model] if gold.model else self._origin.began_as
        self._store.add_gold(self._store.desk(revision_id, owner.id), name, gold, began_as)
        return f"It is saved as the gold “{name}”."

    def _on(self, revision_id: int) -> Work:
        work, notes = carry(self._work, self._store.story(revision_id))
        self._remarks += map(str, notes)
        return work


def _digest(work: Work) -> str:
    """The same for a file that was renamed, or saved again in another encoding or layout."""
    untitled = replace(work.annotation, story=replace(work.annotation.story, title=""))
    origin = work.origin._replace(annotator=None) if work.origin.annotator_id else work.origin
    return hashlib.sha256(json.dumps(replace(work, annotation=untitled, origin=origin)).encode()).hexdigest()


def _decided(work: Work) -> Sequence[object]:
    annotation = work.annotation
    items: list[Mention | Voice] = [*annotation.mentions, *annotation.voices]
    return annotation.entities, annotation.reviewed, work.reviews, {i for i in items if i.status != Status.SUGGESTED}
