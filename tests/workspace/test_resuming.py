"""Jobs across restarts and crashes, and their costs, with a model that the tests control."""

import os
import subprocess
import sys
from pathlib import Path
from threading import Event
from typing import NamedTuple

import pytest

from meicore.model import Cost, no_progress
from meicore.story import Annotation, Entity, Mention, Span, Story
from meicore.workspace import Workspace
from meicore.workspace.models import MOST_CRASHES

PATIENCE = 60
CRASH = 70


class Read(NamedTuple):
    story: Story
    read_to: int


class Puppet:
    """Tags the first word. It reads when `may_read` is set, and links when `may_link` is."""

    name, version, device, reader, cheap_linking = "meira-h", "1", "cpu", "puppet", False

    def __init__(self):
        self.at_work, self.may_read, self.may_link = Event(), Event(), Event()
        self.may_read.set()
        self.may_link.set()
        self.price, self.untagged, self.links = None, (), 0

    def read(self, story, progress, *, folder):
        try:
            self._await(self.may_read, progress)
        finally:
            folder.mkdir(parents=True, exist_ok=True)
        return Read(story, len(story.text))

    def reading_seconds(self, words):
        return words / 100

    def cost(self, reading, cast):
        return self.price and self.price._replace(input_tokens=self.price.input_tokens * len(cast))

    def suggest_cast(self, reading, progress):
        return []

    def link(self, reading, cast, decisions=(), voices=(), within=None, progress=no_progress):
        self.links += 1
        self._await(self.may_link, progress)
        mentions = (Mention(0, 3, "Ada", "Ada"),)
        return Annotation(reading.story, tuple(cast), mentions, model=self.name, untagged=self.untagged)

    def _await(self, leave, progress):
        while not leave.wait(0.005):
            self.at_work.set()
            progress("Working", 1, 2)


@pytest.fixture
def model():
    return Puppet()


@pytest.fixture
def loaded():
    return []


@pytest.fixture
def workspace(reopen, model, loaded):
    return reopen(load=lambda name: loaded.append(name) or model)


@pytest.fixture
def restart(reopen):
    def open_again(model):
        workspace = reopen(load=lambda name: model)
        workspace.models.resume()
        return workspace.models, workspace.desk(workspace.stories()[0])

    return open_again


def test_running_and_waiting_jobs_are_taken_up_again_by_the_app_alone(workspace, new_desk, model, reopen, restart):
    model.may_read.clear()
    desk = new_desk("Ada ran.")
    workspace.models.tag(desk, "meira-h")
    workspace.models.suggest_cast(desk)
    assert model.at_work.wait(PATIENCE)
    workspace.close()
    assert reopen().models.tag_job(desk) is None

    models, desk = restart(Puppet())
    assert (models.tag_job(desk).wait(PATIENCE).mentions, models.cast_job(desk).wait(PATIENCE)) == (1, [])
    assert desk.sheet().counts == {"Ada": 1}
    assert restart(Puppet())[0].tag_job(desk) is None


def test_a_stopped_job_and_a_damaged_ticket_are_not_taken_up(workspace, new_desk, model, restart, tmp_path):
    model.may_read.clear()
    desk = new_desk("Ada ran.")
    workspace.models.tag(desk, "meira-h")
    workspace.models.cancel(workspace.stories()[0])
    (tmp_path / "jobs" / "1-cast.json").write_text('{"task": "ca')
    models, desk = restart(Puppet())
    assert (models.tag_job(desk), models.cast_job(desk)) == (None, None)


def crash(home):
    workspace = Workspace(Path(home), load=lambda name: os._exit(CRASH))
    workspace.models.resume()
    desk = workspace.desk(workspace.stories()[0])
    (workspace.models.tag_job(desk) or workspace.models.tag(desk, "meira-h")).wait(PATIENCE)


def test_a_job_that_keeps_crashing_the_app_is_given_up_until_asked_for(new_desk, restart, tmp_path):
    new_desk("Ada ran.")
    command = [sys.executable, "-c", "import sys, test_resuming; test_resuming.crash(sys.argv[1])", tmp_path]
    for _ in range(MOST_CRASHES):
        assert subprocess.run(command, cwd=Path(__file__).parent, check=False).returncode == CRASH
    models, desk = restart(Puppet())
    assert "went down 3 times" in models.tag_job(desk).error
    assert models.tag(desk, "meira-h").wait(PATIENCE).mentions == 1


def test_a_cost_is_agreed_to_first_and_again_if_it_grows_or_the_app_restarts(workspace, new_desk, model, restart):
    def asked(agreed=None):
        return workspace.models.tag(desk, "meira-h", agreed).wait(PATIENCE).asks

    desk, model.price = new_desk("Ada ran.", ["Ada"]), Cost(100, 10, "llm.example")
    assert asked() == asked(model.price._replace(host=None)) == model.price
    desk.add_entities([Entity("Bea")])
    cost = asked(model.price)
    assert (cost.input_tokens, model.links) == (200, 0)

    model.may_link.clear()
    workspace.models.tag(desk, "meira-h", cost)
    assert model.at_work.wait(PATIENCE)
    workspace.close()
    models, desk = restart(model)
    assert (models.tag_job(desk).wait(PATIENCE).asks, model.links) == (cost, 1)


def test_passages_on_which_a_run_failed_are_remembered_for_that_run(workspace, new_desk, model, restart):
    desk, model.untagged = new_desk("Ada ran. She hid."), (Span(9, 17),)
    workspace.models.tag(desk, "meira-h").wait(PATIENCE)
    models, desk = restart(Puppet())
    assert models.tagging.untagged(desk, desk.sheet()) == model.untagged
    models.tag(desk, "meira-h").wait(PATIENCE)
    assert models.tagging.untagged(desk, desk.sheet()) == ()


def test_a_story_deleted_while_it_is_read_leaves_nothing(workspace, new_desk, model, tmp_path):
    model.may_read.clear()
    desk = new_desk("Ada ran.")
    job = workspace.models.tag(desk, "meira-h")
    assert model.at_work.wait(PATIENCE)
    workspace.delete_story(workspace.stories()[0])
    workspace.models.start(0, "next", lambda progress: None).wait(PATIENCE)
    assert (job.result, job.error, workspace.models.tag_job(desk), model.links) == (None, None, None, 0)
    assert list(tmp_path.glob("jobs/*")) == list(tmp_path.glob("readings/*")) == []


def test_a_novels_cast_waits_for_its_tagging_and_takes_the_same_size(workspace, new_desk, model, loaded):
    model.may_read.clear()
    desk = new_desk("Ada ran. " * 4000)
    workspace.models.suggest_cast(desk, "meira-s")
    assert model.at_work.wait(PATIENCE)
    workspace.models.tag(desk, "meira-s-fast")
    model.may_read.set()
    assert workspace.models.cast_job(desk).wait(PATIENCE) == []
    assert loaded == ["meira-h", "meira-s-fast", "meira-h-fast"]


def test_what_is_known_of_the_models_outlasts_a_restart_and_follows_new_weights(workspace, new_desk, reopen, tmp_path):
    weights = tmp_path / "models" / "mine" / "weights.safetensors"
    weights.parent.mkdir(parents=True)
    weights.touch()
    desk, tuned = new_desk("Ada ran."), str(weights.parent)
    workspace.models.survey()
    workspace.models.tag(desk, tuned).wait(PATIENCE)

    models = reopen(load=None).models
    assert (models.survey(), models.catalogue.tuned(), models.has_read(desk.story, tuned)) == (None, [tuned], True)
    assert models.catalogue.profiles()["coref-id-fast"].seconds_a_word == 0.01
    os.utime(weights, (0, 0))
    assert (models.catalogue.unknown(), models.has_read(desk.story, tuned)) == ([tuned], False)
