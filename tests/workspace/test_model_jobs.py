"""Background work, with the shipped weights. Only what any decent model gets right is asserted."""

import shutil
import time
from threading import Event
from types import SimpleNamespace

import pytest

from meicore.errors import MeiError
from meicore.meira import reader
from meicore.meira.weights import shipped_weights
from meicore.model import no_progress
from meicore.readings import Readings
from meicore.story import Annotation, Entity, Role, Span, Story
from meicore.workspace import jobs, tagging
from meicore.workspace.catalogue import load_model

FAST = "meira-h-fast"
TEXT = "Ada Vale came down to the quay. She waved to Tom, and Tom waved back. Then Ada ran home, and Tom followed Ada."
SHE = Span(32, 35)


class Watched:
    """The real model, with a record of what it is asked."""

    def __init__(self, name, calls):
        self._model, self._calls = load_model(name), calls

    def __getattr__(self, name):
        return getattr(self._model, name)

    def read(self, story, progress, *, folder):
        kept = self._model.recall(story, folder)
        if kept is None or kept.read_to < len(story.text):
            self._calls.append("read" if kept is None else "read on")
        return self._model.read(story, progress, folder=folder)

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


def settle(workspace, desk, until="done"):
    """Returns the tags, once re-linking has come to that stage."""
    deadline = time.monotonic() + 120
    while (outlook := workspace.models.relinker.attend(desk, 0)[1]).stage != until:
        assert time.monotonic() < deadline, outlook
        time.sleep(0.02)
    assert outlook.problem is None
    return {(mention.text, mention.entity) for mention in desk.sheet().mentions()}


def test_a_story_is_read_once_for_any_cast_or_model_and_across_a_restart(workspace, restart, new_desk, calls):
    desk = new_desk(TEXT, ["Ada"])
    names = [suggestion.entity.name for suggestion in finished(workspace.models.suggest_cast(desk, FAST))]
    assert any("Ada" in name for name in names)
    finished(workspace.models.tag(desk, FAST))

    workspace = restart()
    [record] = workspace.stories()
    desk = workspace.desk(record)
    desk.add_entities([Entity("Tom")])
    finished(workspace.models.tag(desk, "meira-s-fast"))
    assert calls.count("read") == 1
    assert min(desk.sheet().counts[name] for name in ("Ada", "Tom")) >= 3


def test_decisions_reach_the_linker_and_survive_it(workspace, new_desk, calls):
    desk = new_desk(TEXT, ["Ada", "Tom"])
    desk.assign([SHE], "Tom")
    for model in (FAST, "meira-s-fast"):
        finished(workspace.models.tag(desk, model))
        assert [(m.span, m.entity) for m in calls[-1][1]] == [(SHE, "Tom")]
        assert [(m.entity, m.status) for m in desk.sheet().mentions() if m.span == SHE] == [("Tom", "checked")]
        desk.add_entities([Entity("the quay", pins=(Span(22, 30),))])


def test_a_narrator_or_a_new_name_re_tags_the_story_unasked(workspace, new_desk, calls):
    desk = new_desk(f"{TEXT} I saw it all from my window.", ["Ada", "Bea"])
    finished(workspace.models.tag(desk, FAST))
    before = settle(workspace, desk)
    desk.set_voice(Span(0, len(desk.story.text)), Role.NARRATOR, "Bea")
    assert {("I", "Bea"), ("my", "Bea")} <= settle(workspace, desk) - before
    desk.undo()
    assert settle(workspace, desk) == before
    desk.add_entities([Entity("Tom")])
    assert ("Tom", "Tom") in settle(workspace, desk)
    assert calls.count("read") == 1


def test_an_empty_cast_is_refused_before_any_reading(workspace, new_desk, calls):
    with pytest.raises(MeiError, match="cast is empty"):
        workspace.models.tag(new_desk(TEXT, []), FAST)
    assert calls == []


def test_a_damaged_reading_is_made_again_and_a_deleted_story_leaves_none(workspace, restart, new_desk, calls, tmp_path):
    desk = new_desk(TEXT)
    finished(workspace.models.suggest_cast(desk, FAST))
    [path] = (tmp_path / "readings").iterdir()
    for file in path.iterdir():
        file.write_bytes(b"cut short")
    finished(restart().models.suggest_cast(desk, FAST))
    assert calls.count("read") == 2
    workspace.delete_story(workspace.stories()[0])
    assert not path.exists()


def test_the_oldest_readings_go_when_the_cache_is_full_and_all_when_it_is_cleared(tagger, tmp_path):
    def kept():
        return [Readings(tmp_path).has(story, tagger.model.reader) for story in stories]

    readings, stories = Readings(tmp_path, max_bytes=1), [Story("Ada ran."), Story("Bea hid.")]
    for story in stories:
        readings.get(tagger.model, story, no_progress)
    assert kept() == [False, True]
    assert readings.size() > 0
    readings.clear()
    assert (kept(), readings.size(), readings.recall(tagger.model, stories[1])) == ([False, False], 0, None)


def test_a_run_of_many_stories_stays_under_the_cap_without_counting_the_cache_after_each(tmp_path, monkeypatch):
    def read(story, progress, folder):
        folder.mkdir()
        (folder / "reading").write_bytes(bytes(100))
        return SimpleNamespace(story=story, read_to=len(story.text))

    readings, counts, count = Readings(tmp_path, max_bytes=20_000), [], Readings._entries
    monkeypatch.setattr(Readings, "_entries", lambda self: counts.append(1) or count(self))
    for number in range(220):
        readings.get(SimpleNamespace(reader="mine", read=read), Story(f"Tale {number}"), no_progress)
    assert len(counts) < 60
    assert 19_000 < readings.size() <= 20_000


def test_the_opening_is_tagged_and_corrected_while_the_rest_is_read_and_a_restart_carries_on(
    workspace, restart, new_desk, calls, monkeypatch
):
    monkeypatch.setattr(reader, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(tagging, "FIRST_PREVIEW_SECONDS", 0)
    desk = new_desk("".join(f"Chapter {n}\n\n{f'{TEXT} ' * 14}\n\n" for n in (1, 2, 3)), ["Ada", "Tom"])
    last_ada = desk.story.text.rindex("Ada")
    desk.assign([Span(last_ada, last_ada + 3)], "Ada")
    show, is_shown, is_read_on = desk.show, Event(), Event()
    monkeypatch.setattr(desk, "show", lambda *shown: (show(*shown), is_shown.set(), is_read_on.wait(300)))
    job = workspace.models.tag(desk, FAST)
    assert is_shown.wait(300), job.error
    sheet = desk.sheet()
    assert (job.is_active, sheet.is_partial, sheet.unmatched, sheet.pages[-1].unchecked) == (True, True, [], 0)
    assert sheet.pages[0].counts["Ada"] >= 14

    desk.remove_entity("Tom")
    desk.add_entities([Entity("the quay")])
    settle(workspace, desk, "unavailable")
    assert desk.sheet().pages[0].counts["the quay"] > 0

    monkeypatch.setattr(jobs, "_SECONDS_TO_CLOSE", 0)
    workspace.close()
    is_read_on.set()
    calls.clear()
    workspace = restart()
    workspace.models.resume()
    finished(workspace.models.tag_job(desk))
    sheet = workspace.desk(workspace.stories()[0]).sheet()
    assert (sheet.is_partial, calls[0]) == (False, "read on")
    assert sheet.pages[-1].counts["Ada"] >= 14


def test_a_fine_tuned_model_tags_and_re_tags(workspace, new_desk, tmp_path):
    shutil.copytree(shipped_weights(fast=True), tmp_path / "models" / "mine")
    [name], desk = workspace.models.catalogue.tuned(), new_desk(TEXT, ["Ada"])
    finished(workspace.models.tag(desk, name))
    desk.add_entities([Entity("Tom")])
    assert ("Tom", "Tom") in settle(workspace, desk)
    assert workspace.models.last_chosen(desk) == name


def test_a_correction_never_loads_the_llm_that_made_the_suggestions(workspace, new_desk, monkeypatch):
    desk = new_desk(TEXT, ["Ada", "Tom"])
    finished(workspace.models.suggest_cast(desk, FAST))
    desk.show(Annotation(desk.story, desk.sheet().cast, (), model="llm:any", model_version="1"))
    loaded = []
    monkeypatch.setattr(workspace.models.catalogue, "load", loaded.append)
    desk.assign([SHE], "Tom")
    assert (settle(workspace, desk, "unavailable"), loaded) == ({("She", "Tom")}, [])
