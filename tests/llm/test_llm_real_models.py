"""A real, very small model. It is too small to be right, so these check that its replies are whole and usable."""

import os
import shutil
import socket
import subprocess
import time
from importlib.util import find_spec

import pytest
import torch
from filelock import FileLock

import meicore
from meicore import MeiError
from meicore.llm.server import Server
from meicore.llm.settings import STRATEGIES
from tests.llm.scripted import GoldModel
from tests.llm.small_model import SMALL_MODEL, write_gguf
from tests.llm.tales import annotated

STORY, CAST = "Ada met the miller. She waved.", ["Ada", "the miller"]
needs_parser = pytest.mark.skipif(
    not (os.environ.get("MEI_SPACY") or find_spec("en_core_web_sm")), reason="needs spaCy's en_core_web_sm"
)


@pytest.mark.parametrize("strategy", [pytest.param(s, marks=[needs_parser] * ("spacy" in s)) for s in STRATEGIES])
def test_every_strategy_runs_in_this_process(strategy):
    tagger = meicore.load(f"llm:{SMALL_MODEL}", strategy=strategy, fast=True)
    # Left to list the mentions, so small a model may list none, and then nothing would be clustered.
    given = [meicore.Span(0, 3), meicore.Span(20, 23)] if strategy == "coref-qa" else None

    result = tagger.model.link(tagger.model.read(meicore.Story(STORY), spans=given), [*map(meicore.Entity, CAST)])

    assert not result.untagged
    assert tagger.model.usage.output_tokens > 0
    assert all(STORY[m.start : m.end] == m.text and m.entity in CAST for m in result.mentions)


def test_running_out_of_memory_says_what_to_do(monkeypatch):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr("transformers.LlamaForCausalLM.forward", exhausted)
    with pytest.raises(MeiError, match=r"not enough memory.*smaller model"):
        meicore.load(f"llm:{SMALL_MODEL}", strategy="single").tag(STORY, CAST)


def test_one_job_runs_at_a_time(mei_home):
    def impatient(stage, done, total):
        raise TimeoutError(stage)

    tagger = meicore.load(f"llm:{SMALL_MODEL}", strategy="single")
    with FileLock(mei_home / "llm.lock"), pytest.raises(TimeoutError, match="Waiting for another LLM job"):
        tagger.tag(STORY, CAST, progress=impatient)


def test_a_folder_that_holds_no_model_is_explained(tmp_path):
    with pytest.raises(MeiError, match="could not be loaded"):
        meicore.load(f"llm:{tmp_path}", strategy="single").tag(STORY, CAST)


@needs_parser
def test_spacy_widens_heads_to_their_phrases(scripted):
    gold = annotated(
        "[The old miller of Wexford|miller] greeted [Ada Marsh|Ada]. [She|Ada] took [the man|miller]'s hat."
    )
    tagger, server = scripted(GoldModel(gold), "words-spacy")
    assert [m.span for m in tagger.tag(gold.story, gold.entities).mentions] == [m.span for m in gold.mentions]
    assert len(server.requests) == 1


@pytest.fixture
def llama_cpp(tmp_path):
    write_gguf(tmp_path / "small.gguf")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--alias small --host 127.0.0.1 --port {port} --ctx-size 2048 --parallel 1 --threads 1 --no-warmup"
    url, deadline = f"http://127.0.0.1:{port}/v1", time.monotonic() + 120
    with subprocess.Popen(["llama-server", "--model", tmp_path / "small.gguf", *options.split()]) as process:
        try:
            while not _lists_models(url):
                assert process.poll() is None, "llama-server stopped."
                assert time.monotonic() < deadline, "llama-server did not start."
                time.sleep(0.2)
            yield url
        finally:
            process.kill()


def _lists_models(url):
    try:
        return Server(url).models() == ["small"]
    except MeiError:
        return False


@pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama.cpp's llama-server on the PATH")
def test_the_default_runs_on_llama_cpp(llama_cpp):
    tagger = meicore.load("llm:small", base_url=llama_cpp, fast=True)
    result = tagger.tag(STORY, CAST)
    assert not result.untagged
    assert tagger.model.usage.requests == 1
    assert tagger.model.usage.input_tokens > 500
