"""`mei app`: serve the app to this computer alone."""

import runpy
import socket
import sys
from typing import Annotated

import typer

from meicore.errors import MeiError
from meicore.paths import app_folder, data_home

_LOOPBACK = "127.0.0.1"


def app(port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to serve on.")] = 8501) -> None:
    """Open the app in a browser, to tag, correct and score stories. Ctrl+C stops it."""
    data_home()
    _check_port(port)
    script = str(app_folder() / "app.py")
    # In this process, so that whatever stops the command stops the server.
    sys.argv = ["streamlit", "run", script, f"--server.address={_LOOPBACK}", f"--server.port={port}"]
    runpy.run_module("streamlit", run_name="__main__")


def _check_port(port: int) -> None:
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError:
        raise MeiError(
            f"Port {port} is in use or reserved. If the app is running already, open http://{_LOOPBACK}:{port}; "
            "otherwise choose another port with --port."
        ) from None
