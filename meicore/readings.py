"""Readings kept on disk, a folder for each story and reader, so that no story is read twice."""

import hashlib
import logging
import os
import shutil
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

from meicore.errors import MeiError
from meicore.model import Model, Progress, Reading
from meicore.paths import data_home
from meicore.story import Story

MAX_CACHE_BYTES = 4 * 10**9
FOLDER = "readings"
_HELD_IN_MEMORY = 2
_SLACK = 0.02
"""The share of the cap that may be written between two counts of the whole cache, which take long in a corpus."""
_WORTH_KEEPING = 5_000
"""In characters. Outside the app a shorter story leaves nothing on disk, as a program may tag millions."""
_FINISHED = "finished"
"""An empty file among the model's own, by which a page can tell without the model."""


def is_finished(reading: Reading) -> bool:
    return reading.read_to >= len(reading.story.text)


def reading_folder(root: Path, story: Story, reader: str) -> Path:
    """Named after all that a reading depends on, so that other weights or another text never meet a stale one."""
    return root / f"{_story_key(story)}-{_digest(reader)}"


def read_once(model: Model, story: Story, progress: Progress) -> Reading:
    """For commands and the library, which share the app's readings and also work with no data folder."""
    try:
        readings = _readings_in(data_home()) if len(story.text) >= _WORTH_KEEPING else None
    except MeiError:
        readings = None
    return readings.get(model, story, progress) if readings else model.read(story, progress)


class Readings:
    """Past the size cap, those used longest ago go first. It is safe to share between threads."""

    def __init__(self, folder: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._root = folder
        self.max_bytes = max_bytes
        self._held: dict[Path, Reading] = {}
        self._in_use: set[Path] = set()
        self._room = 0.0
        self._lock = Lock()

    def has(self, story: Story, reader: str) -> bool:
        """Whether it has been read to the end."""
        folder = reading_folder(self._root, story, reader)
        held = self._held.get(folder)
        return (held is not None and is_finished(held)) or (folder / _FINISHED).exists()

    def is_begun(self, story: Story) -> bool:
        """Whether any model has read any of it."""
        return bool(self._folders(story))

    def get(self, model: Model, story: Story, progress: Progress) -> Reading:
        folder = reading_folder(self._root, story, model.reader)
        self._in_use.add(folder)
        try:
            reading = self._held.get(folder)
            if reading is None or not is_finished(reading):
                _copy_if_shipped(model, story, folder)
                reading = model.read(story, progress, folder=folder)
            self._keep(folder, reading)
            return reading
        finally:
            # The story may have been forgotten meanwhile, and the model have written to its folder since.
            if folder not in self._in_use:
                self._discard(folder)
            self._room -= _bytes_in(folder)
            if self._room <= 0:
                self._trim()
            self._in_use.discard(folder)

    def recall(self, model: Model, story: Story, *, afresh: bool = False) -> Reading | None:
        """As much as has been read. Of a story that is being read, `afresh` gets the very latest."""
        folder = reading_folder(self._root, story, model.reader)
        with self._lock:
            reading = None if afresh else self._held.get(folder)
            if reading is None:
                reading = model.recall(story, folder)
            if reading is not None:
                self._hold(folder, reading)
        with suppress(OSError):
            if reading is not None and is_finished(reading):
                os.utime(folder)
            else:
                (folder / _FINISHED).unlink()
        return reading

    def size(self) -> int:
        return sum(size for _, _, size in self._entries())

    def forget(self, story: Story) -> None:
        self._in_use -= {folder for folder in self._in_use.copy() if folder.name.startswith(_story_key(story))}
        for folder in self._folders(story):
            self._discard(folder)

    def clear(self) -> None:
        """All but those that are being read."""
        for path in {*self._root.glob("*"), *self._held} - self._in_use:
            self._discard(path)

    def _keep(self, folder: Path, reading: Reading) -> None:
        with self._lock:
            self._hold(folder, reading)
        # Without a disk to write to, minutes of reading are still good for as long as the app runs.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _FINISHED).touch()
            os.utime(folder)

    def _hold(self, folder: Path, reading: Reading) -> None:
        others = [item for item in self._held.items() if item[0] != folder]
        self._held = dict([*others, (folder, reading)][-_HELD_IN_MEMORY:])

    def _folders(self, story: Story) -> set[Path]:
        pattern = f"{_story_key(story)}-*"
        return {*self._root.glob(pattern), *(folder for folder in self._held if folder.match(pattern))}

    def _entries(self) -> list[tuple[float, Path, int]]:
        """When each was last used, and its bytes, the latest first."""
        entries = []
        for path in self._root.glob("*"):
            with suppress(FileNotFoundError):
                entries.append((path.stat().st_mtime, path, _bytes_in(path)))
        return sorted(entries, reverse=True)

    def _trim(self) -> None:
        total, self._room = 0, _SLACK * self.max_bytes
        for _, path, size in self._entries():
            total += size
            if total > self.max_bytes - self._room and path not in self._in_use:
                self._discard(path)

    def _discard(self, path: Path) -> None:
        with self._lock:
            self._held = {folder: reading for folder, reading in self._held.items() if folder != path}
        try:
            if path.is_dir():
                (path / _FINISHED).unlink(missing_ok=True)
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:  # Windows keeps a file that is mapped into memory
            logging.getLogger(__name__).warning("%s could not be removed: %s", path, error)


def _bytes_in(path: Path) -> int:
    with suppress(OSError):  # another process may be removing it
        return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
    return 0


@lru_cache(maxsize=1)
def _readings_in(home: Path) -> Readings:
    return Readings(home / FOLDER)


def _copy_if_shipped(model: Model, story: Story, folder: Path) -> None:
    from meicore.samples.readings import shipped_folder

    for file in shipped_folder(model.reader, story).glob("*"):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / file.name).exists():
                shutil.copyfile(file, folder / file.name)


@lru_cache(maxsize=4)
def _story_key(story: Story) -> str:
    return _digest(f"{[tuple(span) for span in story.excluded]}{story.text}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
