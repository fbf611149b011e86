"""`mei compare-prompts`: the paper's Tables 5 and 6, for any LLM."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Column, Table

import meicore
from meicore.cli import options
from meicore.cli.gold import scorable_gold
from meicore.cli.output import literal, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.cli.tokens import showing_tokens
from meicore.errors import MeiError
from meicore.evaluation.benchmark import find_benchmark
from meicore.model import Model
from meicore.tagger import LLM_PREFIX

if TYPE_CHECKING:
    from meicore.llm.comparison import Trial


def compare_prompts(
    paths: Annotated[list[Path], typer.Argument(metavar="GOLD", help="Gold files or folders, as for evaluate.")],
    model: Annotated[str, typer.Option("--model", metavar="llm:MODEL", help="The LLM to score.")],
    base_url: options.BaseUrl = None,
    coreference: Annotated[
        bool, typer.Option("--coreference", help="Also score full coreference, which takes a request a mention.")
    ] = False,
    pinned: Annotated[bool, typer.Option("--pinned", help="Also show one gold mention of each entity.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    fast: options.Fast = False,
    encoder: options.EncoderFolder = None,
) -> None:
    """Score an LLM under every prompt, beside MEIRa-H: the paper's Tables 5 and 6."""
    if not model.startswith(LLM_PREFIX):
        raise MeiError(f"Prompts are compared for an LLM. Name it as {LLM_PREFIX}MODEL.")
    documents = scorable_gold(paths, find_benchmark(paths))
    if coreference and not all(document.full for document in documents):
        raise MeiError("--coreference needs gold with every cluster, such as CoNLL. Our JSON holds only a cast.")
    from meicore.llm.comparison import compare

    def load(strategy: str | None) -> Model:
        if strategy is None:
            return meicore.load(fast=fast, encoder=encoder).model
        return meicore.load(model, fast=fast, encoder=encoder, base_url=base_url, strategy=strategy).model

    trials = _trials(coreference=coreference)
    with progress_bar() as progress, showing_tokens():
        rows = compare(trials, load, documents, progress, pinned=pinned)
    record = {"model": model, "cast": "pinned" if pinned else "typed", "documents": len(documents), "rows": rows}
    write_output(json.dumps(record, indent=2) + "\n" if as_json else _tables(rows, model), None)
    if failed := [row["label"] for row in rows if row["untagged_passages"]]:
        notice(f"Passages were left untagged, and count as misses, in: {'; '.join(failed)}. Run again to retry them.")
        raise typer.Exit(1)


def _trials(*, coreference: bool) -> list[Trial]:
    from meicore.llm.comparison import COREFERENCE_TRIALS, TRIALS
    from meicore.llm.parsing import load_parser

    trials = [*TRIALS, *(COREFERENCE_TRIALS if coreference else ())]
    try:
        load_parser()
    except MeiError as error:
        notice(f"The row that uses spaCy is left out. {error}")
        return [trial for trial in trials if trial.strategy != "words-spacy"]
    return trials


def _tables(rows: Sequence[dict[str, Any]], model: str) -> str:
    console = Console(highlight=False)
    with console.capture() as captured:
        for title in dict.fromkeys(row["table"] for row in rows):
            console.print(_table(f"{title}, {model}", [row for row in rows if row["table"] == title]))
    return captured.get()


def _table(title: str, rows: Sequence[dict[str, Any]]) -> Table:
    names = {"macro_f1": "Macro-F1", "micro_f1": "Micro-F1", "conll_f1": "CoNLL F1"}
    cells = [(dataset, metric) for dataset, scores in rows[0]["datasets"].items() for metric in scores]
    headings = [*(f"{dataset}\n{names[metric]}" for dataset, metric in cells), "Output\ntokens"]
    numbers = (Column(literal(heading), justify="right", overflow="fold") for heading in headings)
    table = Table(Column("Method", overflow="fold"), *numbers, title=literal(title))
    for row in rows:
        scores = (f"{row['datasets'][dataset][metric]:.1f}" for dataset, metric in cells)
        table.add_row(row["label"], *scores, f"{row['output_tokens']:,}" if row["strategy"] else "")
    return table
