"""Cast files: a name a line, a table of names and aliases, or the entities of our JSON."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from meicore.errors import MeiError
from meicore.formats import csv, json
from meicore.formats.files import decode, refuse_larger
from meicore.model import Suggestion
from meicore.story import Entity, Story

MAX_LIST_BYTES = 1_000_000
_YES = {"yes", "y", "true", "1", "x"}
_NO = {"no", "n", "false", "0", ""}


def read_cast(data: bytes, filename: str, story: Story) -> tuple[Entity, ...]:
    """The cast for `story`. Pins are offsets, so they are kept only when the file was made for the same text."""
    text = decode(data, filename)
    suffix = PurePath(filename).suffix.lower()
    if suffix == ".json" or text.lstrip().startswith("{"):
        entities, pinned_text = json.loads_cast(text, filename)
        return entities if pinned_text == story.text else tuple(replace(entity, pins=()) for entity in entities)
    refuse_larger(data, MAX_LIST_BYTES, filename)
    if (rows := csv.load_table(text, {"name"}, filename)) is not None:
        return tuple(entity_of_row(row, f"{filename}, line {line}") for line, row in rows)
    if suffix in {".csv", ".tsv"}:
        raise MeiError(f"{filename} has no column headed 'name'. Add a first line such as: name,aliases,narrator")
    lines = map(_tidy, text.splitlines())
    return tuple(Entity(line) for line in lines if line and not line.startswith("#"))


def dumps(suggestions: Sequence[Suggestion]) -> str:
    """A table that `read_cast` reads back, with each entity's number of mentions for whoever edits it."""
    rows = [
        (
            e.name,
            "; ".join(map(_tidy, e.aliases)),
            "yes" if e.narrator else "no",
            "" if e.id == e.name else e.id,
            mentions,
        )
        for e, mentions in suggestions
    ]
    return csv.dump_table(["name", "aliases", "narrator", "id", "mentions"], rows)


def _tidy(name: str) -> str:
    return " ".join(name.split())


def entity_of_row(row: dict[str, str], where: str) -> Entity:
    if not row["name"]:
        raise MeiError(f"{where} has no name. Fill it in, or remove the row.")
    narrator = row.get("narrator", "").lower()
    if narrator not in _YES | _NO:
        raise MeiError(f"{where}: narrator is {row['narrator']!r}. Write yes or no.")
    aliases = map(_tidy, re.split(r"[;|,\r\n]", row.get("aliases", "")))
    return Entity(_tidy(row["name"]), row.get("id", ""), tuple(filter(None, aliases)), narrator in _YES)
