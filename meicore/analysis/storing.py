"""An index as a file. It is only a cache: one that is missing, damaged or under another stamp reads as None."""

import json
import logging
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from meicore.analysis.book import Book, Character
from meicore.analysis.prose import Array, Prose, Section
from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.version import VERSION

FOLDER = "indexes"
_FORM = f"1 {VERSION}"
"""An index made by other code may have other words, chapters or columns."""
_UNREADABLE = (OSError, EOFError, KeyError, ValueError, BadZipFile)
_log = logging.getLogger(__name__)


def load_cast(path: Path, stamp: str) -> tuple[Character, ...] | None:
    with suppress(*_UNREADABLE), path.open("rb") as file, np.load(file) as arrays:
        about = json.loads(_text(arrays["about"]))
        return _characters(about) if about["stamp"] == [_FORM, stamp] else None
    return None


def load_book(path: Path, stamp: str, book_id: int = 0) -> Book | None:
    with suppress(*_UNREADABLE), path.open("rb") as file, np.load(file) as arrays:
        about = json.loads(_text(arrays["about"]))
        return _book(about, arrays, book_id) if about["stamp"] == [_FORM, stamp] else None
    return None


def save_book(book: Book, path: Path, stamp: str) -> None:
    prose = book.prose
    about = {"stamp": [_FORM, stamp], "title": book.title, "is_checked": book.is_checked}
    about |= {"characters": book.characters, "chapters": book.chapters}
    texts = {"about": json.dumps(about), "text": prose.text, "vocabulary": " ".join(prose.vocabulary)}
    arrays: dict[str, Any] = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
    arrays |= {"starts": prose.starts, "forms": prose.forms, "paragraphs": prose.paragraphs}
    content = BytesIO()
    np.savez(content, **arrays, mentions=book.mentions, quotations=book.quotations)
    try:
        replace_file(path, content.getvalue())
    except MeiError as error:
        _log.warning("The index could not be kept. %s", error)


def remove_index(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        _log.warning("%s could not be removed: %s", path, error)


def _book(about: Any, arrays: Any, book_id: int) -> Book:
    vocabulary = _text(arrays["vocabulary"]).split()
    prose = Prose(_text(arrays["text"]), arrays["starts"], arrays["forms"], vocabulary, arrays["paragraphs"])
    chapters = tuple(Section(*chapter) for chapter in about["chapters"])
    rows = arrays["mentions"], arrays["quotations"]
    return Book(about["title"], _characters(about), prose, chapters, *rows, about["is_checked"], book_id)


def _characters(about: Any) -> tuple[Character, ...]:
    return tuple(Character(id_, name, tuple(aliases)) for id_, name, aliases in about["characters"])


def _text(array: Array) -> str:
    return str(array.data, "utf-8")
