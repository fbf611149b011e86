"""Fine-tune a model on saved gold, and put the result where the app finds it."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

import meicore
from meicore.errors import MeiError
from meicore.model import Progress
from meicore.tagger import DEFAULT_MODEL
from meicore.training.gold import Reviewed, gold_examples
from meicore.training.holding_out import Scores, count_mentions, score_on, split_gold
from meicore.workspace.catalogue import is_shipped
from meicore.workspace.gold_sources import Source

RECORD_FILE = "tuning.json"
EPOCHS = 4
_LEARNING_RATE, _TOP_LAYERS = 1e-4, 6
_READINGS_AN_EPOCH = 4
"""An epoch takes as long as reading its text this many times."""
_SECONDS_TO_LOAD = 10
_LEAST_GAIN = 0.5
_MODEL_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")


class Outcome(NamedTuple):
    before: Scores
    after: Scores

    @property
    def is_better(self) -> bool:
        return all(round(new - old, 1) >= _LEAST_GAIN for old, new in zip(self.before, self.after, strict=True))


def model_folder(home: Path, name: str | None) -> Path:
    """By default the first free name, which stays free until a run has finished."""
    if name is None:
        return next(folder for number in count(1) if not (folder := home / "models" / f"tuned-{number}").exists())
    if is_shipped(name):
        raise MeiError(f"“{name}” is the name of a shipped model. Choose another.")
    if not _MODEL_NAME.fullmatch(name):
        raise MeiError(f"“{name}” cannot name a model. Use up to 60 letters, digits, spaces and hyphens.")
    return home / "models" / name


class Tuning:
    """A run that has been checked and planned. Making one trains nothing, and downloads nothing."""

    def __init__(
        self,
        sources: Sequence[Source],
        start: Path | None,
        output: Path,
        *,
        fast: bool,
        epochs: int,
        encoder: Path | None,
    ) -> None:
        """With no `start`, it starts from the shipped weights."""
        if output.exists() and (output.is_file() or any(output.iterdir())):
            raise MeiError(f"{output} exists already, and a model is never overwritten. Choose another name.")
        self.sources = [(source, Reviewed.of(source.work)) for source in sources]
        golds = [gold for _, gold in self.sources]
        split_gold(golds)  # too little gold is refused before the slow imports

        from meicore.meira.weights import shipped_weights

        self.output, self._epochs, self._encoder = output, epochs, encoder
        self._start = start or shipped_weights(fast=fast)
        self.base = meicore.load(start or DEFAULT_MODEL, fast=fast, encoder=encoder).model
        self.split = split_gold(golds, self.base.was_trained_on)

    @property
    def seconds(self) -> float:
        """A rough forecast for this machine."""
        learnt = sum(len(gold.text.split()) for gold in self.split.training)
        scored = sum(len(gold.story.text.split()) for gold in self.split.held_out)
        words = learnt * (1 + _READINGS_AN_EPOCH * self._epochs) + 2 * scored
        return _SECONDS_TO_LOAD + self.base.reading_seconds(round(words))

    def run(self, home: Path, progress: Progress) -> Outcome:
        """Run again after a stop, it resumes. The output folder appears only once it is complete."""
        from meicore.training.recipe import Schedule, refine

        with _work_folder(home, self.output) as work:
            draft = work / "model"
            refine(
                self._start,
                gold_examples(self.split.training),
                draft,
                Schedule(everything=self._epochs, learning_rate=_LEARNING_RATE),
                top_layers=_TOP_LAYERS,
                work=work,
                encoder_files=self._encoder,
                progress=progress,
            )
            tuned = meicore.load(draft, encoder=self._encoder).model
            scores = (score_on(model, self.split.held_out, work / "readings", progress) for model in (self.base, tuned))
            outcome = Outcome(*scores)
            record = json.dumps(self._record(tuned.version, outcome), indent=2, ensure_ascii=False)
            (draft / RECORD_FILE).write_text(record + "\n", encoding="utf-8", errors="replace")
            # An empty folder that is there already may be a link, a mount or the current one, so it is filled.
            for part in sorted(draft.iterdir()) if self.output.exists() else [draft]:
                shutil.move(part, self.output)
        return outcome

    def _record(self, version: str, outcome: Outcome) -> dict[str, Any]:
        return {
            "version": version,
            "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "base": {"name": self.base.name, "version": self.base.version},
            "epochs": self._epochs,
            "gold": [_gold_record(source, gold) for source, gold in self.sources],
            "trained_on": {"parts": _titles(self.split.training), "mentions": count_mentions(self.split.training)},
            "held_out": {"parts": _titles(self.split.held_out), "mentions": count_mentions(self.split.held_out)},
            "before": outcome.before._asdict(),
            "after": outcome.after._asdict(),
            "better": outcome.is_better,
        }


def _gold_record(source: Source, gold: Reviewed) -> dict[str, Any]:
    origin, content = source.work.origin, repr((gold.text, gold.ranges, gold.decisions))
    return {
        "story": gold.story.title,
        "version": origin.gold,
        "annotator": origin.annotator,
        "saved_at": origin.changed_at and origin.changed_at.isoformat(timespec="seconds"),
        "file": source.file,
        "mentions": len(gold.mentions),
        "checksum": _checksum(content),
    }


def _titles(golds: Sequence[Reviewed]) -> list[str]:
    return [gold.story.title for gold in golds]


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


@contextmanager
def _work_folder(home: Path, output: Path) -> Iterator[Path]:
    """It outlasts a run that fails or is stopped, and one run at a time has it."""
    work = home / "training" / _checksum(str(output.resolve()))
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output.parent).close()
        work.mkdir(parents=True, exist_ok=True)
        with FileLock(work.with_suffix(".lock"), timeout=0):
            yield work
            shutil.rmtree(work, ignore_errors=True)  # Windows keeps a file that is mapped
    except Timeout:
        raise MeiError(f"Another run is already training {output}. Wait for it, or choose another name.") from None
    except OSError as error:
        raise MeiError(
            f"Cannot write {error.filename or work}: {error.strerror}. Free some space or choose another folder, "
            "and run the command again."
        ) from error
