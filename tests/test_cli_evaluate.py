"""`mei evaluate`, `mei reproduce`, and the annotation formats on the command line."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
from conll_files import conll
from typer.testing import CliRunner

from meicore.baselines.names import Names
from meicore.cli import mei
from meicore.errors import MeiError
from meicore.formats import json as our_json
from meicore.formats.outgoing import dumps
from meicore.meira.encoder import Encoder
from meicore.model import Cost
from meicore.samples import samples
from meicore.story import Span
from meicore.work import Origin, Work

SAMPLE = samples()[0]
NAMES = ("--model", "names")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("gold.json", Work(SAMPLE), "json")


def save(name, work, format_):
    content = dumps(work, format_)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(*arguments, status=0):
    result = CliRunner().invoke(mei, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def report(*arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout)


def table(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def test_the_report_has_intervals_errors_kinds_and_confusions_that_agree():
    # With gaps in the gold, even a model that gets the whole sample right has errors to list.
    save("gold.json", Work(replace(SAMPLE, mentions=SAMPLE.mentions[::2])), "json")
    found = report("gold.json", "--fast", "--errors", "errors.csv")
    assert found["model"] == "meira-h-fast"
    assert found["micro_f1_interval"][0] <= found["micro_f1"] <= found["micro_f1_interval"][1]
    right = sum(row["tp"] for row in found["entities"])
    assert sum(row["correct"] for row in found["kinds"]) == right
    assert sum(row[at] for at, row in enumerate(found["confusion"][0]["counts"])) == right
    errors = table("errors.csv")
    assert len(errors) == sum(found["errors"].values()) > 0
    assert all(SAMPLE.text[int(row["start"]) : int(row["end"])] == row["text"] for row in errors)


def test_gold_mentions_leave_no_span_to_be_wrong_about():
    found = report("gold.json", "--fast", "--gold-mentions", "--pinned", "--by-head")
    assert (found["mentions"], found["match"]) == ("gold", "head word")
    assert (found["errors"]["Extra-Major"], found["errors"]["Missing Major"]) == (0, 0)


@pytest.mark.parametrize("format_", ["json", "conll", "conllu", "brat"])
def test_any_tools_output_is_scored_whatever_its_tokens_and_ids(format_):
    save(f"perfect.{format_}", Work(SAMPLE), format_)
    save(f"worse.{format_}", Work(replace(SAMPLE, mentions=SAMPLE.mentions[4:])), format_)
    found = report("gold.json", "--predictions", f"perfect.{format_}", "--predictions", f"worse.{format_}")
    assert (found["model"], found["macro_f1"]) == (f"perfect.{format_}", 100)
    assert sum(found["other_models"][0]["errors"].values()) == 4
    assert bool(found["caveats"]) == (format_ != "json")


def test_clusters_against_clusters_also_get_the_coreference_metrics():
    Path("gold.conll").write_text(conll("quay", "Ada/(0) she/(0) she/(0) her/(0) Ada/(0 's/0) Bea/(1) she/(1)"))
    Path("tool.conll").write_text(conll("other", "Ada/(7) she/(7) she/(7) her/(7) Ada/(7) 's Bea/(3) she/(7)"))
    found = report("gold.conll", "--predictions", "tool.conll")
    assert found["coreference"]["muc"] == {"precision": 80, "recall": 80, "f1": 80}
    assert found["errors"]["Other-Major"] == 1
    assert "CEAF" in run("evaluate", "gold.conll", "--predictions", "tool.conll").stdout


def test_caveats_and_partial_review_are_said():
    half = (Span(0, len(SAMPLE.text) // 2),)
    save("gold.json", Work(replace(SAMPLE, reviewed=half), Origin(gold="First", began_as=("names",))), "json")
    said = run("evaluate", "gold.json", *NAMES).stderr
    assert "began as the suggestions of names itself" in said
    assert "Only reviewed passages count" in said


def test_passages_that_a_model_failed_on_fail_the_command_after_its_report(monkeypatch):
    link = Names.link
    monkeypatch.setattr(Names, "link", lambda *a, **k: replace(link(*a, **k), untagged=(Span(0, 9),)))
    result = run("evaluate", "gold.json", *NAMES, "--json", status=1)
    assert json.loads(result.stdout)["untagged"] == [{"document": SAMPLE.story.title, "start": 0, "end": 9}]
    assert "not tagged" in result.stderr


def test_the_heatmap_comes_as_a_table_or_as_an_image():
    run("evaluate", "gold.json", *NAMES, "--heatmap", "cells.csv")
    assert len(table("cells.csv")) == 4 + 2 + 3 + 4
    run("evaluate", "gold.json", *NAMES, "--heatmap", "cells.svg")
    svg = Path("cells.svg").read_text("utf-8")
    assert "the lighthouse (4)" in svg
    assert "<image" not in svg


def test_a_heatmap_carries_its_cautions_and_comes_as_png():
    save("gold.json", Work(SAMPLE, Origin(gold="First", began_as=("names",))), "json")
    for name in ("cells.html", "cells.png"):
        run("evaluate", "gold.json", *NAMES, "--heatmap", name)
    assert "began as the suggestions of names itself" in Path("cells.html").read_text("utf-8")
    assert Path("cells.png").read_bytes().startswith(b"\x89PNG")


def test_a_failure_in_one_of_the_heatmaps_runs_is_not_hidden(monkeypatch):
    link = Names.link

    def failing_alone(model, reading, cast, **options):
        return replace(link(model, reading, cast, **options), untagged=(Span(0, 9),) * (len(cast) == 1))

    monkeypatch.setattr(Names, "link", failing_alone)
    assert "count as missed" in run("evaluate", "gold.json", *NAMES, "--heatmap", "cells.html", status=1).stderr
    assert "count as missed" in Path("cells.html").read_text("utf-8")


def test_the_cost_of_a_heatmap_is_given_before_any_run_and_may_be_refused(monkeypatch):
    monkeypatch.setattr(Names, "cheap_linking", False)
    monkeypatch.setattr(Names, "cost", lambda *_: Cost(1000, 10, "llm.test"))
    monkeypatch.setattr(Names, "link", lambda *_, **__: pytest.fail("It ran unasked."))
    monkeypatch.setattr("meicore.cli.heatmaps.sys", Mock())
    result = CliRunner().invoke(mei, ["evaluate", "gold.json", *NAMES, "--heatmap", "cells.csv"], input="n\n")
    assert "7 times, for about 7,000 tokens in and 70 out, at llm.test" in result.stderr
    assert (result.exit_code, Path("cells.csv").exists()) == (1, False)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate gold.json --heatmap cells.pdf", ".svg"),
        ("evaluate gold.json --errors gold.json", "is an input"),
        ("evaluate gold.json --predictions two.conll", "has no document"),
        ("evaluate gold.json --predictions one.conll", "is not that of"),
        ("evaluate gold.json --predictions gold.json --pinned", "need a model"),
        ("evaluate gold.json --strategy spans", "for LLMs"),
        ("reproduce .", "lacks paper-benchmark.csv"),
        ("reproduce . --dev --model nowhere", "not a folder of weights"),
    ],
)
def test_a_mistake_gets_one_line(command, cause):
    Path("one.conll").write_text(conll("a", "Cy/(0) hid"))
    Path("two.conll").write_text(conll("a", "Cy/(0) hid") + conll("b", "Di/(0) hid"))
    [line] = run(*command.split(), status=1).output.splitlines()
    assert cause in line


def test_brat_is_imported_from_its_two_files_and_exported_in_each_format():
    Path("quay.txt").write_bytes(SAMPLE.text.encode())
    save("quay.ann", Work(SAMPLE), "ann")
    assert len(run("import", "quay.txt", "quay.ann").stdout.splitlines()) == 1
    assert len(our_json.loads(run("export", "quay").stdout).mentions) == len(SAMPLE.mentions)
    assert run("export", "quay", "-f", "html").stdout.count("<mark") > len(SAMPLE.mentions)
    for name in ("out.zip", "out.conllu"):
        run("export", "quay", "-o", name)
        assert report("gold.json", "--predictions", name)["macro_f1"] == 100
    run("export", "quay", "-o", "out.xml")
    assert Path("out.xml").read_text("utf-8").count("<rs ") == len(SAMPLE.mentions)


def test_reproduce_prints_every_table_and_encodes_nothing_when_run_again(monkeypatch):
    places = {"lit": "litbank/test/a.conll", "tale": "fantasycoref/test.conll", "long": "fantasycoref/aft.conll"}
    for title, place in {**places, "news": "gum/a.conllu"}.items():
        titled = replace(SAMPLE, story=replace(SAMPLE.story, title=title))
        save(f"data/{place}", Work(titled), Path(place).suffix[1:])
    listings = [f"x,{title},{n},{e.name}" for title in places for n, e in enumerate(SAMPLE.entities[:2])]
    Path("data/paper-benchmark.csv").write_text("\n".join(["dataset,document,cluster,phrase", *listings]))
    monkeypatch.setattr("meicore.charts.export.figure_bytes", Mock(side_effect=MeiError("No browser.")))
    result = run("reproduce", "data", "--fast", "-o", "out")
    printed = result.stdout
    assert "not in SVG. No browser." in result.stderr
    assert all(f"### {name}" in printed for name in ("Table 2", "Table 4", "Table 5", "Table 7", "Figure 3", "Out of"))
    assert printed == Path("out/tables.md").read_text("utf-8")
    assert {row["model"] for row in table("out/heatmaps.csv")} == {"meira-h", "meira-h-plain"}
    first = json.loads(Path("out/results.json").read_text())
    alone = report("data/litbank/test", "--fast")
    assert first["table_2"][-1]["datasets"]["LitBank"]["macro_f1"] == alone["macro_f1"]

    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail("It encoded a document again."))
    again = json.loads(run("reproduce", "data", "--fast", "-o", "out", "--json").stdout)
    assert again | {"figure_3": None} == first | {"figure_3": None}
