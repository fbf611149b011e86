"""The commands that use the database."""

from pathlib import Path

import pytest
from conll_files import conll
from typer.testing import CliRunner

from meicore.cli import mei
from meicore.formats import json
from meicore.formats.conll import read_conll
from meicore.story import Annotation, Entity, Mention, Span, Status, Story
from meicore.work import Origin, Work

TEXT = "“Zoë,” he said.\r\nZoë\nVale rann. She hid."


def run(*arguments, status=0):
    result = CliRunner().invoke(mei, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def tags(*arguments):
    return [(mention.text, mention.entity) for mention in json.loads(run("export", *arguments).stdout).mentions]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quay.txt").write_bytes(TEXT.encode("cp1252"))
    Path("mill.conll").write_text(conll("The Mill", "Ada/(0) ran .", "She/(0) hid ."))
    for name, she, gold in [("Ann", "Zoë", None), ("Bob", None, "Draft")]:
        mentions = tuple(
            Mention(a, b, TEXT[a:b], e, status=Status.CHECKED) for a, b, e in [(17, 25, "Zoë"), (32, 35, she)]
        )
        annotation = Annotation(Story(TEXT, "The Quay"), (Entity("Zoë"),), mentions, (Span(17, len(TEXT)),))
        Path(f"{name}.json").write_bytes(json.dumps(Work(annotation, Origin(name, gold=gold))).encode())


def test_files_go_in_and_come_out_by_annotator_gold_and_format():
    result = run("import", "Ann.json", "missing.json", "quay.txt", "Bob.json", "mill.conll", status=1)
    assert ["missing.json" in result.stderr, result.stdout.count("added to the library")] == [True, 2]
    assert run("import", "Ann.json", "Bob.json", "mill.conll").stdout.count("Nothing is added") == 3

    assert tags("quay", "--annotator", "ann") == [("Zoë\nVale", "Zoë"), ("She", "Zoë")]
    assert tags("#1", "--gold", "Draft") == [("Zoë\nVale", "Zoë"), ("She", None)]
    assert tags("The Mill") == [("Ada", "0"), ("She", "0")]
    assert "32,35,She,Zoë" in run("export", "quay", "--annotator", "Ann", "-f", "csv").stdout
    run("export", "quay", "--gold", "Draft", "-o", "draft.conll")
    assert [gold.text for gold in read_conll("draft.conll")] == ["Zoë Vale rann. She hid."]


def test_a_text_is_corrected_and_a_backup_takes_that_back():
    run("import", "Ann.json")
    run("backup", "safe.db")
    Path("quay.txt").write_bytes(TEXT.replace("rann. She hid", "ran").encode())
    assert "Ann: the checked mention of Zoë “She” could not move" in run("revise", "quay", "quay.txt").stdout
    assert len(tags("quay")) == 1
    assert "before-restore.db" in run("restore", "safe.db").stderr
    assert len(tags("quay")) == 2


def test_a_mistake_says_what_there_is_to_choose_from(mei_home):
    assert "no database" in run("backup", "safe.db", status=1).stderr
    assert "library is empty" in run("export", "quay", status=1).stderr
    run("import", "Ann.json", "Bob.json", "mill.conll")
    for arguments, words in [
        (["the"], "Several stories match “the”. Choose from '#2' “The Mill”, '#1' “The Quay”"),
        (["ferry"], "No story matches"),
        (["quay"], "--annotator 'Ann', --annotator 'Bob', --gold 'Draft'"),
        (["quay", "--gold", "Final"], "no gold “Final”"),
        (["quay", "--gold", "Draft", "--annotator", "Ann"], "not both"),
        (["mill", "-f", "json", "-o", str(mei_home / "workbench.db")], "would destroy it"),
    ]:
        assert words in run("export", *arguments, status=1).stderr
