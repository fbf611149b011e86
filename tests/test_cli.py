import csv
import io
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from conll_files import conll
from typer.main import get_command
from typer.testing import CliRunner

from meicore.cli import mei
from meicore.formats import json as our_json
from meicore.formats.conll import read_conll
from meicore.samples import samples

CHECKOUT = Path(__file__).parent.parent
MEI = [sys.executable, "-m", "meicore.cli"]
STORY = "“Zoë,” said Tom.\r\nZoë ran to the quay. She fell."
SAMPLE = samples()[0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    Path("story.txt").write_bytes(STORY.encode())
    Path("sample.txt").write_bytes(SAMPLE.text.encode())
    Path("gold.json").write_bytes(our_json.dumps(SAMPLE).encode())


def run(*arguments, status=0):
    result = CliRunner().invoke(mei, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def names(output):
    return [entity.name for entity in our_json.loads(output).entities]


def test_tag_prints_only_json_and_needs_no_database(mei_home):
    result = run("tag", "story.txt", "-e", "Zoë", "-e", "Tom")
    tagged = our_json.loads(result.stdout)
    assert tagged.text == STORY
    assert {("Zoë", "Zoë"), ("Tom", "Tom"), ("She", "Zoë")} <= {(m.text, m.entity) for m in tagged.mentions}
    assert tagged.reviewed == ()
    assert "Reading the story" in result.stderr
    assert not mei_home.exists()


def test_the_format_follows_the_output_suffix_unless_one_is_chosen():
    assert run("tag", "story.txt", "-e", "Tom", "-o", "tags.CSV").stdout == ""
    assert next(csv.DictReader(io.StringIO(Path("tags.CSV").read_text("utf-8"))))["text"] == "Tom"
    run("tag", "story.txt", "-e", "Tom", "-o", "tags.CSV", "-f", "json")
    assert names(Path("tags.CSV").read_bytes()) == ["Tom"]
    assert not list(Path().glob(".*"))


def test_tag_writes_conll_that_reads_back():
    run("tag", "story.txt", "-e", "Tom", "-o", "tags.conll")
    [tagged] = read_conll("tags.conll")
    assert (tagged.text, tagged.mentions[0].text) == (STORY.replace("\r\n", " "), "Tom")


def test_a_name_in_a_gutenberg_header_is_not_tagged():
    text = "Title: Ada\n*** START OF THE PROJECT GUTENBERG EBOOK ADA ***\nAda ran."
    Path("ada.txt").write_bytes(text.encode())
    [mention] = our_json.loads(run("tag", "ada.txt", "-e", "Ada").stdout).mentions
    assert text[mention.start :] == "Ada ran."


def test_a_name_that_matches_nothing_is_reported_as_typed():
    result = run("tag", "story.txt", "-e", "Tom", "-e", "[bold]Xyzzy\x1b[2J")
    assert "matched '[bold]Xyzzy" in result.stderr
    assert "matched 'Tom'" not in result.stderr
    assert "\x1b" not in result.output


def test_a_narrator_joins_the_cast_and_takes_the_first_person():
    Path("story.txt").write_text("I sat down by Bea. My feet hurt.")
    tagged = our_json.loads(run("tag", "story.txt", "-e", "Bea", "--narrator", "Ada").stdout)
    assert [m.text for m in tagged.mentions if m.entity == "Ada"] == ["I", "My"]


@pytest.mark.parametrize("cast_file", ["cast.csv", "cast.json"])
def test_the_suggested_cast_is_the_default_and_can_be_given_back(cast_file):
    run("cast", "sample.txt", "-o", cast_file)
    by_default = run("tag", "sample.txt")
    assert "suggested" in by_default.stderr
    assert "Pip" in names(by_default.stdout)
    given = run("tag", "sample.txt", "--cast", cast_file, "-e", "Xyzzy")
    assert names(given.stdout) == [*names(by_default.stdout), "Xyzzy"]


def test_a_windows_file_under_an_ascii_locale_comes_out_as_intact_utf8():
    Path("story.txt").write_bytes(STORY.encode("cp1252"))
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*MEI, "tag", "story.txt", "-e", "Zoë"], env=ascii_locale, capture_output=True, check=True)
    tagged = our_json.loads(done.stdout.decode("utf-8"))
    assert tagged.text == STORY
    assert (tagged.mentions[0].text, tagged.mentions[0].entity) == ("Zoë", "Zoë")


@pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")
def test_a_private_output_stays_private_and_a_link_to_it_stays_a_link():
    Path("private.json").touch(0o600)
    Path("link.json").symlink_to("private.json")
    run("tag", "story.txt", "--model", "names", "-e", "Tom", "-o", "link.json")
    assert names(Path("private.json").read_bytes()) == ["Tom"]
    assert Path("private.json").stat().st_mode & 0o777 == 0o600


def test_a_dash_means_standard_input_or_output():
    done = CliRunner().invoke(mei, ["cast", "-", "--model", "names", "-o", "-"], input=SAMPLE.text.encode())
    assert "Pip" in done.stdout
    assert not Path("-").exists()


@pytest.mark.parametrize("command", ["", *get_command(mei).commands])
def test_help_shows_no_value_after_a_flag(command):
    assert "<bool>" not in run(*command.split(), "--help").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files with ulimit")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_disk_that_fills_behind_standard_output_is_explained(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    Path("long.txt").write_text("Ada ran. " * 10)
    limited = ["sh", "-c", 'ulimit -f 1; "$@" > tags.json', "sh"]
    done = subprocess.run(
        [*limited, *MEI, "tag", "long.txt", "-e", "Ada", "--model", "names"], capture_output=True, check=False
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"Error: Cannot write the result")


def test_a_search_of_several_stories_says_which_one_has_the_mentions():
    run("tag", "story.txt", "--model", "names", "-e", "Tom", "-o", "other.json")
    assert run("search", "gold.json", "other.json", "-e", "Pip").stdout.startswith(SAMPLE.story.title)
    assert SAMPLE.story.title not in run("search", "gold.json", "-e", "Pip").stdout


def test_a_failed_run_leaves_the_earlier_output_alone():
    Path("tags.json").write_text("earlier")
    result = run("tag", "story.txt", "-e", "Tom", "--encoder", "nowhere", "-o", "tags.json", status=1)
    assert "nowhere" in result.stderr
    assert Path("tags.json").read_text() == "earlier"


def test_evaluate_gives_the_papers_averages_for_each_model():
    report = json.loads(run("evaluate", "gold.json", "--json", "--model", "meira-h", "--model", "meira-s").stdout)
    assert (report["cast"], report["model"], report["other_models"][0]["model"]) == ("typed", "meira-h", "meira-s")
    rows = report["entities"]
    assert sum(row["support"] for row in rows) == len(SAMPLE.mentions)
    assert report["macro_f1"] == pytest.approx(sum(row["f1"] for row in rows) / len(rows), abs=0.02)
    weighted = sum(row["f1"] * row["support"] for row in rows) / len(SAMPLE.mentions)
    assert report["micro_f1"] == pytest.approx(weighted, abs=0.02)
    assert 50 < report["micro_f1"] <= 100


def test_evaluate_prints_tables_draws_the_heatmap_and_says_what_it_left_out():
    Path("draft.json").write_bytes(our_json.dumps(replace(SAMPLE, reviewed=())).encode())
    result = run("evaluate", ".", "--heatmap", "heatmap.html")
    assert "Macro-F1" in result.stdout
    assert "Nora Quill" in result.stdout
    assert "Left out" in result.stderr
    assert "the lighthouse (4)" in Path("heatmap.html").read_text("utf-8")


def test_evaluate_finds_the_benchmark_table_and_pins_only_when_asked():
    Path("test").mkdir()
    Path("test/quay.conll").write_text(conll("quay", "Ada/(7) ran .", "She/(7) fell ."))
    Path("paper-benchmark.csv").write_text("dataset,document,cluster,phrase\ntales,quay,7,Xyzzy\n")
    typed, pinned = run("evaluate", "test", "--json"), run("evaluate", "test", "--json", "--pinned")
    assert "paper-benchmark.csv for 1 of 1 documents" in typed.stderr
    assert json.loads(typed.stdout)["datasets"]["tales"]["macro_f1"] == 0
    assert json.loads(pinned.stdout)["macro_f1"] > 60


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("tag missing.txt", "Cannot read missing.txt"),
        ("cast story.txt -f conll", "Choose csv or json"),
        ("cast .", "Cannot read"),
        ("tag empty.txt", "is empty"),
        ("tag story.txt -e Tom -e tom", "twice"),
        ("tag story.txt --cast nobody.csv", "cast is empty"),
        ("tag story.txt --model meira-x", "meira-h, meira-s"),
        ("tag story.txt -o missing/tags.json", "Cannot write"),
        ("tag story.txt -o story.txt/tags.json", "Cannot write"),
        ("tag story.txt -o .", "is a folder"),
        ("tag story.txt -o tags.xlsx", "choose with -f"),
        ("tag story.txt -f json -o ./story.txt", "is an input"),
        ("tag story.txt --cast gold.json -o gold.json", "is an input"),
        ("evaluate story.txt", "no annotations"),
        ("import .", "is a folder"),
        ("evaluate small.conll", "no gold to score"),
        ("evaluate gold.json --heatmap missing/heatmap.html", "Cannot write"),
    ],
)
def test_a_mistake_gets_one_clean_line_before_any_slow_work(command, cause):
    Path("empty.txt").touch()
    Path("nobody.csv").write_text("name\n")
    Path("small.conll").write_text(conll("quay", "Ada/(0) ran"))
    result = run(*command.split(), status=1)
    [line] = result.output.splitlines()
    assert line.startswith("Error: ")
    assert cause in line
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("command", "status"),
    [("--help", 0), ("tag --help", 0), ("tag story.txt --model x", 1), ("evaluate gold.json --model x", 1)],
)
def test_help_and_errors_import_nothing_slow(command, status):
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*MEI, *command.split()], env=timed, capture_output=True, text=True, check=False)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == status
    assert "typer" in imported
    assert not imported & {"torch", "spacy", "pandas", "transformers", "streamlit", "sqlalchemy"}


def test_app_says_so_when_its_port_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("app", "--port", str(taken.getsockname()[1]), status=1).stderr


def test_app_says_so_when_the_data_folder_cannot_be_made(monkeypatch):
    monkeypatch.setenv("MEI_HOME", "story.txt/home")
    assert "MEI_HOME" in run("app", status=1).stderr


def test_app_serves_from_any_folder_and_stops_with_its_command(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*MEI, "app", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            assert "Content-Security-Policy" in first_response(port, server).headers
        finally:
            server.terminate()
    socket.create_server(("127.0.0.1", port)).close()


def first_response(port, server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/") as response:
            return response
        time.sleep(0.2)
    pytest.fail("The app never answered.")


def test_the_docs_name_every_command_and_option():
    reference = "".join(page.read_text("utf-8") for page in (CHECKOUT / "docs").glob("*.md"))
    commands = get_command(mei).commands
    assert [name for name in commands if f"mei {name}" not in reference] == []
    options = [option for command in commands.values() for option in command.params]
    assert [
        o.name for o in options if o.opts[0].startswith("-") and not any(f"`{s}" in reference for s in o.opts)
    ] == []
