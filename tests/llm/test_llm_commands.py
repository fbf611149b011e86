import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from meicore.cli import mei
from meicore.formats import conll
from tests.llm.scripted import GoldModel, completion, part
from tests.llm.tales import long_tale

TALE = long_tale(16)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_bytes(TALE.text.encode())


def run(server, command):
    arguments = [*command.split(), "--model", "llm:scripted", "--base-url", server.url, "--fast"]
    return CliRunner().invoke(mei, arguments, catch_exceptions=False)


def test_tag_shows_the_tokens_used(scripted):
    gold = GoldModel(TALE)
    _, server = scripted(lambda body: completion(gold(body), usage={"prompt_tokens": 1500, "completion_tokens": 70}))
    first, second = (run(server, "tag story.txt -e Tobias") for _ in range(2))

    assert (first.exit_code, first.stdout) == (0, second.stdout)
    assert json.loads(first.stdout)["model"] == "llm:scripted"
    assert "Tokens used: 1,500 in and 70 out" in first.stderr
    assert "0 sent, and 1 answered from the cache" in second.stderr


def test_tag_names_the_untagged_passages_writes_the_rest_and_fails(scripted):
    gold = GoldModel(TALE)
    _, server = scripted(lambda body: "No." if " 15" in part(body, "passage") else gold(body))
    result = run(server, "tag story.txt -e Tobias --strategy single -o tagged.json")

    written = json.loads(Path("tagged.json").read_bytes())
    start, end = map(int, re.search(r"line \d+, characters (\d+) to (\d+)", result.stderr).groups())
    assert result.exit_code == 1
    assert " 15" in TALE.text[start:end]
    assert [start, end] in written["untagged"]
    assert written["mentions"]


def test_compare_prompts_prints_both_tables_and_coreference(scripted):
    Path("tale.conll").write_text(conll.dumps(long_tale(20)), encoding="utf-8")
    [gold] = conll.read_conll("tale.conll")
    _, server = scripted(GoldModel(gold))

    tables = run(server, "compare-prompts tale.conll")
    rows = json.loads(run(server, "compare-prompts tale.conll --coreference --json").stdout)["rows"]

    assert tables.exit_code == 0
    assert all(words in tables.stdout for words in ("Table 5", "Table 6", "MEIRa-H", "Two-stage prompt", "Micro-F1"))
    scores = {(row["table"][:7], row["label"]): row["datasets"]["tale"] for row in rows}
    assert (
        scores["Table 5", "Linking prompt"] == scores["Table 6", "Single prompt"] == {"macro_f1": 100, "micro_f1": 100}
    )
    assert scores["Full co", "Document, gold mentions"] == {"conll_f1": 100}
    assert all(row["output_tokens"] > 0 for row in rows if row["strategy"])
