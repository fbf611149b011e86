"""Each story's cast: from a table with a column of stories, the same for all, or left to the model."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.formats.cast import entity_of_row, read_cast
from meicore.formats.csv import load_table
from meicore.formats.files import decode, read_bytes
from meicore.story import Entity, Story
from meicore.tagger import make_cast


class CastChoice(NamedTuple):
    path: Path | None = None
    names: Sequence[str] = ()
    narrator: str | None = None


@dataclass(frozen=True)
class Casts:
    shared: tuple[Entity, ...] = ()
    narrator: str | None = None
    own: Mapping[str, Sequence[Entity]] = field(default_factory=dict)
    strays: Sequence[str] = ()
    """The stories that are in the table and not in the folder."""

    def of(self, story: str) -> tuple[Entity, ...] | None:
        """None asks for a suggested cast."""
        entities = [*self.own.get(story, ()), *self.shared]
        return make_cast(entities, self.narrator) if entities else None


def read_casts(choice: CastChoice, stories: Collection[str]) -> Casts:
    path, names, narrator = choice
    typed = make_cast(names) if names else ()
    if path is None:
        return Casts(typed, narrator)
    data = read_bytes(path)
    rows = None if path.suffix.lower() == ".json" else load_table(decode(data, path.name), {"story", "name"}, path.name)
    if rows is None:
        # Pins belong to one text, and a cast read for another story leaves them behind.
        return Casts(make_cast([*read_cast(data, path.name, Story("Any story.")), *typed], narrator), narrator)
    meanings = _meanings(stories)
    own, strays = defaultdict(list), set()
    for line, row in rows:
        where = f"{path.name}, line {line}"
        if story := _story_of(row["story"], meanings, where):
            own[story].append(entity_of_row(row, where))
        else:
            strays.add(row["story"])
    if not own:
        raise MeiError(f"{path.name} names no story of this folder. Fill its column 'story' as in {min(stories)!r}.")
    return Casts(typed, narrator, own, sorted(strays))


def _meanings(stories: Collection[str]) -> dict[str, list[str]]:
    meanings = defaultdict(list)
    for story in stories:
        path = PurePosixPath(story)
        for spelling in {story, str(path.with_suffix("")), path.name, path.stem}:
            meanings[_plain(spelling)].append(story)
    return meanings


def _story_of(cell: str, meanings: Mapping[str, list[str]], where: str) -> str | None:
    if not cell:
        raise MeiError(f"{where} has no story. Give the file's name on every row.")
    fitting = meanings.get(_plain(cell), [])
    fitting = [story for story in fitting if story == cell] or fitting
    if len(fitting) > 1:
        raise MeiError(f"{where}: {cell!r} could be {fitting[0]} or {fitting[1]}. Write it in full.")
    return fitting[0] if fitting else None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()
