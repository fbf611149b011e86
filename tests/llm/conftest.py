from contextlib import ExitStack

import pytest

import meicore
from tests.llm.scripted import ScriptedServer


@pytest.fixture
def scripted():
    """Start a server for a script, and load it as an LLM."""
    with ExitStack() as servers:

        def start(script, strategy="single"):
            server = servers.enter_context(ScriptedServer(script))
            return meicore.load("llm:scripted", base_url=server.url, strategy=strategy, fast=True), server

        yield start
