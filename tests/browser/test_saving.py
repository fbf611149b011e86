"""No edit is lost or applied twice, and none is called saved before it is."""

import sqlite3
import sys
from contextlib import closing, contextmanager

import pytest
from driving import press, stored
from playwright.sync_api import expect

from meicore.workspace.workspace import DATABASE_FILE

TEXT = "Ada ran. She hid. " * 40
# Five edits that leave the next mention as Bea's. Losing or repeating an undo or redo leaves something else.
ROUND = ("ArrowRight", "2", "0", "z", "y", "z")


def edits_received(server, desk):
    with closing(sqlite3.connect(server.home / DATABASE_FILE)) as connection:
        query = "SELECT count(client) FROM actions WHERE desk_id = ?"
        return connection.execute(query, [desk.record.id]).fetchone()[0]


def entities(page, desk):
    return [entity for _, _, entity in stored(page, desk)]


@contextmanager
def locked_database(server):
    with closing(sqlite3.connect(server.home / DATABASE_FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield "database is locked"


@contextmanager
def full_disk(server):
    """The system refuses every write that the server makes to a file."""
    import resource

    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield "disk has room"
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)


def test_fast_keys_are_each_applied_once_even_with_a_reload_in_the_middle(open_desk, page, server):
    desk = open_desk(TEXT, "Ada|She")
    press(page, *ROUND * 50)
    page.reload()
    assert (entities(page, desk), edits_received(server, desk)) == (["Bea"] * 50, 250)
    expect(page.locator(".mei-legend .mei-count")).to_have_text(["30", "50"])


def test_edits_outlast_turning_the_page_and_leaving_the_desk_in_mid_save(open_desk, page, server):
    desk = open_desk(f"Chapter 1\n\nAda ran. Ada hid.{' So.' * 120}\n\n" * 2, "Ada")
    press(page, *ROUND * 3)
    assert entities(page, desk) == ["Bea"] * 3
    with locked_database(server):
        press(page, *ROUND)
        page.get_by_role("link", name="Library").click()
        expect(page.get_by_role("button", name="Add story")).to_be_visible()
    page.get_by_role("link", name="Annotate").click()
    assert (entities(page, desk), edits_received(server, desk)) == (["Bea"] * 4, 20)


def test_a_review_keeps_a_mention_that_an_unsaved_undo_has_yet_to_take_back(open_desk, page, server):
    desk = open_desk("Ada ran.", "Ada")
    press(page, "ArrowRight", "1")
    assert entities(page, desk) == ["Ada"]
    with locked_database(server):
        press(page, "z")
        page.get_by_role("button", name="Mark story as reviewed").click()
    assert entities(page, desk) == ["Ada"]


def test_two_tabs_lose_nothing_and_see_each_others_work(open_desk, page, server):
    desk = open_desk(TEXT, "Ada|She")
    other = page.context.new_page()
    other.goto(page.url)
    other.locator(".mei-text mark").nth(9).click()
    for _ in range(10):
        press(page, "ArrowRight", "2")
        press(other, "ArrowRight", "0")
    stored(other, desk)
    assert (entities(page, desk), edits_received(server, desk)) == (["Bea"] * 10 + [None] * 10, 20)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator('.mei-text mark[data-look="checked"]')).to_have_count(20)


def test_an_edit_stays_with_its_annotator_when_another_tab_has_switched(open_desk, page, workspace):
    desk, first = open_desk("Ada ran.", "Ada"), workspace.annotators()[0].name
    workspace.switch_annotator("Noor")
    try:
        press(page, "ArrowRight", "2")
        expect(page.get_by_text("Working as Noor")).to_be_visible()
        assert [mention.entity for mention in desk.sheet().mentions()] == ["Bea"]
        expect(page.locator(".mei-legend")).to_have_text("Nobody yet.")
        # Or closing the tab would warn of unsaved work.
        assert not [key for key in page.evaluate("Object.keys(sessionStorage)") if key.startswith("mei-outbox-")]
    finally:
        workspace.switch_annotator(first)


@pytest.mark.parametrize(
    "fault",
    [locked_database, pytest.param(full_disk, marks=pytest.mark.skipif(sys.platform != "linux", reason="prlimit"))],
)
def test_a_failed_write_shows_as_unsaved_until_it_succeeds(open_desk, page, server, fault):
    desk = open_desk("Ada ran.", "Ada")
    with fault(server) as message:
        press(page, "ArrowRight", "2")
        expect(page.locator(".mei-problem")).to_contain_text(message)
        expect(page.locator(".mei-saved")).to_have_text("Not saved")
        assert edits_received(server, desk) == 0
    assert stored(page, desk) == [(0, 3, "Bea")]


def test_edits_made_as_the_server_is_killed_are_saved_once_when_it_returns(open_desk, page, server):
    desk = open_desk(TEXT, "Ada|She")
    press(page, *ROUND * 10)
    server.kill()
    press(page, *ROUND)
    expect(page.locator(".mei-saved")).to_have_text("Not saved")
    server.start()
    expect(page.locator(".mei-saved")).to_have_text("Saved", timeout=90_000)  # The browser reconnects by and by.
    assert (entities(page, desk), edits_received(server, desk)) == (["Bea"] * 11, 55)
