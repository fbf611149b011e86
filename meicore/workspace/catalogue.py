"""The models on offer, and what is known of each on this machine, so that a page need not load one to say so."""

import logging
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from threading import Lock

from pydantic import BaseModel

import meicore
from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.llm.settings import configured_model, load_configured, read_settings
from meicore.model import Model
from meicore.tagger import DEFAULT_MODEL, FAST_SUFFIX, LLM_PREFIX, MODELS

Loader = Callable[[str], Model]

_WEIGHTS = "weights.safetensors"
_SAMPLE_WORDS = 100_000


class Profile(BaseModel):
    reader: str
    device: str
    seconds_a_word: float
    stamp: str
    """A profile holds for as long as this does."""


class _Notes(BaseModel):
    prefers_fast: bool = False
    profiles: dict[str, Profile] = {}


def load_model(name: str) -> Model:
    return meicore.load(name).model


def sized(kind: str, *, fast: bool) -> str:
    return kind + FAST_SUFFIX * fast


def is_shipped(name: str) -> bool:
    return name.removesuffix(FAST_SUFFIX) in MODELS


class Catalogue:
    def __init__(self, home: Path, load: Loader = load_model) -> None:
        self._home, self._load = home, load
        self._file = home / "models.json"
        self._loading, self._writing = Lock(), Lock()
        self._learnt: dict[str, str] = {}

    def tuned(self) -> list[str]:
        """Each is named by the path of its folder."""
        return sorted(str(path.parent) for path in (self._home / "models").glob(f"[!.]*/{_WEIGHTS}"))

    def llm(self) -> str | None:
        return configured_model(self._home)

    def local_name(self, run_model: str) -> str | None:
        """What to load for a run's model, unless it is gone or is an LLM."""
        if is_shipped(run_model):
            return run_model
        return next((path for path in self.tuned() if Path(path).name == run_model), None)

    def cast_model(self, name: str) -> str:
        """The one that suggests a cast, from the reading that this one will use."""
        if is_shipped(name):
            return sized(DEFAULT_MODEL, fast=name.endswith(FAST_SUFFIX))
        if name.startswith(LLM_PREFIX):
            settings = read_settings(self._home)
            return sized(DEFAULT_MODEL, fast=bool(settings and settings.fast))
        return name

    def prefers_fast(self) -> bool:
        return self._notes().prefers_fast

    def prefer(self, fast: bool) -> None:
        with self._writing:
            self._write(self._notes().model_copy(update={"prefers_fast": fast}))

    def load(self, name: str) -> Model:
        """No model is held here. The library keeps the last few in memory, and notices new weights."""
        if name.startswith(LLM_PREFIX):
            return load_configured(self._home, name)
        with self._loading:
            model = self._load(name)
            if self._learnt.get(name) != (stamp := _stamp(name)):
                self._learn(name, model, stamp)
            return model

    def profiles(self) -> dict[str, Profile]:
        """Of those that have been loaded at any time since their weights, or torch, last changed."""
        return {name: profile for name, profile in self._notes().profiles.items() if profile.stamp == _stamp(name)}

    def unknown(self) -> list[str]:
        known = self.profiles()
        shipped = [sized(kind, fast=fast) for kind in MODELS for fast in (False, True)]
        return [name for name in (*shipped, *self.tuned()) if name not in known]

    def _learn(self, name: str, model: Model, stamp: str) -> None:
        pace = model.reading_seconds(_SAMPLE_WORDS) / _SAMPLE_WORDS
        profile = Profile(reader=model.reader, device=model.device, seconds_a_word=pace, stamp=stamp)
        self._learnt[name] = stamp
        try:
            with self._writing:
                self._write(self._notes().model_copy(update={"profiles": self.profiles() | {name: profile}}))
        except MeiError as error:
            logging.getLogger(__name__).warning("%s", error)

    def _notes(self) -> _Notes:
        try:
            return _Notes.model_validate_json(self._file.read_bytes())
        except (OSError, ValueError):
            return _Notes()

    def _write(self, notes: _Notes) -> None:
        replace_file(self._file, notes.model_dump_json(indent=2))


def _stamp(name: str) -> str:
    return _shipped_stamp() if is_shipped(name) else _folder_stamp(Path(name))


@cache
def _shipped_stamp() -> str:
    return f"{_folder_stamp(Path(str(files('meicore'))))} torch {version('torch')}"


def _folder_stamp(folder: Path) -> str:
    return " ".join(str(path.stat().st_mtime_ns) for path in sorted(folder.rglob(_WEIGHTS)))
