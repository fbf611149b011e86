"""Which annotator here an imported file is from, and whose desk may take it."""

from collections.abc import Iterator
from itertools import count

from meicore.errors import MeiError
from meicore.store import Annotator, Store, StoryRecord
from meicore.store.history import History
from meicore.work import Origin
from meicore.workspace.versions import Versions

FIRST_ANNOTATOR = "Me"
MAX_ANNOTATOR_CHARACTERS = 60


class Authorship:
    def __init__(
        self, store: Store, versions: Versions, record: StoryRecord, origin: Origin, stem: str, asked: str | None
    ) -> None:
        """`asked` is a name that overrules the file. Its `stem` names an author who has none."""
        self._versions, self._record, self._stem, self._asked = versions, record, stem, asked
        self._history, self._annotators = History(store.database), store.annotators()
        self._name = (origin.annotator or "").strip()[:MAX_ANNOTATOR_CHARACTERS]
        # A name alone says who it is from, unless it is the one that everybody begins with.
        self.source = origin.annotator_id or (f"name:{self._name}" if self._name not in ("", FIRST_ANNOTATOR) else None)
        self.is_unsigned = not (self._name or self.source)
        self.remarks: list[str] = []

    def owner(self) -> Annotator:
        """The first annotator whose desk can take it without loss."""
        if self._asked:
            owner = self._named(self._asked)
            if not (self.is_blank(owner) or self._versions.untouched_import(self._record.id, owner.id)):
                raise MeiError(
                    f"{owner.name} has work of their own on “{self._record.title}”, which an import never replaces. "
                    "Import it under another name."
                )
            return owner
        known = list(self._known())
        updated = (a for a in known if self.source and self._source_on_desk(a) == self.source)
        return next(updated, None) or next(filter(self.is_blank, known), None) or self._newcomer()

    def author(self) -> Annotator:
        return self._named(self._asked) if self._asked else next(self._known(), None) or self._newcomer()

    def _known(self) -> Iterator[Annotator]:
        """The annotators here who may be the file's author, the likeliest first."""
        if self.is_unsigned:
            yield self._annotators[0]
        by_id = {annotator.id: annotator for annotator in self._annotators}
        files = [file for file in (*self._history.imports(self._record.id), *self._history.imports()) if file.source]
        yield from (a for a in self._annotators if self._versions.identity(a) == self.source)
        yield from (by_id[file.annotator_id] for file in files if file.source == self.source)
        # Whoever is known to be somebody else is no namesake's to take over.
        strangers = {file.annotator_id for file in files}
        yield from (a for a in self._annotators if FIRST_ANNOTATOR != a.name == self._name and a.id not in strangers)

    def _newcomer(self) -> Annotator:
        taken = {FIRST_ANNOTATOR, *(annotator.name for annotator in self._annotators)}
        wanted = self._name or self._stem.strip()[:MAX_ANNOTATOR_CHARACTERS] or "Imported"
        name = free_name(wanted, taken)
        if name != wanted and self._name:
            self.remarks.append(f"It is from “{wanted}”, and is kept apart from the work done here under that name.")
        return self._history.add_annotator(name)

    def _named(self, name: str) -> Annotator:
        return next((a for a in self._annotators if a.name == name), None) or self._history.add_annotator(name)

    def is_blank(self, annotator: Annotator) -> bool:
        return self._history.last_edit(self._record.id, annotator.id) is None

    def _source_on_desk(self, annotator: Annotator) -> str | None:
        file = self._versions.untouched_import(self._record.id, annotator.id)
        return file.source if file else None


def annotator_name(name: str) -> str:
    if not name.strip():
        raise MeiError("An annotator needs a name. Type one.")
    if len(name.strip()) > MAX_ANNOTATOR_CHARACTERS:
        raise MeiError(f"An annotator’s name is at most {MAX_ANNOTATOR_CHARACTERS} characters long. Use a shorter one.")
    return name.strip()


def free_name(wanted: str, taken: set[str]) -> str:
    return next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted} ({n})") not in taken)
