"""From a story to its heatmap, with the shipped weights. Only what any decent model gets right is asserted.

With MEI_SCREENSHOTS set to a folder, the second test saves the pictures for the docs there.
"""

import json
import re

import pytest
from driving import button, screenshot
from playwright.sync_api import expect

from meicore.samples import samples
from meicore.story import Story

STORY = """\
Ada came down to the quay before it was light. She carried a lantern, and her coat was wet through.

Tom was waiting by the boat. “You are late,” he said.

“I know,” said Ada. She gave Tom the lantern, and he held it up. The wind was rising. Ada untied the rope, and Tom \
took the oars. A heron watched them go.
"""
READING_MS = 600_000  # The first reading downloads the encoder.


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("home")) as running:
        yield running


def mark(page, words):
    start = STORY.index(words)
    return page.locator(f'.mei-text mark[data-span="{start}:{start + len(words)}"]')


def test_a_pasted_story_is_tagged_corrected_saved_and_scored_across_a_restart(server, page, select_text):
    page.goto(server.url)
    page.get_by_label("Or paste the text").fill(STORY)
    page.get_by_label("Title").fill("The Quay")
    button(page, "Add story").click()

    chips = page.locator(".st-key-chips")
    button(chips, re.compile(r"Ada \d+")).click(timeout=READING_MS)
    expect(page.locator(".mei-legend .mei-member")).to_have_count(1)
    for count, name in enumerate(["Tom", "Zebulon"], 2):
        page.get_by_label("Add a name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator(".mei-legend .mei-member")).to_have_count(count)
        expect(page.get_by_label("Add a name")).to_have_value("")
    button(page, "Find mentions").click()
    expect(page.get_by_text("Nothing in this story matches “Zebulon”")).to_be_visible()
    expect(mark(page, "Ada")).to_have_attribute("data-entity", "Ada")
    expect(mark(page, "She")).to_have_attribute("data-entity", "Ada")

    mark(page, "She").click()
    page.locator(".mei-menu").get_by_role("button", name="Tom").click()
    mark(page, "Tom").click()
    button(page, "Not a mention").click()
    select_text(page, "risi")
    page.keyboard.press("1")
    expect(page.locator(".mei-saved")).to_have_text("Saved")

    button(chips, "Zebulon").click()
    expect(page.get_by_text("Nothing in this story matches")).to_have_count(0)
    page.get_by_test_id("stRadio").get_by_text("MEIRa-S").click()
    button(page, "Find mentions again").click()
    expect(page.get_by_text("tagged by MEIRa-S")).to_be_visible()

    button(page, "Save as gold").click()
    button(page, "Mark the whole story as reviewed, and save").click()
    expect(page.get_by_text("Saved as “Gold 1”")).to_be_visible()

    page.goto("about:blank")
    server.kill()
    server.start()
    page.goto(f"{server.url}/annotate")
    expect(mark(page, "She")).to_have_attribute("data-entity", "Tom")
    expect(mark(page, "rising")).to_have_attribute("data-entity", "Ada")
    expect(mark(page, "Tom")).to_have_count(0)
    expect(page.locator(".mei-review")).to_have_text("✓ Reviewed")

    button(page, "Download").click()
    with page.expect_download() as download:
        button(page, "JSON: all your work").click()
    exported = json.loads(download.value.path().read_text(encoding="utf-8"))
    assert (exported["text"], download.value.suggested_filename) == (STORY, "The-Quay-Me.json")
    assert [m["entity"] for m in exported["mentions"] if m["start"] == STORY.index("She")] == ["Tom"]

    page.get_by_role("link", name="Evaluate").click()
    cells = page.locator(".bartext").filter(has_text=re.compile(r"\d"))
    expect(cells).to_have_count(4)
    # A model that had seen the three contrary corrections would score 100.
    assert all(30 < float(f1) < 100 for f1 in cells.all_text_contents())
    expect(page.get_by_text("This gold began as the suggestions of")).to_be_visible()


def test_a_sample_shows_its_heatmap_in_one_click_and_can_be_tagged(server, page):
    sample = samples()[-1]
    page.goto(server.url)
    page.locator("[class*=st-key-card-]", has_text=sample.story.title).get_by_role("button", name="Heatmap").click()
    expect(page.locator(".ytick text")).to_have_count(len(sample.entities), timeout=READING_MS)
    expect(page.get_by_text("This gold is model-labelled")).to_be_visible()
    screenshot(page, "heatmap.png")

    page.get_by_role("link", name="Annotate").click()
    expect(page.get_by_text("Numbers count mentions")).to_be_visible()
    button(page, "Find mentions").click()
    expect(page.locator(".mei-text mark mark").first).to_be_visible()
    expect(page.locator(".mei-legend .mei-member")).to_have_count(len(sample.entities))
    page.wait_for_timeout(600)  # A tag cannot be accepted in the instant that it appears.
    for key in ["ArrowRight"] + ["Enter"] * 4:
        page.keyboard.press(key)
    page.locator(".mei-text mark:not(:has(mark))").nth(12).click()
    expect(page.locator('.mei-text mark[data-look="checked"]')).to_have_count(4)
    expect(page.locator(".mei-saved")).to_have_text("Saved")
    screenshot(page, "annotate.png")

    page.keyboard.press("q")
    current = page.locator('.mei-queue [aria-pressed="true"]')
    expect(current).to_be_visible()
    first = current.get_attribute("data-value")
    page.keyboard.press("Enter")
    expect(current).not_to_have_attribute("data-value", first)
    expect(page.locator(f".mei-queue [data-value='{first}']")).to_have_count(0)


def test_a_shared_name_is_offered_as_passages_and_one_key_re_tags_the_rest_until_undone(server, workspace, page):
    text = "Mr. Vale came in. Mrs. Vale came after. Mr. Vale sat. Mrs. Vale stood. I saw them, and I took my hat."
    page.goto(f"{server.url}/annotate?story={workspace.add_story(Story(text)).id}")
    expect(page.get_by_text("Numbers count mentions")).to_be_visible(timeout=READING_MS)
    page.get_by_label("Add a name").fill("Vale")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").locator(".mei-excerpt mark")).to_have_count(2)
    button(page.get_by_role("dialog"), "Mrs. Vale").click()
    expect(page.locator(".mei-legend .mei-name")).to_have_text(["Mrs. Vale"])
    button(page, "Find mentions").click()

    marks = page.locator(".mei-text mark")
    marks.first.click()
    before = marks.all_text_contents()
    page.keyboard.press("t")
    page.keyboard.press("1")
    expect(page.locator(".mei-text .mei-changed", has_text="my")).to_have_attribute("data-entity", "Mrs. Vale")
    expect(page.locator(".mei-retagged")).to_be_visible()
    page.keyboard.press("z")
    expect(marks).to_have_text(before)
