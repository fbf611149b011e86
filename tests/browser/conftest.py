"""A real server in a process of its own, and one Chromium for all the tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import pytest
from playwright.sync_api import expect, sync_playwright

from meicore.errors import MeiError
from meicore.paths import app_folder
from meicore.story import Annotation, Entity, Mention, Story
from meicore.workspace import Workspace
from meicore.workspace.catalogue import Catalogue

PATIENCE_MS = int(os.environ.get("MEI_PATIENCE_SECONDS", "90")) * 1000
"""Every wait is for a condition, so only a failing test takes this long."""


class Server:
    def __init__(self, home, **environment):
        self.home = home
        self.environment = {**os.environ, "MEI_HOME": str(home), **environment}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        with suppress(MeiError):  # one test's data folder cannot be written to
            Catalogue(self.home).prefer(fast=True)
        script = str(app_folder() / "app.py")
        options = [f"--server.port={self.port}", "--server.headless=true"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "streamlit", "run", script, *options], env=self.environment
        )
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not self.is_listening():
            assert self.process.poll() is None, "The server stopped."
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.2)

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def serving(home, **environment):
        server = Server(home, **environment)
        try:
            server.start()
            yield server
        finally:
            server.kill()

    return serving


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    """Shared by a module's tests. It is offline and has no encoder, so it spends no time on reading."""
    hub = str(tmp_path_factory.mktemp("hub"))
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": hub, "HF_HUB_CACHE": hub, "MEI_ENCODER": ""}
    with serve(tmp_path_factory.mktemp("home"), **offline) as running:
        yield running


@pytest.fixture(scope="module")
def workspace(server):
    """The shared server's data folder, opened from outside."""
    with closing(Workspace(server.home)) as opened:
        yield opened


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=shutil.which("chromium"))) as chromium,
    ):
        yield chromium


@pytest.fixture
def page(browser):
    """A laptop's window. The test fails on a script error, or a request that leaves this machine."""
    faults = []
    with closing(browser.new_context(viewport={"width": 1440, "height": 860})) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def open_desk(server, workspace, page):
    def open_story(text, suggested="", names=("Ada", "Bea"), title="", voices=()):
        """Each match of the pattern `suggested` is suggested as the first name."""
        record = workspace.add_story(Story(text, title))
        desk = workspace.desk(record)
        desk.add_entities([Entity(name) for name in names])
        if suggested:
            mentions = tuple(Mention(*m.span(), m[0], names[0], 0.9) for m in re.finditer(suggested, text))
            desk.show(Annotation(desk.story, desk.sheet().cast, mentions, model="meira-h", voices=voices))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{server.url}/annotate?story={record.id}")
        expect(page.locator(".mei-legend .mei-member")).to_have_count(len(names))
        return desk

    return open_story


@pytest.fixture
def select_text():
    """Drag the mouse over the first place where these characters stand, within one run of plain text."""

    def select(page, characters):
        box = page.evaluate(
            """(characters) => {
                const walker = document.createTreeWalker(document.querySelector(".mei-text"), NodeFilter.SHOW_TEXT);
                while (!walker.nextNode().data.includes(characters));
                const node = walker.currentNode, range = document.createRange();
                range.setStart(node, node.data.indexOf(characters));
                range.setEnd(node, node.data.indexOf(characters) + characters.length);
                return range.getBoundingClientRect().toJSON();
            }""",
            characters,
        )
        middle = box["y"] + box["height"] / 2
        page.mouse.move(box["left"] + 1, middle)
        page.mouse.down()
        page.mouse.move(box["right"] - 1, middle, steps=2)
        page.mouse.up()

    return select
