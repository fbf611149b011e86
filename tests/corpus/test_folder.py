import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from folders import results, summary, tag, tale, write, write_tales
from typer.testing import CliRunner

import meicore.corpus
from meicore.cli import mei, progress
from meicore.formats import json
from meicore.samples import samples
from meicore.tagger import Tagger


@pytest.fixture(autouse=True)
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tales(2)


def cast_of(result):
    return [entity.name for entity in json.loads(Path("out", result).read_bytes()).entities]


def test_a_result_is_what_the_story_gives_alone_and_imports_into_the_library():
    tag("-e", "Tom")
    alone = CliRunner().invoke(mei, ["tag", "books/ada.txt", "--fast", "-e", "Tom"])
    assert results()["ada.json"] == alone.stdout_bytes
    assert summary("entities")["ada.txt"] == f"Tom ({len(json.loads(alone.stdout).mentions)})"
    assert CliRunner().invoke(mei, ["import", "out/ada.json", "out/clara.json"]).exit_code == 0
    exported = CliRunner().invoke(mei, ["export", "ada"]).stdout
    assert [m.span for m in json.loads(exported).mentions] == [m.span for m in json.loads(alone.stdout).mentions]


def test_the_data_folder_is_left_alone(mei_home):
    write("books/long.txt", (samples()[0].text * 3)[:5200])
    tag("-e", "Tom")
    assert not mei_home.exists()


def test_casts_come_from_the_table_and_are_otherwise_suggested():
    write("books/more/zoë.md", tale("Zoë"))
    write("casts.csv", "Story;Name;Aliases\r\nADA;Ada;\r\n;;\r\nmore\\zoë.md;Zoë;Zo\r\nlost;Tom;\r\n".encode("cp1252"))
    assert "not in the folder: lost" in tag("--cast", "casts.csv")
    assert (cast_of("ada.json"), cast_of("more/zoë.json")) == (["Ada"], ["Zoë"])
    assert "Clara" in cast_of("clara.json")
    assert summary("cast") == {"ada.txt": "given", "clara.txt": "suggested", "more/zoë.md": "given"}


def test_a_list_of_names_is_for_every_story():
    write("books/cast.txt", "Tom\nXyzzy\n")
    assert re.search("ada.txt: .* Nothing matched 'Xyzzy'", tag("--cast", "books/cast.txt"))
    assert sorted(results()) == ["ada.json", "clara.json"]
    assert cast_of("clara.json") == ["Tom", "Xyzzy"]


def test_bad_files_are_reported_and_the_others_are_kept(monkeypatch):
    write("books/broken.epub", b"not a book")
    write("books/empty.txt", "")
    write("books/old.doc", "x")
    write("books/.hidden.txt", "")
    Path("books/gone.txt").symlink_to("nowhere")
    real = Tagger.tag
    monkeypatch.setattr(
        Tagger, "tag", lambda me, story, *rest: 1 / 0 if "Ada" in story.text else real(me, story, *rest)
    )
    told = tag("-e", "Tom", status=1)
    assert "Error: empty.txt" in told
    assert "not stories: old.doc" in told
    assert "1 tagged, 4 failed" in told
    assert list(results()) == ["clara.json"]
    assert "not a real EPUB" in summary("error")["broken.epub"]
    assert "ZeroDivisionError" in summary("error")["ada.txt"]


def test_a_log_says_when_each_story_begins_and_ends(monkeypatch):
    def logged():
        return re.findall(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d  (.*)", tag("-e", "Tom"), re.MULTILINE)

    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 10**6)
    assert [line.partition(":")[0] for line in logged()] == [
        "Tagging the stories, 0%",
        "Starting ada.txt",
        "[1/2] Tagged ada.txt",
        "Starting clara.txt",
        "[2/2] Tagged clara.txt",
    ]
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    write("books/clara.txt", tale("Susan"))
    again = logged()
    assert "clara.txt: Reading the story, 0%" in again
    assert not [line for line in again if "ada.txt" in line]


def test_a_rerun_skips_what_is_finished_and_keeps_its_figures():
    tag("-e", "Tom")
    written, mentions = Path("out/ada.json").stat().st_mtime_ns, summary("mentions")
    write("books/clara.txt", tale("Susan"))
    tag("-e", "Tom")
    assert summary("status") == {"ada.txt": "skipped", "clara.txt": "tagged"}
    assert Path("out/ada.json").stat().st_mtime_ns == written
    assert summary("mentions")["ada.txt"] == mentions["ada.txt"]
    assert b"Susan" in results()["clara.json"]


@pytest.mark.parametrize("change", [("-e", "Ada"), ("--narrator", "Tom"), ("--model", "meira-s"), ("-f", "brat")])
def test_a_result_made_from_something_else_is_made_again(change):
    tag("-e", "Tom")
    tag("-e", "Tom", *change)
    assert set(summary("status").values()) == {"tagged"}


@pytest.mark.parametrize(
    "damage",
    [Path("out/ada.json").unlink, lambda: write("out/ada.json", "{"), lambda: shutil.rmtree("out/.receipts")],
)
def test_a_damaged_result_is_made_again(damage):
    tag("-e", "Tom")
    before = results()
    damage()
    tag("-e", "Tom")
    assert summary("status")["ada.txt"] == "tagged"
    assert results() == before


def test_an_interrupted_run_keeps_its_work_and_says_what_is_left(monkeypatch):
    def until_clara(me, story, *rest, real=Tagger.tag):
        if "Clara" in story.text:
            raise KeyboardInterrupt
        return real(me, story, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Tagger, "tag", until_clara)
        tag("-e", "Tom", status=130)
    assert summary("status") == {"ada.txt": "tagged", "clara.txt": "waiting"}
    tag("-e", "Tom")
    assert summary("status") == {"ada.txt": "skipped", "clara.txt": "tagged"}


def test_no_two_results_share_a_name():
    for name in ("Ada.md", "ada.txt.md", "summary.txt"):
        write(f"books/{name}", tale("Ada"))
    tag("-e", "Tom", "-f", "csv")
    names = {"ada.txt.csv", "Ada.md.csv", "ada.txt.md.csv", "clara.csv", "summary.txt.csv"}
    assert set(summary("result").values()) == names


def test_results_inside_the_folder_are_not_taken_for_stories():
    for _ in range(2):
        tag("-e", "Tom", "-f", "tei", out="books/tagged")
    assert summary("status", "books/tagged") == {"ada.txt": "skipped", "clara.txt": "skipped"}


def test_the_summary_can_be_parquet():
    write("books/empty.txt", "")
    tag("-e", "Tom", "--summary", "out/all.parquet", status=1)
    table = pd.read_parquet("out/all.parquet").set_index("story")
    assert list(table.status) == ["tagged", "tagged", "failed"]
    assert table.words["ada.txt"] == len(tale("Ada").split())
    assert not Path("out/summary.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-o", "books"), "mixed with the stories"),
        (("-o", "books/ada.txt"), "need a folder"),
        (("--summary", "all.pdf"), ".csv or .parquet"),
        (("-f", "csv", "--summary", "out/clara.csv"), "where a story's result goes"),
        (("--cast", "strangers.csv"), "names no story"),
        (("--cast", "vague.csv"), "line 2: 'ada' could be ada.md or ada.txt"),
        (("--workers", "2", "--scheduler", "unused"), "not both"),
        (("--encoder", "nowhere"), "nowhere"),
    ],
)
def test_a_run_that_cannot_work_is_refused_once(arguments, message):
    write("books/ada.md", tale("Ada"))
    write("strangers.csv", "story,name\nemma,Emma\n")
    write("vague.csv", "story,name\nada,Ada\n")
    told = tag(*arguments, status=1)
    assert message in told
    assert told.count("Error:") == 1
    assert not results()


def test_only_several_workers_need_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "meicore.corpus.cluster", raising=False)
    monkeypatch.delattr(meicore.corpus, "cluster", raising=False)
    assert "mei-workbench[cluster]" in tag("--workers", "2", status=1)
    tag("--workers", "1", "-e", "Tom")
