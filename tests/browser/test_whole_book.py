"""Books from upload to their last chapter, with the fast model."""

import re

import books
import pytest
from driving import button
from playwright.sync_api import expect

from meicore.formats import read_story

READING_MS = 600_000  # The first reading downloads the encoder.
NOVEL = {f"{number}. {title}": texts * 6 for number, (title, texts) in enumerate([*books.CHAPTERS.items()] * 4, 1)}


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("home")) as running:
        yield running


def upload(page, files):
    uploads = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(uploads)


def test_an_epub_novel_goes_from_upload_through_tagging_to_its_last_chapter(server, page):
    page.goto(server.url)
    french = b"Ada est descendue sur le quai. Elle portait une lanterne."
    upload(page, {"scan.pdf": books.pdf_of([None]), "quay.epub": books.epub(NOVEL), "Le quai.txt": french})
    expect(page.get_by_role("alert").filter(has_text="scan.pdf")).to_contain_text("OCR")
    expect(page.get_by_role("alert").filter(has_text="Le quai")).to_contain_text("MEIRa is for English")
    expect(page.get_by_text("Left out: Table of contents")).to_be_visible()

    button(page.locator("[class*=st-key-card-story]", has_text=books.TITLE), "Open").click()
    chapters = page.locator(".mei-chapters")
    expect(chapters.locator("option")).to_have_text(list(NOVEL))
    page.get_by_test_id("stRadio").get_by_text("Fast").click()
    page.get_by_label("Add a name").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator(".mei-legend .mei-member")).to_have_count(1)
    button(page, "Find mentions").click()
    expect(page.get_by_text("tagged by")).to_be_visible(timeout=READING_MS)

    chapters.select_option(label="12. The Island")
    expect(page.locator(".mei-text")).to_contain_text(
        re.compile(r"^\s*12\. The Island.*nobody at home\.\s*$", re.DOTALL)
    )
    last = page.locator(".mei-text mark", has_text=re.compile("^Ada$")).last
    expect(last).to_have_attribute("data-entity", "Ada", timeout=READING_MS)
    expect(page.locator(".mei-text mark", has_text=re.compile("^she$")).last).to_have_attribute("data-entity", "Ada")


def test_breaks_are_fixed_matter_is_kept_and_a_collection_is_split(server, workspace, page):
    record = workspace.add_story(read_story(books.tei(), "tales.xml"))
    page.goto(server.url)
    page.locator(f".st-key-contents-{record.id} button:visible").click(timeout=READING_MS)

    page.get_by_test_id("stRadio").get_by_text("The Island").click()
    expect(page.get_by_label("Title of this chapter")).to_have_value("The Island")
    button(page, "Join to the chapter before").click()
    expect(page.get_by_label("Title of this chapter")).to_have_value("The Crossing")
    page.get_by_role("combobox", name="The paragraph or heading").click()
    page.keyboard.type("They landed")
    page.get_by_role("option", name="They landed").click()
    button(page, "Begin a chapter here").click()
    expect(page.get_by_label("Title of this chapter")).to_have_value(re.compile("^They landed"))
    page.get_by_label("Title of this chapter").fill("Noon")
    page.keyboard.press("Enter")
    # As a list, because the old one may stand beside the new for a moment.
    expect(page.get_by_test_id("stRadio")).to_have_text([re.compile("Noon")])

    page.get_by_role("tab", name="Left out").click()
    expect(page.get_by_text("Keep in the story")).to_have_count(2)
    page.get_by_text("Keep in the story").last.click()
    expect(page.get_by_label("Keep in the story").last).to_be_checked()
    button(page, "Save changes").click()
    expect(button(page, "Back to the Library")).to_be_visible()
    story = workspace.story(workspace.stories()[0])
    assert [story.text[start:end] for start, end in story.excluded] == ["By us"]

    page.get_by_role("tab", name="Split into stories").click()
    button(page, "Add 3 stories to the Library").click()
    expect(page.get_by_text("Noon (The Quay)")).to_be_visible()
    assert workspace.story(workspace.stories()[2]).text.startswith("They landed at noon.")
