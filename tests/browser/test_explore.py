"""A scholar's questions, asked of a story of our own with no code.

With MEI_SCREENSHOTS set to a folder, these tests save the pictures for the guide there.
"""

import re
from dataclasses import replace

import networkx as nx
import pandas as pd
import pytest
from driving import screenshot
from playwright.sync_api import expect
from salt_house import SISTERS, shelve, tagged

from meicore import Entity

STORY = tagged()


@pytest.fixture
def explore(server, workspace, page):
    def open_story(annotation=STORY):
        record = shelve(workspace, annotation)
        page.goto(f"{server.url}/explore?story={record.id}")
        expect(page.locator(".line").first).to_be_visible()
        return workspace.desk(record)

    yield open_story
    for record in workspace.stories():
        workspace.delete_story(record)


def settle(page):
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def choose(page, label, *options):
    for option in options:
        box = page.get_by_role("combobox", name=re.compile(rf"(^|\. ){label}$"))
        box.click()
        box.fill(option)
        page.get_by_role("option", name=option, exact=True).click()
        settle(page)
    # A list that takes several choices stays open until a click elsewhere.
    page.mouse.click(4, 400)


def click_on(page, point):
    """Plotly takes a click for the point that it last saw hovered."""
    settle(page)
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    point.click(force=True)


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).first.click()
    return download.value.path()


def cells(page, row):
    return page.locator(".mei-table tr").filter(has=page.get_by_role("cell", name=row, exact=True)).first.locator("td")


def test_five_questions_are_answered_without_code(explore, page):
    explore()
    expect(page.get_by_text("Counts are the model’s estimate").first).to_be_visible()

    choose(page, "Character", "Mr. Orrin")
    choose(page, "Spoken by", "Nell")
    spoken = ["he", "he", "you", "Mr. Orrin", "he", "his", "You", "Mr. Orrin", "You", "you", "You", "your"]
    expect(page.locator(".words mark")).to_have_text(spoken)
    assert pd.read_excel(saved(page, "Excel"))["mention"].tolist() == spoken
    screenshot(page, "explore-concordance.png")

    open_tab(page, "Presence")
    expect(cells(page, "Captain Sayle").last).to_have_text("1, 2, 4, 6")

    choose(page, "Characters", *SISTERS)
    expect(page.locator(".ytick text")).to_have_text(SISTERS)
    figure = saved(page, "SVG").read_text("utf-8")
    assert all(words in figure for words in (*SISTERS, "The Salt House. Counts are the model’s estimate."))
    assert saved(page, "PNG").read_bytes().startswith(b"\x89PNG")
    screenshot(page, "explore-presence.png")

    open_tab(page, "Network")
    graph = nx.read_gexf(saved(page, "Download for Gephi"), relabel=True)
    assert list(graph) == SISTERS
    assert graph["Tabitha"]["Prue"]["weight"] == 5
    screenshot(page, "explore-network.png")

    open_tab(page, "Naming")
    choose(page, "Character", "Dinah")
    choose(page, "Compare before and after", "Chapter 5")
    expect(cells(page, "Dinah")).to_contain_text(["Dinah", "6", "6", "0"])
    expect(cells(page, "Mrs. Sayle")).to_contain_text(["Mrs. Sayle", "4", "0", "4", "Narration 3 · Ruth 1"])
    screenshot(page, "explore-naming.png")


def test_a_fixed_row_changes_every_count_and_leads_back_to_its_passage(explore, page):
    desk = explore()
    choose(page, "Character", "Prue")
    expect(page.get_by_text("8 mentions of Prue")).to_be_visible()
    page.get_by_label("Fix “she”").select_option(label="Ruth")
    expect(page.get_by_text("7 mentions of Prue")).to_be_visible()
    assert [(m.text, m.entity) for m in desk.sheet().mentions() if m.status == "checked"] == [("she", "Ruth")]

    open_tab(page, "Presence")
    expect(cells(page, "Prue").nth(1)).to_have_text("7")
    page.locator(".scatterlayer .trace").last.locator(".point").first.click(force=True)
    expect(page.locator(".line").first).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(cells(page, "Prue").nth(1)).to_have_text("8")

    with page.context.expect_page() as opened:
        cells(page, "Captain Sayle").get_by_role("link", name="Chapter 3").click()
    expect(opened.value.locator("mark.mei-selected")).to_have_text("Captain Sayle")


def test_what_a_click_on_a_figure_brings_up_comes_into_view(explore, page):
    page.set_viewport_size({"width": 1366, "height": 650})
    explore()
    open_tab(page, "Speech")
    expect(page.locator("td.quoted").first).not_to_be_in_viewport()
    click_on(page, page.locator(".scatterlayer .point").first)
    expect(page.locator("td.quoted").first).to_be_in_viewport()


def test_a_clicked_chapter_that_is_then_left_out_is_not_said_to_have_no_mentions(explore, page):
    page.set_viewport_size({"width": 1366, "height": 1600})  # or the page would scroll, which shuts a list
    explore()
    open_tab(page, "Presence")
    page.get_by_text("Per chapter", exact=True).click()
    click_on(page, page.locator(".barlayer .point").first)
    heading = page.get_by_text(re.compile(r"mentions? of .* in Chapter 1"))
    expect(heading).to_be_visible()
    choose(page, "From", "Chapter 2")
    expect(heading).to_have_count(0)


def test_the_chosen_tab_and_links_are_bright_in_the_dark_theme(explore, page):
    page.emulate_media(color_scheme="dark")
    explore()
    for words in (page.get_by_role("tab", selected=True).locator("p"), page.locator("a.place").first):
        expect(words).to_have_css("color", re.compile(r"rgb\(\d{3}, \d{3}, \d{3}\)"))


def test_a_typed_chapter_title_is_not_left_unsaved_by_going_back(explore, server, workspace, page):
    explore()
    page.goto(f"{server.url}/?contents={workspace.stories()[0].id}")
    page.get_by_label("Title of this chapter").fill("The Ledger")
    page.get_by_role("button", name="Back to the Library").click()
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("button", name="Back to the Library")).to_be_visible()
    assert workspace.story(workspace.stories()[0]).sections[0].title == "The Ledger"


def test_names_stay_text_in_every_tab(explore, page):
    name = '<img src="//a.test/x"> ![x](//a.test/y) $1$'
    explore(replace(STORY, entities=tuple(Entity(name, e.id) if e.id == "Mr. Orrin" else e for e in STORY.entities)))
    choose(page, "Character", name)
    for tab in ("Presence", "Naming", "Speech", "Words", "Network"):
        open_tab(page, tab)
        expect(page.locator(".mei-table").first).to_be_visible()
        expect(page.get_by_test_id("stException")).to_have_count(0)
    expect(cells(page, name).first).to_be_visible()
    assert "&lt;img" in saved(page, "Save the highlighted story").read_text("utf-8")


def test_an_audit_finds_the_errors_and_writes_the_methods(explore, page):
    story = tagged("Nell met Ruth at the gate, and she/R smiled at the eldest sister. Nell went in.")
    desk = explore(story)
    open_tab(page, "Error bars")
    passage, menu = page.locator(".mei-audit .passage"), page.locator(".mei-audit .menu")
    passage.get_by_text("she", exact=True).click()
    menu.get_by_role("button", name="Nell").click()
    expect(passage.locator("mark[data-name=Nell]")).to_have_count(3)

    passage.get_by_text("the", exact=True).last.drag_to(passage.get_by_text("sister"))
    menu.get_by_role("button", name="Ruth").click()
    expect(passage.locator("mark[data-name=Ruth]")).to_have_text(["Ruth", "the eldest sister"])
    page.get_by_role("button", name="The tags are right").click()

    expect(cells(page, "Nell")).to_have_text(["Nell", "2", "3 (3–3)", "100% (100–100)", "67% (67–67)"])
    expect(page.locator(".st-key-explore-methods")).to_contain_text("the model meira-h (version 1)")
    expect(page.get_by_text("Checked throughout")).to_be_visible()
    assert len(desk.sheet().gold().mentions) == 5


def test_a_review_vouches_for_the_mentions_and_not_for_the_speakers(explore, page):
    desk = explore()
    desk.review(None, desk.sheet())
    open_tab(page, "Presence")
    assert set(pd.read_csv(saved(page, "CSV"))["counts_are"]) == {"checked throughout"}
    open_tab(page, "Speech")
    expect(page.get_by_role("heading", name="Read the speeches")).to_be_visible()
    assert pd.read_csv(saved(page, "CSV"))["counts_are"].str.startswith("estimates").all()


def test_the_whole_library_is_searched_and_a_row_of_another_story_fixed(explore, workspace, page):
    other = workspace.desk(shelve(workspace, tagged("N“The umbrella is yours/O.”", "A Sequel")))
    explore()
    page.get_by_text("Search the whole library").click()
    expect(page.get_by_text("33 mentions of Mr. Orrin in 2 stories")).to_be_visible()

    page.get_by_label("Fix “yours”").select_option(label="Spoken by Ruth")
    expect(page.locator(".line", has_text="A Sequel").locator(".speaker")).to_have_text("Ruth")
    assert [voice.entity for voice in other.sheet().decided_voices] == ["Ruth"]
