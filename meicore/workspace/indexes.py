"""Each desk's index, kept on disk, so that a search of the library replays no logs and reads no prose."""

import json
import logging
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from meicore.analysis.book import Book, Character
from meicore.analysis.prose import Array, Prose, Section
from meicore.version import VERSION

_FORM = f"1 {VERSION}"
"""An index made by other code may have other words, chapters or columns."""
_UNREADABLE = (OSError, EOFError, KeyError, ValueError, BadZipFile)
_log = logging.getLogger(__name__)


class Indexes:
    """A cache: an index that is missing, damaged or under another stamp reads as None."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "indexes"

    def cast(self, story_id: int, desk_id: int, stamp: str) -> tuple[Character, ...] | None:
        with suppress(*_UNREADABLE), self._path(story_id, desk_id).open("rb") as file, np.load(file) as arrays:
            about = json.loads(_text(arrays["about"]))
            return _characters(about) if about["stamp"] == [_FORM, stamp] else None
        return None

    def load(self, story_id: int, desk_id: int, stamp: str) -> Book | None:
        with suppress(*_UNREADABLE), self._path(story_id, desk_id).open("rb") as file, np.load(file) as arrays:
            about = json.loads(_text(arrays["about"]))
            return _book(about, arrays, story_id) if about["stamp"] == [_FORM, stamp] else None
        return None

    def save(self, book: Book, desk_id: int, stamp: str) -> None:
        prose, path = book.prose, self._path(book.id, desk_id)
        about = {"stamp": [_FORM, stamp], "title": book.title, "is_checked": book.is_checked}
        about |= {"characters": book.characters, "chapters": book.chapters}
        texts = {"about": json.dumps(about), "text": prose.text, "vocabulary": " ".join(prose.vocabulary)}
        arrays: dict[str, Any] = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        arrays |= {"starts": prose.starts, "forms": prose.forms, "paragraphs": prose.paragraphs}
        draft = path.with_suffix(f".{uuid4().hex}.npz")
        try:
            self._folder.mkdir(exist_ok=True)
            np.savez(draft, **arrays, mentions=book.mentions, quotations=book.quotations)
            draft.replace(path)
        except OSError as error:
            _log.warning("The index could not be kept in %s: %s", self._folder, error)
            _remove(draft)

    def forget(self, story_id: int) -> None:
        """An index holds the whole text, so it must not outlast its story."""
        for path in self._folder.glob(f"{story_id}-*"):
            _remove(path)

    def keep_only(self, desks: Collection[tuple[int, int]]) -> None:
        """Each is a story's id and a desk's."""
        names = {self._path(*desk).stem for desk in desks}
        for path in self._folder.glob("*.npz"):
            if path.name.partition(".")[0] not in names:
                _remove(path)

    def _path(self, story_id: int, desk_id: int) -> Path:
        return self._folder / f"{story_id}-{desk_id}.npz"


def _book(about: Any, arrays: Any, story_id: int) -> Book:
    vocabulary = _text(arrays["vocabulary"]).split()
    prose = Prose(_text(arrays["text"]), arrays["starts"], arrays["forms"], vocabulary, arrays["paragraphs"])
    chapters = tuple(Section(*chapter) for chapter in about["chapters"])
    rows = arrays["mentions"], arrays["quotations"]
    return Book(about["title"], _characters(about), prose, chapters, *rows, about["is_checked"], story_id)


def _characters(about: Any) -> tuple[Character, ...]:
    return tuple(Character(id_, name, tuple(aliases)) for id_, name, aliases in about["characters"])


def _text(array: Array) -> str:
    return str(array.data, "utf-8")


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        _log.warning("%s could not be removed: %s", path, error)
