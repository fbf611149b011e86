"""Set up an LLM in Settings, and tag a story with it. The server is scripted, and on loopback."""

import re
from contextlib import closing

import pytest
from driving import button
from playwright.sync_api import expect

from meicore.llm.address import key_variable
from meicore.llm.settings import Settings, save_settings
from meicore.story import Entity
from meicore.workspace import Workspace
from tests.llm.scripted import GoldModel, ScriptedServer
from tests.llm.tales import annotated

# No model would take this "She" for Tom, so the tag can only have come from the server.
TALE = annotated("[Ada|Ada] met [Tom|Tom] on the quay. [She|Tom] waved.")
LOADING_MS = 600_000


@pytest.fixture(scope="module")
def llm():
    with ScriptedServer(GoldModel(TALE), models=("scripted", "another")) as running:
        yield running


@pytest.fixture(scope="module")
def server(serve, llm, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("home"), **{key_variable(llm.url): "SECRET-key"}) as running:
        yield running


def ask_to_run(page, server, title):
    with closing(Workspace(server.home)) as workspace:
        record = workspace.add_story(annotated(TALE.text + " " * len(title), title).story)
        workspace.desk(record).add_entities([Entity("Ada"), Entity("Tom")])
    page.goto(f"{server.url}/annotate?story={record.id}")
    page.get_by_test_id("stRadio").get_by_text("Other").click(timeout=LOADING_MS)
    expect(page.get_by_text("set up in Settings")).to_be_visible(timeout=LOADING_MS)
    button(page, "Find mentions").click()


def test_an_llm_is_set_up_and_runs_only_when_the_user_agrees(server, llm, page):
    page.goto(f"{server.url}/settings")
    expect(page.get_by_text("The models run on")).to_be_visible(timeout=LOADING_MS)  # the page is then redrawn
    page.get_by_text("On a server").click()
    page.get_by_role("textbox", name="Server address").fill(llm.url)
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"The key in {key_variable(llm.url)} is used")).to_be_visible()
    button(page, "Test the connection").click()
    expect(page.get_by_text("The server has 2 models")).to_be_visible(timeout=LOADING_MS)
    page.get_by_role("combobox", name=re.compile("Model$")).click()
    page.get_by_role("option", name="scripted").click()
    page.get_by_text("smaller, quicker MEIRa").click()
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    button(page, "Save the LLM").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()

    ask_to_run(page, server, "Quay")
    expect(page.get_by_text(re.compile("on this computer.*tokens"))).to_be_visible(timeout=LOADING_MS)
    assert not llm.requests
    button(page, "Run the LLM").click()

    she = TALE.mentions[-1]
    mark = page.locator(f'.mei-text mark[data-span="{she.start}:{she.end}"]')
    expect(mark).to_have_attribute("data-entity", "Tom", timeout=LOADING_MS)
    assert llm.headers[-1]["Authorization"] == "Bearer SECRET-key"
    assert not any(b"SECRET" in file.read_bytes() for file in server.home.rglob("*") if file.is_file())


def test_the_host_is_named_before_a_story_would_leave(server, page):
    """The question is never answered, so nothing is sent."""
    save_settings(server.home, Settings(model="far", base_url="https://llm.invalid/v1", strategy="single", fast=True))
    ask_to_run(page, server, "Far away")
    expect(page.get_by_text(re.compile(r"leave this computer for llm\.invalid.*tokens"))).to_be_visible(
        timeout=LOADING_MS
    )
    expect(button(page, "Send to llm.invalid")).to_be_visible()
