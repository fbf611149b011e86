"""Readings kept on disk, so that a story is read once however often it is linked."""

import hashlib
import logging
from functools import lru_cache
from pathlib import Path
from threading import Lock

from meicore.errors import MeiError
from meicore.model import Model, Progress, Reading
from meicore.story import Story

MAX_CACHE_BYTES = 4 * 2**30
_HELD_IN_MEMORY = 2
_log = logging.getLogger(__name__)


class Readings:
    """Past the size cap, those used longest ago go first. One thread at a time may call `get`, and any `cached`."""

    def __init__(self, folder: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._held: dict[Path, Reading] = {}
        self._lock = Lock()

    def has(self, story: Story) -> bool:
        """Whether any model has read it. This needs no model, and so is quick."""
        return bool(self._files(story)) or any(reading.story == story for reading in list(self._held.values()))

    def get(self, model: Model, story: Story, progress: Progress) -> Reading:
        if reading := self.cached(model, story):
            return reading
        path = self._path(model, story)
        reading = self._read(model, story, path, progress)
        with self._lock:
            return self._hold(path, reading)

    def cached(self, model: Model, story: Story) -> Reading | None:
        path = self._path(model, story)
        with self._lock:
            reading = self._held.pop(path, None) or self._load(story, path)
            return self._hold(path, reading) if reading else None

    def forget(self, story: Story) -> None:
        for path in self._files(story):
            _remove(path)

    def _hold(self, path: Path, reading: Reading) -> Reading:
        self._held = dict([*self._held.items(), (path, reading)][-_HELD_IN_MEMORY:])
        return reading

    def _path(self, model: Model, story: Story) -> Path:
        return self._folder / f"{_story_key(story)}-{_digest(model.reader)}.safetensors"

    def _files(self, story: Story) -> list[Path]:
        return list(self._folder.glob(f"{_story_key(story)}-*.safetensors"))

    def _load(self, story: Story, path: Path) -> Reading | None:
        from safetensors import SafetensorError

        from meicore.meira.reading import load_reading

        if not path.exists():
            return None
        try:
            path.touch()
            return load_reading(story, path)
        except (OSError, MeiError, SafetensorError) as error:
            _log.warning("Reading the story again, because %s cannot be loaded: %s", path, error)
            return None

    def _read(self, model: Model, story: Story, path: Path, progress: Progress) -> Reading:
        from safetensors import SafetensorError

        from meicore.meira.reading import save_reading

        reading = model.read(story, progress)
        partial = path.with_suffix(".partial")
        try:
            self._folder.mkdir(exist_ok=True)
            save_reading(reading, partial)
            partial.replace(path)
            self._trim(keep=path)
        except (OSError, SafetensorError) as error:
            # Minutes of reading are still good for as long as the app runs.
            _log.warning("The reading could not be kept in %s: %s", self._folder, error)
            _remove(partial)
        return reading

    def _trim(self, keep: Path) -> None:
        size = 0
        for path in sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime, reverse=True):
            size += path.stat().st_size
            if size > self._max_bytes and path != keep:
                _remove(path)


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        _log.warning("%s could not be removed: %s", path, error)


@lru_cache(maxsize=4)
def _story_key(story: Story) -> str:
    return _digest(f"{[tuple(span) for span in story.excluded]}{story.text}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
