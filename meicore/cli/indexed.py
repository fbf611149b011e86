"""Tagged files as books. A long file's index is kept in the data folder until the file changes."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from meicore.analysis.book import Book
from meicore.analysis.indexing import index
from meicore.analysis.storing import FOLDER, load_book, remove_index, save_book
from meicore.cli.options import as_typed
from meicore.errors import MeiError
from meicore.formats.files import read_bytes
from meicore.model import Progress
from meicore.paths import data_home

MOST_KEPT = 500
_WORTH_KEEPING_BYTES = 50_000


def index_files(files: Sequence[Path], progress: Progress) -> list[Book]:
    """It also works with no data folder."""
    try:
        folder = data_home() / FOLDER / "files"
    except MeiError:
        folder = None
    places = {file: _place(folder, file) if folder else None for file in files}
    books = {file: book for file, place in places.items() if place and (book := load_book(*place))}
    stale = [file for file in files if file not in books]
    for done, file in enumerate(stale):
        progress("Indexing the files", done, len(stale))
        books[file] = _index(file)
        if place := places[file]:
            save_book(books[file], *place)
    if folder and stale:
        _trim(folder, max(MOST_KEPT, len(files)))
    return [books[file] for file in files]


def _place(folder: Path, file: Path) -> tuple[Path, str] | None:
    """Where its index goes, and a stamp that changes with the file."""
    with suppress(OSError):
        if (stat := file.stat()).st_size >= _WORTH_KEEPING_BYTES:
            name = hashlib.sha256(ascii(str(file.absolute())).encode()).hexdigest()[:32]
            return folder / f"{name}.npz", f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return None


def _index(file: Path) -> Book:
    from meicore.formats.incoming import read_work

    [incoming, *others] = read_work(read_bytes(file), name := as_typed(file.name))
    if others or not incoming.work.annotation.entities:
        raise MeiError(f"{name} is not one tagged story. Make one with `mei tag STORY -o FILE.json`, and search that.")
    return index(incoming.work.annotation)


def _trim(folder: Path, most: int) -> None:
    with suppress(OSError):
        for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-most]:
            remove_index(path)
