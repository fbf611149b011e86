"""Background work, with the shipped weights. Only what any decent model gets right is asserted."""

import time
from threading import Event

import pytest

from meicore.errors import MeiError
from meicore.story import Entity, Role, Span, Story
from meicore.workspace.jobs import Jobs
from meicore.workspace.models import load_model
from meicore.workspace.readings import Readings

TEXT = "Ada Vale came down to the quay. She waved to Tom, and Tom waved back. Then Ada ran home, and Tom followed Ada."
SHE = Span(32, 35)


class Watched:
    """The real model, with a record of what it is asked."""

    def __init__(self, name, calls):
        self._model, self._calls = load_model(name), calls

    def __getattr__(self, name):
        return getattr(self._model, name)

    def read(self, story, progress):
        self._calls.append("read")
        return self._model.read(story, progress)

    def link(self, reading, cast, decisions=(), *more, **options):
        self._calls.append((list(cast), list(decisions)))
        return self._model.link(reading, cast, decisions, *more, **options)


@pytest.fixture
def calls():
    return []


@pytest.fixture
def restart(reopen, calls):
    return lambda: reopen(load=lambda name: Watched(name, calls))


@pytest.fixture
def workspace(restart):
    return restart()


def finished(job):
    result = job.wait(300)
    assert (job.is_active, job.error) == (False, None)
    return result


def test_a_story_is_read_once_for_any_cast_model_or_heatmap_and_across_a_restart(workspace, restart, new_desk, calls):
    desk = new_desk(TEXT, ["Ada"])
    names = [suggestion.entity.name for suggestion in finished(workspace.models.suggest_cast(desk))]
    assert any("Ada" in name for name in names)
    finished(workspace.models.tag(desk, "meira-h"))

    workspace = restart()
    [record] = workspace.stories()
    desk = workspace.desk(record)
    desk.add_entities([Entity("Tom")])
    finished(workspace.models.tag(desk, "meira-s"))
    desk.review(None, desk.sheet())
    frame = finished(workspace.models.evaluate(record, desk.save_gold("First"), "meira-s"))

    assert calls.count("read") == 1
    assert frame[frame["targets"] == 2]["f1"].min() > 0.5


def test_decisions_reach_the_linker_and_survive_it_but_never_reach_the_heatmap(workspace, new_desk, calls):
    desk = new_desk(TEXT, ["Ada", "Tom"])
    desk.assign([SHE], "Tom")
    for model in ("meira-h", "meira-s"):
        finished(workspace.models.tag(desk, model))
        assert [(m.span, m.entity) for m in calls[-1][1]] == [(SHE, "Tom")]
        assert [(m.entity, m.status) for m in desk.sheet().mentions() if m.span == SHE] == [("Tom", "checked")]
        desk.add_entities([Entity("the quay", pins=(Span(22, 30),))])

    desk.review(None, desk.sheet())
    calls.clear()
    finished(workspace.models.evaluate(workspace.stories()[0], desk.save_gold("First"), "meira-h"))
    assert calls
    assert not any(decisions or any(entity.pins for entity in cast) for cast, decisions in calls)


def test_a_narrator_or_a_new_name_re_tags_the_story_unasked(workspace, new_desk, calls):
    def tags():
        deadline = time.monotonic() + 120
        while (outlook := workspace.models.relinker.attend(desk, 0)[1]).stage != "done":
            assert time.monotonic() < deadline, outlook
            time.sleep(0.02)
        return {(mention.text, mention.entity) for mention in desk.sheet().mentions()}

    desk = new_desk(f"{TEXT} I saw it all from my window.", ["Ada", "Bea"])
    finished(workspace.models.tag(desk, "meira-h"))
    before = tags()
    desk.set_voice(Span(0, len(desk.story.text)), Role.NARRATOR, "Bea")
    assert {("I", "Bea"), ("my", "Bea")} <= tags() - before
    desk.undo()
    assert tags() == before
    desk.add_entities([Entity("Tom")])
    assert ("Tom", "Tom") in tags()
    assert calls.count("read") == 1


def test_an_empty_cast_is_refused_before_any_reading(workspace, new_desk, calls):
    with pytest.raises(MeiError, match="cast is empty"):
        workspace.models.tag(new_desk(TEXT, []), "meira-h")
    assert calls == []


def test_a_damaged_reading_is_made_again_and_a_deleted_story_leaves_none(workspace, restart, new_desk, calls, tmp_path):
    desk = new_desk(TEXT)
    finished(workspace.models.suggest_cast(desk))
    [path] = (tmp_path / "readings").iterdir()
    path.write_bytes(b"cut short")
    finished(restart().models.suggest_cast(desk))
    assert calls.count("read") == 2
    workspace.delete_story(workspace.stories()[0])
    assert not path.exists()


def test_the_oldest_readings_go_when_the_cache_is_full(tagger, tmp_path):
    readings, stories = Readings(tmp_path, max_bytes=1), [Story("Ada ran."), Story("Bea hid.")]
    for story in stories:
        readings.get(tagger.model, story, lambda *_: None)
    assert [Readings(tmp_path).has(story) for story in stories] == [False, True]


def test_jobs_run_one_at_a_time_are_not_started_twice_and_can_be_stopped():
    jobs, begun, go_on = Jobs(), Event(), Event()

    def slow(progress):
        progress("Reading", 1, 4)
        begun.set()
        go_on.wait()
        progress("Reading", 2, 4)
        return "slow"

    first, second = jobs.start(1, "read", slow), jobs.start(2, "read", lambda progress: "quick")
    assert begun.wait(10)
    assert jobs.start(1, "read", slow) is first
    assert (first.stage, first.fraction, second.wait(0.05)) == ("Reading", 0.25, None)
    jobs.stop(1)
    go_on.set()
    assert (second.wait(10), first.result, first.error) == ("quick", None, None)


def test_a_failed_job_says_so_and_the_next_still_runs():
    jobs = Jobs()
    failed, following = jobs.start(1, "a", lambda progress: 1 / 0), jobs.start(1, "b", lambda progress: "done")
    assert following.wait(10) == "done"
    assert "ZeroDivisionError" in failed.error
