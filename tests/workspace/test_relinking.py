"""Re-linking, with a model whose answers and pace the tests control. `test_model_jobs.py` has the real one."""

import re
import sqlite3
import time
from contextlib import closing
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from meicore.model import Doubt, no_progress
from meicore.story import Annotation, Mention, Span
from meicore.workspace import watching
from meicore.workspace.queue import still_open
from meicore.workspace.relinking import Engine, Relinker
from meicore.workspace.workspace import DATABASE_FILE

CHAPTER = "Chapter 1\n\n" + "She hid. He ran. " * 30 + "\n\n"
SHE, HE = Span(11, 14), Span(20, 22)


def read(story):
    return SimpleNamespace(story=story, read_to=len(story.text))


class Echo:
    """Gives each pronoun to whoever was last decided for its wording. Linked alone, a page gets one thing wrong."""

    def __init__(self):
        self.asked, self.in_whole_pass, self.may_finish = [], Event(), Event()
        self.may_finish.set()

    def link(self, reading, cast, decisions=(), voices=(), within=None, progress=no_progress):
        story = reading.story
        self.asked.append(within)
        while within is None and not self.may_finish.wait(0.005):
            self.in_whole_pass.set()
            progress("Linking", 0, 1)
        owners = {"She": "Ada", "He": "Ada"} | {decision.text: decision.entity for decision in decisions}
        odds = 0.9 + len(decisions) / 1000
        found = re.compile("She|He").finditer(story.text, *(within or (0, len(story.text))))
        mentions = [Mention(*m.span(), m[0], owners[m[0]], odds) for m in found if owners[m[0]]]
        return Annotation(story, tuple(cast), tuple(mentions[:-1] if within else mentions))

    def doubts(self, reading, cast, decisions, voices, progress):
        return [Doubt(Mention(*span, "", None), gain) for span, gain in [(HE, 3), (SHE, 2), (Span(15, 18), 1)]]


@pytest.fixture
def model():
    return Echo()


@pytest.fixture
def relinker(model, monkeypatch):
    monkeypatch.setattr(watching, "PAUSE_SECONDS", 0.05)
    with closing(Relinker(lambda story, run: Engine(model, read(story)))) as running:
        yield running


@pytest.fixture
def desk(new_desk, model, relinker):
    desk = new_desk(CHAPTER * 3)
    desk.show(model.link(read(desk.story), desk.sheet().cast))
    settle(relinker, desk)
    return desk


def settle(relinker, desk, page=0, until="done", **options):
    deadline = time.monotonic() + 20
    while (outlook := relinker.attend(desk, page, **options)[1]).stage != until:
        assert time.monotonic() < deadline, outlook
        time.sleep(0.005)
    return outlook


def beas(desk):
    return [page.counts["Bea"] for page in desk.sheet().pages]


def test_the_page_in_view_comes_first_and_never_waits_for_the_whole_story(desk, relinker, model):
    model.may_finish.clear()
    desk.assign([SHE], "Bea")
    settle(relinker, desk, until="story")
    assert (beas(desk), desk.sheet().pages[0].counts["Ada"]) == ([30, 0, 0], 30)
    assert model.in_whole_pass.wait(20)
    settle(relinker, desk, page=2, until="story")
    assert beas(desk) == [30, 0, 30]
    desk.assign([HE], "Bea")
    settle(relinker, desk, until="story")
    assert beas(desk) == [59, 0, 30]
    model.may_finish.set()
    settle(relinker, desk)
    assert beas(desk) == [60, 60, 60]


def test_the_rest_of_the_chapter_in_view_comes_next_and_other_work_waits_for_it_all(new_desk, relinker, model):
    desk = new_desk(CHAPTER + "She hid. He ran. " * 1000 + "\n\n" + CHAPTER)
    desk.show(model.link(read(desk.story), desk.sheet().cast))
    settle(relinker, desk)
    first, second, last = (page.span for page in desk.sheet().pages)
    model.asked.clear()
    model.may_finish.clear()
    desk.assign([SHE], "Bea")
    settle(relinker, desk, until="story")
    assert model.in_whole_pass.wait(20)
    assert model.asked == [first, Span(0, second.end), None]
    assert (sum(beas(desk)[:2]), beas(desk)[2]) == (1030, 0)

    other_work = Thread(target=relinker.give_way)
    other_work.start()
    other_work.join(0.7)
    assert other_work.is_alive()
    model.may_finish.set()
    other_work.join()
    settle(relinker, desk)
    assert desk.sheet().page_at(last.start).counts["Bea"] == 30


def test_changes_are_marked_and_one_undo_takes_them_back_exactly_even_after_a_restart(desk, relinker, model, reopen):
    before = desk.sheet().annotation()
    desk.assign([SHE], "Bea")
    settle(relinker, desk)
    after = desk.sheet().annotation()
    assert [len(spans) for spans in desk.sheet().changed] == [29, 30, 30]
    desk.reject([HE])
    settle(relinker, desk)
    assert (desk.sheet().counts["Ada"], sum(map(len, desk.sheet().changed))) == (0, 89)

    model.asked.clear()
    desk = (workspace := reopen()).desk(workspace.stories()[0])
    for travel, expected in [(desk.undo, after), (desk.undo, before), (desk.redo, after)]:
        travel()
        settle(relinker, desk)
        assert desk.sheet().annotation() == expected
    assert model.asked == []


def test_a_burst_of_keys_is_linked_once_and_stores_only_what_changed(desk, relinker, model, tmp_path):
    def rows():
        with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as connection:
            return connection.execute("SELECT (SELECT count(*) FROM changes) + count(*) FROM suggestions").fetchone()[0]

    model.asked.clear()
    before = rows()
    for mention in desk.sheet().pages[0].mentions[:20]:
        desk.assign([mention.span], "Ada")
    settle(relinker, desk)
    assert (model.asked, rows() - before) == ([desk.sheet().pages[0].span, None], 20 + 1)


def test_the_queue_keeps_the_models_order_and_drops_what_is_decided(desk, relinker):
    doubts = settle(relinker, desk, wants_queue=True).doubts
    desk.assign([SHE], "Ada")
    assert [(m.span, m.entity) for m, _ in still_open(desk.sheet(), doubts)] == [(HE, "Ada"), ((15, 18), None)]


def test_a_failing_model_is_reported_and_costs_no_decision(desk, relinker, model):
    model.link = lambda *_, **__: 1 / 0
    desk.assign([SHE], "Bea")
    assert "ZeroDivisionError" in settle(relinker, desk, until="unavailable").problem
    assert beas(desk) == [1, 0, 0]
