"""`mei download`, against a hub of the test's own, and the silence that follows it."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

DOWNLOAD = """
import sys
from meicore.cli import mei
for options in sys.argv[1:]:
    mei(["download", *options.split()], standalone_mode=False)
"""
OFFLINE = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse)
from meicore.cli import mei
from meicore.paths import data_home
from meicore.story import Entity, Story
from meicore.workspace import Workspace

mei(["download", "--fast"], standalone_mode=False)
workspace = Workspace(data_home())
desk = workspace.desk(workspace.add_story(Story("Ada ran. She fell.")))
desk.add_entities([Entity("Ada")])
workspace.models.survey()
print(workspace.models.tag(desk, "meira-h-fast").wait().mentions)
workspace.close()
"""


class Hub(BaseHTTPRequestHandler):
    """Each file holds its own path."""

    def do_HEAD(self):
        self.server.asked.append((self.command, self.path))
        self.send_response(200)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def run(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_each_encoder_is_fetched_once(hub, tmp_path):
    place = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path), "MEI_ENCODER": ""}
    done = run(DOWNLOAD, "--fast", "", "", **place, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="0")
    fetched = [path for method, path in hub.asked if method == "GET" and "/resolve/" in path]
    ready = {line.split()[0] for line in done.stderr.splitlines() if " is ready in " in line}
    assert all("roberta-base" in path for path in fetched[:3])
    assert len(fetched) == len(set(fetched)) == 3 * len(ready) == 3 * len(list(tmp_path.rglob("model.safetensors")))


def test_once_the_encoder_is_there_nothing_contacts_the_network(tagger):
    tagger.tag("Ada ran.", ["Ada"])
    assert int(run(OFFLINE, HF_HUB_OFFLINE="0").stdout) >= 1
