"""Sweeps on disk: the finished ones, and a note of each that is waited for. They hold none of a story's words."""

import hashlib
import logging
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

import meicore
from meicore.evaluation.outcome import Findings
from meicore.model import Model
from meicore.story import Annotation

MOST_KEPT = 2_000
_FINDINGS = TypeAdapter(Findings)
_log = logging.getLogger(__name__)


class Sweeps:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, key: str) -> Findings | None:
        try:
            return _FINDINGS.validate_json((self._folder / f"{key}.json").read_bytes())
        except (OSError, ValidationError):
            return None

    def save(self, key: str, findings: Findings) -> None:
        """Past the limit, the oldest go."""
        try:
            self._folder.mkdir(exist_ok=True)
            (self._folder / f"{key}.json").write_bytes(_FINDINGS.dump_json(findings))
            for path in sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-MOST_KEPT]:
                path.unlink()
        except OSError as error:
            _log.warning("The sweep could not be kept in %s: %s", self._folder, error)

    def note_request(self, trial: Hashable) -> None:
        """So that work which a restart cuts short need not be asked for again."""
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            self._request(trial).touch()

    def is_requested(self, trial: Hashable) -> bool:
        return self._request(trial).exists()

    def drop_request(self, trial: Hashable) -> None:
        with suppress(OSError):
            self._request(trial).unlink()

    def _request(self, trial: Hashable) -> Path:
        return self._folder / f"{_digest(trial)}.requested"


def sweep_key(model: Model, gold: Annotation, *, pinned: bool, gold_mentions: bool) -> str:
    """It changes with anything that the result depends on."""
    marks = (gold.text, gold.story.excluded, gold.entities, gold.mentions, gold.reviewed)
    return _digest((_code_stamp(), model.name, model.version, pinned, gold_mentions, marks))


def _digest(inputs: object) -> str:
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]


@cache
def _code_stamp() -> int:
    """Another release may link differently with the same weights."""
    return max(path.stat().st_mtime_ns for path in Path(meicore.__file__).parent.rglob("*.py"))
