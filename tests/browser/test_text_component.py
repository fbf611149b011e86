"""The desk in a browser, over suggestions that the tests put there themselves."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from meicore.story import Annotation, Entity, Mention, Story
from meicore.workspace.workspace import DATABASE_FILE


@pytest.fixture
def open_desk(server, workspace, page):
    def open_story(text, suggested="", names=("Ada", "Bea"), title=""):
        """Each match of the pattern `suggested` is suggested as the first name."""
        record = workspace.add_story(Story(text, title))
        desk = workspace.desk(record)
        desk.add_entities([Entity(name) for name in names])
        if suggested:
            mentions = tuple(Mention(*m.span(), m[0], names[0], 0.9) for m in re.finditer(suggested, text))
            desk.show(Annotation(desk.story, desk.sheet().cast, mentions, model="meira-h"))
        page.goto(f"{server.url}/annotate?story={record.id}")
        expect(page.locator(".mei-legend button")).to_have_count(len(names))
        return desk

    return open_story


def stored(page, desk):
    expect(page.locator(".mei-saved")).to_have_text("Saved")
    return [(m.start, m.end, m.entity) for m in desk.sheet().mentions() if m.status == "checked"]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_fast_keys_are_each_applied_once_even_with_a_reload_in_the_middle(open_desk, page):
    desk = open_desk("Ada ran. She hid. " * 40, "Ada|She")
    page.on("dialog", lambda dialog: dialog.accept())
    for _ in range(50):
        press(page, "ArrowRight", "2", "0", "z", "y", "z")
    page.reload()
    assert [entity for _, _, entity in stored(page, desk)] == ["Bea"] * 50
    expect(page.locator(".mei-count")).to_have_text(["30", "50"])


def test_selections_snap_to_words_and_count_code_points(open_desk, page, select_text):
    desk = open_desk("🦊 Ada ran.\r\n\r\nThen O’Neil’s dog barked, and the old\r\nwoman woke.")
    for characters, key in [("Ada", "1"), ("Neil’s ", "2"), ("e old\r\nwo", "2")]:
        select_text(page, characters)
        press(page, key)
    assert [desk.story.text[start:end] for start, end, _ in stored(page, desk)] == ["Ada", "O’Neil", "the old\r\nwoman"]
    assert stored(page, desk)[0] == (2, 5, "Ada")


def test_nested_mentions_are_each_visible_and_editable_after_a_reload(open_desk, page, select_text):
    desk = open_desk("Her aunt ran.")
    select_text(page, "Her aunt")
    press(page, "2")
    select_text(page, "He")
    press(page, "1")
    assert stored(page, desk) == [(0, 8, "Bea"), (0, 3, "Ada")]
    page.reload()
    page.locator('mark[data-span="0:3"]').click()
    page.get_by_role("button", name="Someone else").click()
    outer = page.locator('mark[data-span="0:8"]')
    outer.click(position={"x": outer.bounding_box()["width"] - 20, "y": 10})
    press(page, "1")
    assert stored(page, desk) == [(0, 8, "Ada"), (0, 3, None)]


def test_shift_click_moves_several_mentions_in_one_step(open_desk, page):
    desk = open_desk("Mr. Vale bowed. Mrs. Vale left. She ran.", r"Mrs?\. Vale|She", ["Mr. Vale", "Mrs. Vale"])
    marks = page.locator(".mei-text mark")
    marks.nth(1).click()
    marks.nth(2).click(modifiers=["Shift"])
    press(page, "2")
    assert stored(page, desk) == [(16, 25, "Mrs. Vale"), (32, 35, "Mrs. Vale")]
    page.get_by_role("button", name="Undo").click()
    assert stored(page, desk) == []


def test_a_mention_is_resized_and_the_narrator_chosen_and_undone(open_desk, page, select_text):
    desk = open_desk("I saw the old woman go.", "the old woman")
    select_text(page, "the old")
    press(page, "1")
    assert stored(page, desk) == [(6, 13, "Ada")]
    expect(page.locator(".mei-text mark")).to_have_count(1)

    page.get_by_role("combobox", name="Narrator").click()
    page.get_by_role("option", name="Bea").click()
    expect(page.locator(".mei-legend button").last).to_contain_text("narrator")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".mei-legend")).not_to_contain_text("narrator")
    assert not any(entity.narrator for entity in desk.sheet().cast)


def test_markup_in_a_story_title_or_name_shows_literally(open_desk, page):
    text = "Ada owed $3, Bea $4. *Sigh* <b> <img src=x onerror=alert(1)>"
    name = "![x](/x.png) $a$ <i>*b*</i> :smile: -> www.example.invalid http://example.invalid"
    open_desk(text, "Ada", ["Ada", name], title=name)
    expect(page.locator(".mei-text")).to_have_text(text)
    expect(page.locator(".mei-legend .mei-name").last).to_have_text(name)
    expect(page.locator(".mei-titled b")).to_have_text(name)
    for place in (page.locator(".st-key-chips button").last, page.get_by_role("alert").filter(has_text="matches")):
        assert name in place.inner_text().replace("\u2060", "")
        expect(place.locator("a, img, .katex")).to_have_count(0)


def test_a_failed_write_shows_as_unsaved_until_it_succeeds(open_desk, page, server):
    desk = open_desk("Ada ran.", "Ada")
    with closing(sqlite3.connect(server.home / DATABASE_FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        press(page, "ArrowRight", "2")
        expect(page.locator(".mei-problem")).to_contain_text("database is locked")
        expect(page.locator(".mei-saved")).to_have_text("Not saved")
    assert stored(page, desk) == [(0, 3, "Bea")]


def test_a_novel_shows_one_page_and_reopens_there(open_desk, page, server):
    desk = open_desk(("Ada ran. She hid. " * 25 + "\n\n") * 2000, "Ada")
    pages = desk.sheet().pages
    expect(page.get_by_role("button", name="Suggest names")).to_be_visible()
    page.get_by_label("Page", exact=True).select_option(index=len(pages) - 1)
    expect(page.locator(".mei-text mark").first).to_have_attribute("data-span", re.compile(f"^{pages[-1].span.start}:"))
    expect(page.locator(".mei-text mark")).to_have_count(len(pages[-1].mentions))
    press(page, "ArrowRight", "2")
    page.get_by_role("button", name="Mark page as reviewed").click()
    assert len(stored(page, desk)) == len(pages[-1].mentions)

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator(".mei-text mark").first).to_have_attribute("data-entity", "Bea")
    other_tab.get_by_role("button", name="Save as gold").click()
    other_tab.get_by_role("button", name="Save the reviewed pages").click()
    other_tab.get_by_role("button", name="See the heatmap").click()
    expect(other_tab.get_by_role("button", name="Score the model")).to_be_visible()
    assert desk.gold(desk.golds()[0].id).reviewed == (pages[-1].span,)


def test_an_edit_made_while_the_server_is_down_is_saved_when_it_returns(open_desk, page, server):
    desk = open_desk("Ada ran.", "Ada")
    server.kill()
    press(page, "ArrowRight", "2")
    expect(page.locator(".mei-saved")).to_have_text("Not saved")
    server.start()
    assert stored(page, desk) == [(0, 3, "Bea")]
