"""`mei evaluate`: score models against gold."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Column, Table

import meicore
from meicore.cli import options
from meicore.cli.output import check_output, literal, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError
from meicore.evaluation.benchmark import TABLE_NAME, find_benchmark, read_benchmark
from meicore.evaluation.gold import MAJOR_ENTITIES, MIN_MENTIONS, gold_mentions
from meicore.model import Progress, Reading

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from meicore.evaluation.corpus import GoldDocument
    from meicore.evaluation.report import Result


def evaluate(
    paths: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Our JSON, CoNLL-2012, or folders of them.")],
    model_names: Annotated[
        list[str] | None, typer.Option("--model", metavar="NAME", help=f"{options.MODEL_HELP} Repeat it to compare.")
    ] = None,
    pinned: Annotated[
        bool, typer.Option("--pinned", help="Also show the model one gold mention of each entity, as the paper does.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    heatmap: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Draw each entity's F1 across entity counts.")
    ] = None,
    benchmark: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help=f"The entities to score. By default, {TABLE_NAME} above the gold."),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="K", help="How many entities to score in CoNLL that no benchmark lists.")
    ] = MAJOR_ENTITIES,
    encoder: options.EncoderFolder = None,
) -> None:
    """Score models against gold, by the paper's Macro-F1 and Micro-F1."""
    from meicore.evaluation import report

    if heatmap and heatmap.suffix.lower() not in {".html", ".htm"}:
        raise MeiError(f"The heatmap is a web page, so {heatmap} will not do. End the name in .html.")
    check_output(heatmap, paths)
    documents = _scorable(_read_gold(paths, benchmark, top))
    results: list[Result] = []
    figures: list[tuple[str, Figure]] = []
    with progress_bar() as progress:
        names = dict.fromkeys(model_names or [options.DEFAULT_MODEL])
        models = [meicore.load(name, encoder=encoder).model for name in names]
        for result, reading in report.evaluate(models, documents, pinned=pinned, progress=progress):
            results.append(result)
            if heatmap:
                figures.append(_draw(result, reading, pinned, progress))
    cast = "pinned" if pinned else "typed"
    summaries = [report.summarise([result for result in results if result.model is model]) for model in models]
    (_print_json if as_json else _print_tables)(summaries, cast)
    if heatmap:
        _write_page(figures, cast, heatmap)


def _read_gold(paths: list[Path], table: Path | None, top: int) -> list[GoldDocument]:
    from meicore.evaluation.corpus import read_gold

    used = table or find_benchmark(paths)
    documents = read_gold(paths, read_benchmark(used) if used else {}, top)
    listed = sum(document.in_benchmark for document in documents)
    if listed or table:
        notice(f"Using the entities and phrases of {used} for {listed} of {len(documents)} documents.")
    return documents


def _scorable(documents: list[GoldDocument]) -> list[GoldDocument]:
    empty = [document for document in documents if not gold_mentions(document.gold)]
    reason = (
        'JSON needs "checked" mentions inside its "reviewed" ranges, as when gold is saved in the app; '
        f"CoNLL needs an entity with {MIN_MENTIONS} mentions."
    )
    if len(empty) == len(documents):
        raise MeiError(f"There is no gold to score. {reason}")
    if empty:
        notice(f"Left out, having no gold: {', '.join(document.gold.story.title for document in empty)}. {reason}")
    return [document for document in documents if document not in empty]


def _draw(result: Result, reading: Reading, pinned: bool, progress: Progress) -> tuple[str, Figure]:
    from meicore.charts.heatmap import heatmap
    from meicore.evaluation.sweep import sweep

    gold = result.document.gold
    return f"{gold.story.title}: {result.model.name}", heatmap(sweep(result.model, reading, gold, pinned, progress))


def _write_page(figures: list[tuple[str, Figure]], cast: str, path: Path) -> None:
    from meicore.charts.page import html_page

    write_output(html_page(f"F1 across entity counts, {cast} names", figures), path)
    notice(f"The heatmap is in {path}.")


def _print_json(summaries: list[dict[str, Any]], cast: str) -> None:
    first, *others = summaries
    write_output(json.dumps({"cast": cast, **first, "other_models": others}, indent=2) + "\n", None)


def _print_tables(summaries: list[dict[str, Any]], cast: str) -> None:
    console = Console(highlight=False)
    with console.capture() as captured:
        for summary in summaries:
            console.print(_entity_table(summary))
        console.print(_average_table(summaries, cast))
    write_output(captured.get(), None)


def _entity_table(summary: dict[str, Any]) -> Table:
    table = _table(summary["model"], ["Document", "Entity"], ["Mentions", "Precision", "Recall", "F1"])
    document = None
    for row in summary["entities"]:
        title = literal("" if row["document"] == document else row["document"])
        scores = (f"{row[metric]:.1f}" for metric in ("precision", "recall", "f1"))
        table.add_row(title, literal(row["name"]), str(row["support"]), *scores)
        document = row["document"]
    return table


def _average_table(summaries: list[dict[str, Any]], cast: str) -> Table:
    table = _table(f"With {cast} names", ["Model", "Gold"], ["Documents", "Macro-F1", "Micro-F1"])
    for summary in summaries:
        overall = [("all", summary)] if len(summary["datasets"]) > 1 else []
        for dataset, row in [*summary["datasets"].items(), *overall]:
            scores = f"{row['macro_f1']:.1f}", f"{row['micro_f1']:.1f}"
            table.add_row(literal(summary["model"]), literal(dataset), str(row["documents"]), *scores)
    return table


def _table(title: str, words: list[str], numbers: list[str]) -> Table:
    left = (Column(heading, overflow="fold") for heading in words)
    right = (Column(heading, justify="right", no_wrap=True) for heading in numbers)
    return Table(*left, *right, title=literal(title))
