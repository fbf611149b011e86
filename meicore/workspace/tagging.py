"""Run a model for a desk: show the opening while the rest is read, ask before any cost, and note what was missed."""

from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from pydantic import BaseModel

from meicore.atomic import replace_file
from meicore.model import Cost, Model, Progress
from meicore.readings import Readings, is_finished
from meicore.store import DeskRecord
from meicore.story import Span
from meicore.tagger import make_cast
from meicore.workspace.desk import Desk
from meicore.workspace.sheet import Sheet

FIRST_PREVIEW_SECONDS = 2.0


class Outcome(NamedTuple):
    model: str
    mentions: int = 0
    asks: Cost | None = None
    """If so, nothing has been linked or sent. Run the model again, with this as the agreed cost."""


class _Gaps(BaseModel):
    desk: DeskRecord
    run_id: int | None
    passages: tuple[Span, ...]


class Tagging:
    def __init__(self, readings: Readings, gaps_folder: Path) -> None:
        self._readings, self._gaps_folder = readings, gaps_folder

    def run(self, desk: Desk, model: Model, name: str, agreed: Cost | None, progress: Progress) -> Outcome:
        """Edits made while the story is being read are heeded."""
        reading = self._readings.get(model, desk.story, _Preview(desk, model, self._readings, progress))
        sheet = desk.sheet()
        cast = make_cast(sheet.cast)
        if (cost := model.cost(reading, cast)) and not _covers(agreed, cost):
            return Outcome(name, asks=cost)
        result = model.link(reading, cast, *sheet.fixed_points(), progress=progress)
        progress("Storing the mentions", 1, 1)
        desk.show(result, sheet.basis)
        if result.untagged:
            gaps = _Gaps(desk=desk.record, run_id=desk.sheet().run_id, passages=result.untagged)
            replace_file(self._gaps_file(desk), gaps.model_dump_json())
        return Outcome(name, len(result.mentions))

    def untagged(self, desk: Desk, sheet: Sheet) -> tuple[Span, ...]:
        """The passages on which the sheet's run failed."""
        try:
            gaps = _Gaps.model_validate_json(self._gaps_file(desk).read_bytes())
        except (OSError, ValueError):
            return ()
        return gaps.passages if (gaps.desk, gaps.run_id) == (desk.record, sheet.run_id) else ()

    def forget(self, revision_id: int) -> None:
        for path in self._gaps_folder.glob(f"{revision_id}-*.json"):
            path.unlink(missing_ok=True)

    def _gaps_file(self, desk: Desk) -> Path:
        return self._gaps_folder / f"{desk.record.revision_id}-{desk.record.id}.json"


def _covers(agreed: Cost | None, cost: Cost) -> bool:
    if agreed is None or agreed.host != cost.host:
        return False
    return cost.input_tokens <= agreed.input_tokens and cost.output_tokens <= agreed.output_tokens


class _Preview:
    """Passes on the progress of reading, and at times tags what has been read.

    The wait doubles each time, so that all the previews together cost about as much as linking the story twice.
    """

    def __init__(self, desk: Desk, model: Model, readings: Readings, progress: Progress) -> None:
        self._desk, self._model, self._readings, self._progress = desk, model, readings, progress
        self._wait = FIRST_PREVIEW_SECONDS
        self._due = monotonic() + self._wait
        self._shown_to = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._progress(stage, done, total)
        if self._model.cheap_linking and 0 < done < total and monotonic() >= self._due:
            self._show(lambda *_: self._progress(stage, done, total))
            self._due = monotonic() + self._wait

    def _show(self, progress: Progress) -> None:
        sheet = self._desk.sheet()
        # Suggestions for the whole story are not given up for those of its opening.
        if len(sheet.pages) == 1 or not sheet.cast or (sheet.run and not sheet.is_partial):
            return
        reading = self._readings.recall(self._model, self._desk.story, afresh=True)
        if reading is None or reading.read_to <= self._shown_to or is_finished(reading):
            return
        opening = Span(0, reading.read_to)
        result = self._model.link(reading, make_cast(sheet.cast), *sheet.fixed_points(), opening, progress)
        # A run's entities are those that have been sought throughout.
        self._desk.show(replace(result, entities=()), sheet.basis)
        self._shown_to, self._wait = opening.end, 2 * self._wait
