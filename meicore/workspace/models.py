"""What the models do for a workspace: suggest a cast, tag a desk's story, and be scored against gold."""

from collections.abc import Callable, Hashable
from functools import cache
from threading import Lock
from typing import Any

import pandas as pd

import meicore
from meicore.evaluation.sweep import sweep
from meicore.model import Model, Progress, Reading, Suggestion
from meicore.store import Run, Store, StoryRecord
from meicore.story import Story
from meicore.tagger import MODELS, make_cast
from meicore.workspace.desk import Desk
from meicore.workspace.jobs import Job, Jobs, Result
from meicore.workspace.readings import Readings
from meicore.workspace.relinking import Engine, Relinker

DEFAULT_MODEL = "meira-h"
QUICK_STORY_WORDS = 6_000

Loader = Callable[[str], Model]


def load_model(name: str) -> Model:
    return meicore.load(name).model


class Models:
    """Each task starts a job, and has a twin that finds the latest such job, if there was one since start-up."""

    def __init__(self, store: Store, readings: Readings, load: Loader) -> None:
        self._store = store
        self._readings = readings
        self._load = cache(load)
        self._loading = Lock()
        self._jobs = Jobs()
        self.relinker = Relinker(self._engine)

    def close(self) -> None:
        self.relinker.close()
        self._jobs.close()

    def model(self, name: str) -> Model:
        """This takes seconds the first time, so it is for jobs, and never for drawing a page."""
        with self._loading:
            return self._load(name)

    def reading(self, model: Model, story: Story, progress: Progress) -> Reading:
        """For jobs. Only what has not been read before is read."""
        return self._readings.get(model, story, progress)

    def start(self, revision_id: int, name: Hashable, work: Callable[[Progress], Result]) -> Job[Result]:
        """Queue work on a text. A job of that name that is still under way is returned instead."""
        return self._jobs.start(revision_id, name, work)

    def find(self, revision_id: int, name: Hashable) -> Job[Any] | None:
        """The latest such job. Only the most recent results are kept, and none outlasts a restart."""
        return self._jobs.find(revision_id, name)

    def device(self) -> str:
        return self.model(DEFAULT_MODEL).device

    def is_quick(self, record: StoryRecord, story: Story, name: str = DEFAULT_MODEL) -> bool:
        """Whether a task on this story takes seconds, and so may start unasked."""
        return record.words <= QUICK_STORY_WORDS or self._readings.has(story)

    def suggest_cast(self, desk: Desk) -> Job[list[Suggestion]]:
        def work(progress: Progress) -> list[Suggestion]:
            model = self.model(DEFAULT_MODEL)
            reading = self._readings.get(model, desk.story, progress)
            return model.suggest_cast(reading, progress)

        return self._jobs.start(desk.record.revision_id, "cast", work)

    def cast_job(self, desk: Desk) -> Job[list[Suggestion]] | None:
        return self._jobs.find(desk.record.revision_id, "cast")

    def namesakes(self, desk: Desk, name: str) -> list[Suggestion]:
        """The different people whom a name may mean. There are none until the story has been read."""
        if not self._readings.has(desk.story):
            return []
        model = self.model(DEFAULT_MODEL)
        reading = self._readings.cached(model, desk.story)
        return model.namesakes(reading, name) if reading else []

    def tag(self, desk: Desk, model_name: str) -> Job[int]:
        """Put new suggestions on the desk, and count them. Edits made while the story is being read are heeded."""

        def work(progress: Progress) -> int:
            model = self.model(model_name)
            reading = self._readings.get(model, desk.story, progress)
            sheet = desk.sheet()
            result = model.link(reading, make_cast(sheet.cast), *sheet.fixed_points(), progress=progress)
            progress("Storing the mentions", 1, 1)
            desk.show(result, sheet.basis)
            return len(result.mentions)

        make_cast(desk.sheet().cast)
        return self._jobs.start(desk.record.revision_id, ("tag", desk.record.id), work)

    def tag_job(self, desk: Desk) -> Job[int] | None:
        return self._jobs.find(desk.record.revision_id, ("tag", desk.record.id))

    def evaluate(self, record: StoryRecord, gold_id: int, model_name: str) -> Job[pd.DataFrame]:
        """The heatmap's frame. The model gets the gold's typed names, and neither pins nor decisions."""

        def work(progress: Progress) -> pd.DataFrame:
            model, gold = self.model(model_name), self._store.gold(gold_id)
            return sweep(model, self._readings.get(model, gold.story, progress), gold, progress=progress)

        return self._jobs.start(record.revision_id, ("evaluate", gold_id, model_name), work)

    def evaluation_job(self, record: StoryRecord, gold_id: int, model_name: str) -> Job[pd.DataFrame] | None:
        return self._jobs.find(record.revision_id, ("evaluate", gold_id, model_name))

    def stop(self, record: StoryRecord) -> None:
        """Stop all work on this story."""
        self._jobs.stop(record.revision_id)

    def _engine(self, story: Story, run: Run) -> Engine | None:
        """What made the run, if it can link again at once."""
        if run.model not in MODELS or not self._readings.has(story):
            return None
        model = self.model(run.model)
        is_fit = model.cheap_linking and model.version == run.model_version
        reading = self._readings.cached(model, story) if is_fit else None
        return Engine(model, reading) if reading else None
