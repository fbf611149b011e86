"""Settings, addresses and keys."""

import logging
import subprocess
import sys

import pytest

import meicore
from meicore import Entity, MeiError
from meicore.llm.address import key_variable
from meicore.llm.proposal import propose
from meicore.llm.settings import Settings, configured_model, load_configured, save_settings
from tests.llm.scripted import GoldModel, Raw, error
from tests.llm.tales import annotated

TALE = annotated("[Ada|Ada] met [Bea|Bea]. [She|Ada] waved.")


def test_a_change_of_settings_holds_at_once(tmp_path):
    assert configured_model(tmp_path) is None
    save_settings(tmp_path, Settings(model="small", base_url="http://localhost:11434/", strategy="words"))
    name = configured_model(tmp_path)
    first = load_configured(tmp_path, name)
    save_settings(tmp_path, Settings(model="small", base_url="https://llm.example/v1", strategy="words"))
    second = load_configured(tmp_path, name)

    assert (name, first.settings.base_url) == ("llm:small (words)", "http://localhost:11434/v1")
    assert first.version != second.version
    assert [m.cost(m.read(TALE.story), [Entity("Ada")]).host for m in (first, second)] == [None, "llm.example"]
    save_settings(tmp_path, None)
    with pytest.raises(MeiError, match="no longer"):
        load_configured(tmp_path, name)


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b'{"model": "a", "strategy": "gone"}', b"[]"])
def test_a_damaged_settings_file_leaves_the_app_without_an_llm(tmp_path, content):
    (tmp_path / "llm.json").write_bytes(content)
    assert configured_model(tmp_path) is None


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("llm:", {}, "has no name"),
        ("llm:a", {"strategy": "best"}, "Choose choice, words"),
        ("llm:a", {"base_url": "localhost:11434"}, "not a server's address"),
        ("llm:a", {"base_url": "http://localhost:port"}, "not a server's address"),
        ("llm:a", {"base_url": "https://me:SECRET@llm.example"}, "Put the key in MEI_KEY_LLM_EXAMPLE instead"),
        ("llm:a", {"base_url": "https://llm.example/v1?key=SECRET"}, "cannot hold a password or a query"),
    ],
)
def test_bad_settings_are_explained(name, options, message):
    with pytest.raises(MeiError, match=message) as raised:
        meicore.load(name, **options)
    assert "SECRET" not in str(raised.value)


def test_a_bad_number_names_its_variable(monkeypatch):
    monkeypatch.setenv("MEI_LLM_CONTEXT", "8k")
    with pytest.raises(MeiError, match="MEI_LLM_CONTEXT is '8k'"):
        meicore.load("llm:a")


def test_each_host_has_a_variable_of_its_own():
    hosts = ["https://api.openai.com/v1", "http://api.openai.com", "https://a.b.example", "https://a-b.example"]
    assert [key_variable(url) for url in [*hosts, "http://localhost:8000/v1"]] == [
        "OPENAI_API_KEY",
        "MEI_KEY_API_OPENAI_COM_80",
        "MEI_KEY_A_B_EXAMPLE",
        "MEI_KEY_A__B_EXAMPLE",
        "MEI_KEY_LOCALHOST_8000",
    ]


def test_a_key_goes_only_to_its_own_server_and_is_kept_nowhere(scripted, monkeypatch, mei_home, caplog):
    caplog.set_level(logging.DEBUG)
    (ours, server), (other, other_server) = scripted(GoldModel(TALE)), scripted(GoldModel(TALE))
    monkeypatch.setenv(key_variable(server.url), "SECRET-own")
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "SECRET-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: SECRET-openai")

    result = ours.tag(TALE.story, ["Ada"])
    other.tag(TALE.story, ["Ada"])

    assert server.headers[0]["Authorization"] == "Bearer SECRET-own"
    assert "SECRET-openai" not in str(server.headers[0])
    assert "SECRET" not in str(other_server.headers[0])
    assert "SECRET-own" not in f"{result} {caplog.text}"
    assert not any(b"SECRET" in file.read_bytes() for file in mei_home.rglob("*") if file.is_file())


@pytest.mark.parametrize("status", [400, 401])
def test_a_key_that_the_server_quotes_is_not_repeated(scripted, monkeypatch, status):
    tagger, server = scripted(lambda _: error(status, "SECRET-own is wrong"))
    monkeypatch.setenv(key_variable(server.url), "SECRET-own")
    with pytest.raises(MeiError) as raised:
        tagger.tag(TALE.story, ["Ada"])
    assert "SECRET" not in str(raised.value)
    assert raised.value.__suppress_context__


def test_a_story_follows_neither_a_redirect_nor_a_proxy_from_loopback(scripted, monkeypatch):
    _, elsewhere = scripted(GoldModel(TALE))
    monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    tagger, _ = scripted(lambda _: Raw(307, {}, (("Location", f"{elsewhere.url}/chat/completions"),)))
    with pytest.raises(MeiError, match="redirects elsewhere"):
        tagger.tag(TALE.story, ["Ada"])
    assert not elsewhere.requests


def test_the_proposed_model_follows_the_free_memory():
    sizes = [propose(free).model.removeprefix("Qwen/Qwen3-") for free in (None, 3, 8, 12, 24)]
    assert sizes == ["0.6B", "0.6B", "1.7B", "4B-Instruct-2507", "8B"]


def test_a_server_needs_no_torch_without_meira():
    code = (
        "import sys, meicore, meicore.llm.settings, meicore.llm.server;"
        "meicore.load('llm:a', base_url='http://localhost:1', strategy='words');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
