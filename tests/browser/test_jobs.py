"""Long work as a user meets it."""

import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from driving import button, checked, choose, press
from playwright.sync_api import expect

from meicore.llm.settings import Settings, save_settings
from meicore.story import Entity, Story

PARAGRAPH = "Ada Vale came down to the quay. She waved to Tom, and Tom waved back. Then Ada ran home with him.\n\n"
READING_MS = 600_000  # The first reading downloads the encoder.


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    """Without a GPU, which would be through the novel before the test could look."""
    with serve(tmp_path_factory.mktemp("home"), CUDA_VISIBLE_DEVICES="") as running:
        yield running


class Babbler(BaseHTTPRequestHandler):
    """An LLM whose answers are of no use."""

    def do_POST(self):
        self.server.asked.append(self.rfile.read(int(self.headers["Content-Length"])))
        reply = (
            b'{"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hm"}}]}'
        )
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def llm(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Babbler) as babbler:
        babbler.asked = []
        Thread(target=babbler.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{babbler.server_port}/v1"
        save_settings(server.home, Settings(model="babbler", base_url=address, fast=True))
        yield babbler
        babbler.shutdown()


def test_a_novels_opening_is_corrected_while_the_rest_is_read_through_a_crash_until_stopped(server, workspace, page):
    record = workspace.add_story(Story("".join(f"Chapter {n}\n\n{PARAGRAPH * 60}" for n in range(1, 121)), "The Quay"))
    desk = workspace.desk(record)
    desk.add_entities([Entity("Ada"), Entity("Tom")])
    page.goto(f"{server.url}/annotate?story={record.id}")
    expect(page.get_by_text(re.compile("At the size chosen below that takes about"))).to_be_visible(timeout=READING_MS)
    button(page, "Find mentions").click()
    expect(page.get_by_text("opening tagged by MEIRa-H (fast)")).to_be_visible(timeout=READING_MS)
    page.locator(".mei-text mark", has_text=re.compile("^Tom$")).first.click()
    press(page, "1")
    assert checked(page, desk) == [("Tom", "Ada")]
    expect(page.get_by_text(re.compile("Reading the story, .* left"))).to_be_visible()

    page.goto("about:blank")
    server.kill()
    server.start()
    page.goto(f"{server.url}/settings")
    expect(page.get_by_text(re.compile("The Quay · Reading the story"))).to_be_visible(timeout=READING_MS)
    button(page, "Stop").click()
    expect(page.get_by_text("None is under way")).to_be_visible()
    page.get_by_role("link", name="Annotate").click()
    expect(page.get_by_text("Only the opening is tagged")).to_be_visible()


def test_an_llm_gets_the_story_only_once_agreed_and_its_failures_are_shown(server, workspace, page, llm):
    record = workspace.add_story(Story(PARAGRAPH))
    workspace.desk(record).add_entities([Entity("Ada"), Entity("Tom")])
    page.goto(f"{server.url}/annotate?story={record.id}")
    expect(page.get_by_text("already read").last).to_be_visible(timeout=READING_MS)
    page.get_by_test_id("stRadio").get_by_text("Other").click()
    choose(page, "Other model", "llm:babbler")
    expect(page.get_by_text("set up in Settings")).to_be_visible()
    button(page, "Find mentions").click()
    expect(page.get_by_text(re.compile(r"about [\d,]+ tokens in"))).to_be_visible()
    assert llm.asked == []
    button(page, "Run the LLM").click()
    expect(page.get_by_text("The model failed on 1 passage")).to_be_visible()
    button(page, "Go to").click()
    page.get_by_role("link", name="Page 1").click()
    expect(page.locator(".mei-status")).to_contain_text("Ada Vale came down")

    page.get_by_role("link", name="Settings").click()
    button(page, "Clear the cache").click()
    expect(page.get_by_text(re.compile("^0 bytes of"))).to_be_visible()
