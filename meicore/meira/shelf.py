"""Keep a reading on disk as it grows, so that its start can be linked at once and a stopped one resumes."""

import logging
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, tensor

from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.meira.reading import MeiraReading, from_tensors, join_readings
from meicore.story import Story

_WHOLE = "reading.safetensors"
_log = logging.getLogger(__name__)


class Stretch(NamedTuple):
    reading: MeiraReading
    recent_vectors: Tensor
    """Of the last nodes so far, which the next ones are scored against."""


class Shelf:
    """It is only a cache: what cannot be written or loaded is read again."""

    def __init__(self, story: Story, folder: Path) -> None:
        self._story, self._folder = story, folder

    def recall(self) -> MeiraReading | None:
        if whole := self.whole():
            return whole
        parts = [stretch.reading for stretch in self.stretches()]
        return join_readings(parts) if parts else self.whole()

    def whole(self) -> MeiraReading | None:
        tensors = self._load(_WHOLE)
        return from_tensors(self._story, len(self._story.text), tensors) if tensors else None

    def stretches(self) -> list[Stretch]:
        """Each file is named after the offset at which the last one ends, so a lost file leaves no gap."""
        found, start = [], 0
        while tensors := self._load(_stretch_file(start)):
            start = int(tensors["read_to"])
            found.append(Stretch(from_tensors(self._story, start, tensors), tensors["recent_vectors"]))
        return found

    def add(self, start: int, stretch: Stretch) -> None:
        extras = {"read_to": tensor(stretch.reading.read_to), "recent_vectors": stretch.recent_vectors}
        self._save(_stretch_file(start), stretch.reading.tensors() | extras)

    def finish(self, reading: MeiraReading) -> None:
        if self._save(_WHOLE, reading.tensors()):
            for path in self._folder.glob(_stretch_file("*")):
                _remove(path)

    def _load(self, name: str) -> dict[str, Tensor] | None:
        try:
            return load_file(self._folder / name)
        except FileNotFoundError:
            return None
        except (OSError, SafetensorError) as error:
            _log.warning("Reading again, because %s cannot be loaded: %s", self._folder / name, error)
            return None

    def _save(self, name: str, tensors: dict[str, Tensor]) -> bool:
        try:
            replace_file(self._folder / name, save({key: value.cpu().contiguous() for key, value in tensors.items()}))
        except MeiError as error:
            _log.warning("The reading could not be kept. %s", error)
            return False
        return True


def _stretch_file(start: int | str) -> str:
    return f"from-{start}.safetensors"


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:  # Windows keeps a file that is mapped
        _log.info("%s could not be removed: %s", path, error)
