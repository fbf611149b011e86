"""What the benchmarks of the app share: a server of their own, and a browser."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from meicore.paths import app_folder

_PATIENCE_MS = 300_000


@contextmanager
def laptop_page() -> Iterator[Page]:
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=shutil.which("chromium"))) as browser,
    ):
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(_PATIENCE_MS)
        yield page


@contextmanager
def serving(home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    command = [sys.executable, "-m", "streamlit", "run", str(app_folder() / "app.py"), f"--server.port={address[1]}"]
    environment = {**os.environ, "MEI_HOME": str(home)}
    with subprocess.Popen([*command, "--server.headless=true"], env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_listening(address):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.kill()


def _is_listening(address: tuple[str, int]) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0
