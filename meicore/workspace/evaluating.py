"""Try models against saved gold: at once if it has been done before, and only when asked if it is slow or costly."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

from meicore.evaluation.honesty import caveats
from meicore.evaluation.outcome import Findings, Outcome, casts_to_link, find
from meicore.evaluation.readings import read_for_scoring
from meicore.evaluation.sweep import total_cost
from meicore.model import Cost, Model, Progress, Reading
from meicore.samples.readings import shipped_folder
from meicore.store import GoldRecord, StoryRecord
from meicore.story import Annotation
from meicore.work import Work
from meicore.workspace import Job, Workspace
from meicore.workspace.sweeps import Sweeps, sweep_key
from meicore.workspace.versions import Version

_HELD_IN_MEMORY = 256
_JOBS_AT_A_TIME = 8
_FEW_TRIALS = 2


class Trial(NamedTuple):
    """The model is given the gold's typed names, and never anyone's decisions."""

    record: StoryRecord
    gold: GoldRecord
    model: str
    pinned: bool = False
    """It is also shown one gold mention of each entity."""
    gold_mentions: bool = False
    """It is also told where the mentions are."""

    @property
    def key(self) -> Hashable:
        # A deleted gold's id may be used again.
        return "evaluate", self.gold.id, self.gold.created_at, self.model, self.pinned, self.gold_mentions


class Unread(NamedTuple):
    """The story must be read first, in about this long."""

    seconds: float


class Halted(NamedTuple):
    """By this error, or with None by the user."""

    error: str | None


class _Leave(NamedTuple):
    may_read: bool
    may_spend: Cost | None = None


Ending = Outcome | Unread | Cost
State = Ending | Halted | Job[Ending] | None
"""None while it waits for room among the jobs."""


class Evaluator:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._models = workspace, workspace.models
        self._sweeps = Sweeps(workspace.home / "sweeps")
        self._attempts: dict[Hashable, _Leave | Job[Ending] | Halted] = {}
        self._outcomes: dict[tuple[Hashable, str], Outcome] = {}
        self._loaded: set[str] = set()

    def finished(self, trial: Trial) -> Outcome | None:
        """This starts nothing. Until a job has loaded the model, its stored sweeps cannot be told from stale ones."""
        return self._recall(trial, self._models.model(trial.model)) if trial.model in self._loaded else None

    def states(self, trials: Sequence[Trial]) -> list[State]:
        """How far each has got. Work that is allowed, or is free and quick, is started, a few jobs at each call."""
        states: list[State] = []
        for trial in trials:
            state = self.finished(trial) or self._next_step(trial, is_among_many=len(trials) > _FEW_TRIALS)
            has_room = sum(isinstance(other, Job) for other in states) < _JOBS_AT_A_TIME
            states.append((self._start(trial, state) if has_room else None) if isinstance(state, _Leave) else state)
        return states

    def allow(self, trial: Trial, cost: Cost | None = None) -> None:
        """Let it read the story, and spend that much. If it proves to cost anything else, it asks again.

        An outcome with failed passages is never stored, so this also has it made afresh. The leave to read outlasts a
        restart, and the leave to spend does not.
        """
        self._outcomes = {key: outcome for key, outcome in self._outcomes.items() if key[0] != trial.key}
        self._attempts[trial.key] = _Leave(may_read=True, may_spend=cost)
        self._sweeps.note_request(trial.key)

    def stop(self, trials: Sequence[Trial]) -> None:
        for trial in reversed(trials):
            self._sweeps.drop_request(trial.key)
            if isinstance(job := self._attempts.get(trial.key), Job):
                job.stop()
            else:
                self._attempts[trial.key] = Halted(None)

    def _next_step(self, trial: Trial, *, is_among_many: bool) -> State | _Leave:
        attempt = self._attempts.get(trial.key)
        if isinstance(attempt, _Leave | Halted) or (attempt and attempt.is_active):
            return attempt
        if attempt and attempt.result is None:
            return Halted(attempt.error)
        if attempt and isinstance(attempt.result, Cost):
            return attempt.result
        may_read = self._sweeps.is_requested(trial.key) or self._is_quick(trial, is_among_many=is_among_many)
        if attempt and isinstance(attempt.result, Unread) and not may_read:
            return attempt.result
        return _Leave(may_read)

    def _start(self, trial: Trial, leave: _Leave) -> Job[Ending]:
        work, on_end = partial(self._run, trial, leave), partial(self._sweeps.drop_request, trial.key)
        job = self._models.start(trial.record.revision_id, trial.key, work, on_end)
        self._attempts[trial.key] = job
        return job

    def _run(self, trial: Trial, leave: _Leave, progress: Progress) -> Ending:
        model = self._models.model(trial.model)
        self._loaded.add(trial.model)
        if outcome := self._recall(trial, model):
            return outcome
        work = self._gold(trial)
        gold = work.annotation
        if (reading := self._reading(trial, model, gold, leave.may_read, progress)) is None:
            return Unread(model.reading_seconds(trial.record.words))
        cost = total_cost([model.cost(reading, cast) for cast in casts_to_link(gold, pinned=trial.pinned)])
        if cost and cost != leave.may_spend:
            return cost
        findings = find(model, reading, gold, progress, pinned=trial.pinned)
        if not findings.untagged:
            self._sweeps.save(_sweep_key(trial, model, gold), findings)
        return self._hold(trial, model, work, findings)

    def _reading(
        self, trial: Trial, model: Model, gold: Annotation, may_read: bool, progress: Progress
    ) -> Reading | None:
        if trial.gold_mentions:
            return read_for_scoring(model, gold, gold_mentions=True, progress=progress) if may_read else None
        if (shipped := model.recall(gold.story, shipped_folder(model.reader, gold.story))) is not None:
            return shipped
        return self._models.reading(model, gold.story, progress) if may_read else None

    def _is_quick(self, trial: Trial, *, is_among_many: bool) -> bool:
        """Short readings add up, so of many stories only those that have been read already count."""
        if trial.gold_mentions:
            return False
        story = self._gold(trial).annotation.story
        if is_among_many:
            return self._models.has_read(story, trial.model)
        return self._models.is_quick(trial.record, story, trial.model)

    def _recall(self, trial: Trial, model: Model) -> Outcome | None:
        if outcome := self._outcomes.get(_memory_key(trial, model)):
            return outcome
        work = self._gold(trial)
        findings = self._sweeps.load(_sweep_key(trial, model, work.annotation))
        return self._hold(trial, model, work, findings) if findings else None

    def _hold(self, trial: Trial, model: Model, work: Work, findings: Findings) -> Outcome:
        outcome = Outcome(work.annotation, findings, caveats(model, work))
        self._outcomes = dict([*self._outcomes.items(), (_memory_key(trial, model), outcome)][-_HELD_IN_MEMORY:])
        self._attempts.pop(trial.key, None)
        self._sweeps.drop_request(trial.key)
        return outcome

    def _gold(self, trial: Trial) -> Work:
        return self.workspace.versions.work(trial.record, Version(trial.gold.name, gold=trial.gold))


def _memory_key(trial: Trial, model: Model) -> tuple[Hashable, str]:
    return trial.key, model.version


def _sweep_key(trial: Trial, model: Model, gold: Annotation) -> str:
    return sweep_key(model, gold, pinned=trial.pinned, gold_mentions=trial.gold_mentions)
