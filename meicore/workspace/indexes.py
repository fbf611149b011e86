"""Each desk's index, kept on disk, so that a search of the library replays no logs and reads no prose."""

from collections.abc import Collection
from pathlib import Path

from meicore.analysis.book import Book, Character
from meicore.analysis.storing import FOLDER, load_book, load_cast, remove_index, save_book


class Indexes:
    def __init__(self, home: Path) -> None:
        self._folder = home / FOLDER

    def cast(self, story_id: int, desk_id: int, stamp: str) -> tuple[Character, ...] | None:
        return load_cast(self._path(story_id, desk_id), stamp)

    def load(self, story_id: int, desk_id: int, stamp: str) -> Book | None:
        return load_book(self._path(story_id, desk_id), stamp, story_id)

    def save(self, book: Book, desk_id: int, stamp: str) -> None:
        save_book(book, self._path(book.id, desk_id), stamp)

    def forget(self, story_id: int) -> None:
        """An index holds the whole text, so it must not outlast its story, and nor must a draft left by a crash."""
        for path in (*self._folder.glob(f"{story_id}-*"), *self._folder.glob(".*")):
            remove_index(path)

    def keep_only(self, desks: Collection[tuple[int, int]]) -> None:
        """Each is a story's id and a desk's."""
        wanted = {self._path(*desk) for desk in desks}
        for path in self._folder.glob("*.npz"):
            if path not in wanted:
                remove_index(path)

    def _path(self, story_id: int, desk_id: int) -> Path:
        return self._folder / f"{story_id}-{desk_id}.npz"
