"""`mei evaluate`: score models, or other tools' output, against gold."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import meicore
from meicore.cli import options
from meicore.cli.gold import scorable_gold
from meicore.cli.heatmaps import Sweep, check_suffix, confirm_cost, sweep_of, write_heatmaps
from meicore.cli.output import check_output, listed, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.cli.tokens import showing_tokens
from meicore.errors import MeiError
from meicore.evaluation.benchmark import TABLE_NAME, find_benchmark
from meicore.evaluation.gold import MAJOR_ENTITIES
from meicore.evaluation.honesty import UNTAGGED, reviewed_share
from meicore.model import Model
from meicore.tagger import DEFAULT_MODEL, LLM_PREFIX

if TYPE_CHECKING:
    from meicore.evaluation.corpus import GoldDocument
    from meicore.evaluation.report import Result
    from meicore.evaluation.summary import Record


def evaluate(
    paths: Annotated[
        list[Path], typer.Argument(metavar="GOLD", help="Our JSON, CoNLL, CoNLL-U, brat, or folders of them.")
    ],
    model_names: Annotated[
        list[str] | None, typer.Option("--model", metavar="NAME", help=f"{options.MODEL_HELP} Repeat it to compare.")
    ] = None,
    predictions: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Score a tool's output: a file or a folder. Repeatable.")
    ] = None,
    pinned: Annotated[
        bool, typer.Option("--pinned", help="Also show the model one gold mention of each entity, as the paper does.")
    ] = False,
    given: Annotated[
        bool, typer.Option("--gold-mentions", help="Tell the model where the mentions are, to score its linking alone.")
    ] = False,
    by_head: Annotated[bool, typer.Option("--by-head", help="Match mentions by head word, not by exact span.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    heatmap: Annotated[
        Path | None, typer.Option(metavar="FILE", help="F1 across entity counts, as .html, .svg, .png or .csv.")
    ] = None,
    errors: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="List every error, with its type.")] = None,
    benchmark: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help=f"The entities to score. By default, {TABLE_NAME} above the gold."),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="K", help="How many entities to score in a corpus that no benchmark lists.")
    ] = MAJOR_ENTITIES,
    cache: options.CacheFolder = None,
    fast: options.Fast = False,
    base_url: options.BaseUrl = None,
    strategy: options.Strategy = None,
    encoder: options.EncoderFolder = None,
) -> None:
    """Score models or other tools' output against gold, by the paper's Macro-F1, Micro-F1 and error types."""
    names = list(dict.fromkeys(model_names or ([] if predictions else [DEFAULT_MODEL])))
    if not names and (heatmap or pinned or given):
        raise MeiError("--heatmap, --pinned and --gold-mentions need a model to run. Add --model, or leave them out.")
    table = benchmark or find_benchmark(paths)
    check_suffix(heatmap)
    for output in (heatmap, errors):
        check_output(output, [*paths, *(predictions or ()), table])
    documents = scorable_gold(paths, table, top, is_asked=bool(benchmark))
    models = _load(names, fast, encoder, base_url, strategy)

    from meicore.evaluation import report
    from meicore.evaluation.outputs import score_outputs

    tools = [score_outputs(path, documents, by_head=by_head) for path in dict.fromkeys(predictions or ())]
    if heatmap:
        confirm_cost(models, documents, pinned=pinned, given=given, cache=cache)
    results: list[Result] = []
    sweeps: list[Sweep] = []
    with progress_bar() as progress, showing_tokens():
        for result, reading in report.evaluate(
            models, documents, pinned=pinned, gold_mentions=given, by_head=by_head, cache=cache, progress=progress
        ):
            if heatmap:
                sweeps.append(sweep_of(result, models[len(results) % len(models)], reading, progress, pinned=pinned))
            results.append(result)
    systems = [*(results[at :: len(models)] for at in range(len(models))), *tools]
    setting = {
        "cast": "pinned" if pinned else "typed",
        "mentions": "gold" if given else "detected",
        "match": "head word" if by_head else "exact span",
    }
    described = (
        "{cast} names, {mentions} mentions, by {match}".format_map(setting) if models else f"by {setting['match']}"
    )
    summaries = _print(systems, setting, described, as_json=as_json)
    if errors:
        _write_errors(systems, errors)
    try:
        if heatmap:
            written = write_heatmaps(sweeps, f"F1 across entity counts: {described}", heatmap)
            notice(f"The heatmap is in {listed([str(path) for path in written])}.")
    finally:
        _warn(summaries, documents, given=given)
    if failed := [f"{s['model']} left {len(s['untagged']):,}" for s in summaries if s["untagged"]]:
        raise MeiError(
            f"Some passages were not tagged ({', '.join(failed)}), and their mentions count as missed. "
            "Run it again to retry them; --json lists them."
        )
    if any(UNTAGGED in sweep.caveats for sweep in sweeps):
        raise MeiError(f"In the heatmap’s runs: {UNTAGGED} Run it again to retry them.")


def _load(
    names: Sequence[str], fast: bool, encoder: Path | None, base_url: str | None, strategy: str | None
) -> list[Model]:
    """An LLM's options do not stop it from being compared with MEIRa."""
    llms = [name for name in names if name.startswith(LLM_PREFIX)] or names
    return [
        meicore.load(name, fast=fast, encoder=encoder, base_url=base_url, strategy=strategy).model
        if name in llms
        else meicore.load(name, fast=fast, encoder=encoder).model
        for name in names
    ]


def _print(systems: Sequence[Sequence[Result]], setting: Record, described: str, *, as_json: bool) -> list[Record]:
    from meicore.cli.score_tables import render
    from meicore.evaluation.summary import summarise

    first, *others = summaries = [summarise(results) for results in systems]
    if as_json:
        write_output(json.dumps({**setting, **first, "other_models": others}, indent=2) + "\n", None)
    else:
        write_output(render(summaries, f"Scores: {described}"), None)
    return summaries


def _write_errors(systems: Sequence[Sequence[Result]], path: Path) -> None:
    import pandas as pd

    from meicore.evaluation.summary import ERROR_COLUMNS, error_rows
    from meicore.formats.tables import table_bytes

    rows = [row for results in systems for result in results for row in error_rows(result)]
    write_output(
        table_bytes(pd.DataFrame(rows, columns=ERROR_COLUMNS), "xlsx" if path.suffix.lower() == ".xlsx" else "csv"),
        path,
    )
    notice(f"The errors are listed in {path}.")


def _warn(summaries: Sequence[Record], documents: Sequence[GoldDocument], *, given: bool) -> None:
    """Last, so that nobody scrolls past it."""
    shares = ((document.gold.story.title, reviewed_share(document.gold)) for document in documents)
    if partial := [f"{int(1000 * share) / 10}% of {title}" for title, share in shares if share < 1]:
        notice(f"Only reviewed passages count: {listed(partial)}.")
    if given and (casts := [document.gold.story.title for document in documents if not document.full]):
        notice(f"Caution ({listed(casts)}): this gold marks few mentions but the cast's, which makes linking easy.")
    for record in (record for summary in summaries for record in summary["caveats"]):
        notice(f"Caution ({listed(record['documents'])}): {record['caveat']}")
