"""Trials of the name-matching model, which is real and quick, with a spy on what it is given."""

from dataclasses import replace
from threading import Event

import pytest

import meicore
from meicore import Entity, MeiError, Span, Story
from meicore.evaluation.outcome import Outcome
from meicore.model import Cost
from meicore.samples import samples
from meicore.workspace import Job
from meicore.workspace.evaluating import Evaluator, Halted, Trial, Unread
from meicore.workspace.jobs import MAX_WAITING

TEXT = "Ada met Bea. She waved to Bea."


class Spy:
    def __init__(self):
        self._model = meicore.load("names").model
        self.links, self.reads = [], []
        self.price, self.spoil = None, lambda result: result

    def __getattr__(self, name):
        return getattr(self._model, name)

    def read(self, story, progress, *, folder=None, spans=None):
        self.reads.append(spans)
        return self._model.read(story, spans=spans)

    def recall(self, story, folder):
        return None

    def cost(self, reading, cast):
        return self.price

    def link(self, reading, cast, decisions=(), voices=(), progress=None):
        self.links.append((cast, decisions, voices))
        return self.spoil(self._model.link(reading, cast))


@pytest.fixture
def spy():
    return Spy()


@pytest.fixture
def workspace(reopen, spy):
    return reopen(load=lambda name: spy)


@pytest.fixture
def new_trial(workspace, new_desk):
    def make(text=TEXT):
        desk = new_desk(text, names=["Bea"])
        desk.add_entities([Entity("Ada", pins=(Span(0, 3),))])
        desk.assign([Span(0, 3), Span(13, 16)], "Ada")
        desk.assign([Span(8, 11)], "Bea")
        desk.review(None, desk.sheet())
        desk.save_gold("First")
        return Trial(workspace.stories()[0], desk.golds()[0], "names")

    return make


def settled(evaluator, *trials):
    while jobs := [state for state in evaluator.states(trials) if isinstance(state, Job)]:
        for job in jobs:
            job.wait()
    states = evaluator.states(trials)
    return states if len(trials) > 1 else states[0]


def test_each_cast_is_linked_once_and_the_model_sees_no_decision_or_pin(workspace, new_trial, spy):
    outcome = settled(Evaluator(workspace), new_trial())
    assert [[entity.name for entity in cast] for cast, _, _ in spy.links] == [["Ada"], ["Bea"], ["Bea", "Ada"]]
    assert not any(decisions or voices or any(e.pins for e in cast) for cast, decisions, voices in spy.links)
    assert outcome.cells(False)["f1"].tolist() == pytest.approx([2 / 3] * 4)
    assert outcome.cell_errors(1, 1, False)["text"].tolist() == ["She"]


def test_a_sweep_outlasts_a_restart_but_not_new_weights_or_a_damaged_file(workspace, reopen, new_trial, spy):
    trial = new_trial()
    first = settled(Evaluator(workspace), trial)
    restarted = Evaluator(reopen(load=lambda name: spy))
    assert settled(restarted, trial).cells(True).equals(first.cells(True))
    assert len(spy.links) == 3

    spy.version = "2"
    settled(restarted, trial)
    assert len(spy.links) == 6

    for path in (workspace.home / "sweeps").iterdir():
        assert "Ada" not in path.read_text()
        path.write_text('{"tags": [[')
    assert settled(Evaluator(workspace), trial).cells(True).equals(first.cells(True))


def test_a_sweep_that_cannot_be_stored_is_still_shown(workspace, new_trial):
    (workspace.home / "sweeps").write_text("in the way")
    assert isinstance(settled(Evaluator(workspace), new_trial()), Outcome)


def test_nothing_is_spent_until_the_whole_cost_is_agreed(workspace, new_trial, spy):
    evaluator, trial, spy.price = Evaluator(workspace), new_trial(), Cost(100, 10, "one.test")
    asked = settled(evaluator, trial)
    assert asked == Cost(300, 30, "one.test")

    spy.price = Cost(100, 10, "another.test")
    evaluator.allow(trial, asked)
    asked = settled(evaluator, trial)
    assert (asked.host, spy.links) == ("another.test", [])

    evaluator.allow(trial, asked)
    assert isinstance(settled(evaluator, trial), Outcome)


def test_a_long_story_and_gold_mentions_are_read_only_when_asked(workspace, new_trial, spy):
    evaluator = Evaluator(workspace)
    trials = [new_trial(TEXT + " Rain fell." * 4_000), new_trial()._replace(gold_mentions=True)]
    assert [type(state) for state in settled(evaluator, *trials)] == [Unread, Unread]
    assert spy.reads == []

    for trial in trials:
        evaluator.allow(trial)
        outcome = settled(evaluator, trial)
    assert spy.reads == [None, [(0, 3), (8, 11), (13, 16)]]
    assert outcome.cells(False)["fp"].sum() == 0


def test_work_that_was_asked_for_goes_on_after_a_restart_unless_it_was_stopped(workspace, reopen, new_trial, spy):
    evaluator = Evaluator(workspace)
    wanted, stopped = (new_trial(f"{TEXT} {n}" + " Rain fell." * 4_000) for n in range(2))
    evaluator.allow(wanted)
    evaluator.allow(stopped)
    evaluator.stop([stopped])

    restarted = Evaluator(reopen(load=lambda name: spy))
    assert [type(state) for state in settled(restarted, wanted, stopped)] == [Outcome, Unread]
    assert [path.suffix for path in (workspace.home / "sweeps").iterdir()] == [".json"]


def test_a_job_that_was_stopped_from_the_list_of_jobs_stays_stopped_after_a_restart(workspace, reopen, new_trial, spy):
    evaluator, trial, go_on = Evaluator(workspace), new_trial(TEXT + " Rain fell." * 4_000), Event()
    workspace.models.start(trial.record.revision_id, "in the way", lambda progress: go_on.wait())
    evaluator.allow(trial)
    [job] = evaluator.states([trial])
    job.stop()
    go_on.set()
    assert isinstance(settled(Evaluator(reopen(load=lambda name: spy)), trial), Unread)


def test_an_agreed_cost_is_asked_for_again_after_a_restart(workspace, reopen, new_trial, spy):
    evaluator, trial, spy.price = Evaluator(workspace), new_trial(), Cost(100, 10, "one.test")
    evaluator.allow(trial, asked := settled(evaluator, trial))
    assert (settled(Evaluator(reopen(load=lambda name: spy)), trial), spy.links) == (asked, [])


def test_more_stories_than_the_queue_holds_wait_to_be_asked_and_are_all_scored(workspace, new_trial):
    evaluator, trials = Evaluator(workspace), [new_trial(f"{TEXT} {n}") for n in range(MAX_WAITING + 1)]
    assert {type(state) for state in settled(evaluator, *trials)} == {Unread}

    for trial in trials:
        evaluator.allow(trial)
    evaluator.stop(trials[-2:])
    assert [type(state) for state in settled(evaluator, *trials)] == [Outcome] * (len(trials) - 2) + [Halted] * 2


def test_a_failure_is_reported_once_and_failed_passages_are_not_stored(workspace, new_trial, spy):
    def refuse(result):
        raise MeiError("The server is down.")

    evaluator, trial, spy.spoil = Evaluator(workspace), new_trial(), refuse
    assert (settled(evaluator, trial), len(spy.links)) == (Halted("The server is down."), 1)

    spy.spoil = lambda result: replace(result, untagged=(Span(13, 30),))
    evaluator.allow(trial)
    assert settled(evaluator, trial).untagged == [(13, 30)]

    spy.spoil = lambda result: result
    evaluator.allow(trial)
    assert settled(evaluator, trial).untagged == []


def test_gold_of_an_earlier_text_is_scored_on_that_text(workspace, new_trial):
    trial = new_trial()
    workspace.revise(trial.record, Story(f"Then {TEXT}"))
    outcome = settled(Evaluator(workspace), trial._replace(record=workspace.stories()[0]))
    assert (outcome.gold.text, outcome.cells(False)["tp"].tolist()) == (TEXT, [1] * 4)


def test_the_outcome_says_when_the_model_knows_the_story(workspace, spy):
    spy.was_trained_on = lambda story: True
    record = workspace.open_sample(samples()[0])
    outcome = settled(Evaluator(workspace), Trial(record, workspace.desk(record).golds()[0], "names"))
    assert "was trained on" in outcome.caveats[0]
