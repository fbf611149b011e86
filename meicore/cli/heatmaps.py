"""Sweeps across entity counts: what they will cost, running them, and writing them to files."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from meicore.cli.output import notice, write_output
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError
from meicore.evaluation.honesty import UNTAGGED, review_caveats
from meicore.model import Model, Progress, Reading

if TYPE_CHECKING:
    import pandas as pd

    from meicore.evaluation.corpus import GoldDocument
    from meicore.evaluation.report import Result

SUFFIXES = (".html", ".htm", ".svg", ".png", ".csv")
_LONGEST_NAME = 80


class Sweep(NamedTuple):
    document: str
    model: str
    frame: pd.DataFrame
    caveats: Sequence[str] = ()


def check_suffix(path: Path | None) -> None:
    if path and path.suffix.lower() not in SUFFIXES:
        raise MeiError(f"No kind of heatmap is known for {path}. End the name in .html, .svg, .png or .csv.")


def confirm_cost(
    models: Sequence[Model], documents: Sequence[GoldDocument], *, pinned: bool, given: bool, cache: Path | None
) -> None:
    """Say what the LLMs' runs will take before any is made. In a terminal, wait for a yes."""
    from meicore.evaluation.gold import cast_for
    from meicore.evaluation.readings import read_for_scoring
    from meicore.evaluation.sweep import casts, total_cost

    costs = []
    with progress_bar() as progress:
        for model, gold in ((m, document.gold) for m in models if not m.cheap_linking for document in documents):
            reading = read_for_scoring(model, gold, gold_mentions=given, cache=cache, progress=progress)
            asked = {*casts(gold, pinned=pinned), cast_for(gold, pinned=pinned)}
            costs += [model.cost(reading, cast) for cast in asked]
    if cost := total_cost(costs):
        notice(
            f"The heatmap runs the LLM {len(costs):,} times, for about {cost.input_tokens:,} tokens in and "
            f"{cost.output_tokens:,} out, {f'at {cost.host}' if cost.host else 'on this computer'}."
        )
        if sys.stdin.isatty():
            typer.confirm("Go on?", abort=True, err=True)


def sweep_of(result: Result, model: Model, reading: Reading, progress: Progress, *, pinned: bool) -> Sweep:
    """With the cautions that must go wherever its figure goes."""
    from meicore.evaluation.sweep import casts, link_each, score_runs

    gold, caveats = result.document.gold, [*result.caveats, *review_caveats(result.document.gold)]
    runs = link_each(model, reading, casts(gold, pinned=pinned), progress)
    if any(run.untagged for run in runs):
        caveats.append(UNTAGGED)
    return Sweep(gold.story.title, model.name, score_runs(gold, runs, by_head=result.by_head), caveats)


def write_heatmaps(sweeps: Sequence[Sweep], title: str, path: Path) -> list[Path]:
    """A page or a table holds them all. An image holds one, so several are numbered and named after `path`."""
    import pandas as pd

    from meicore.charts.export import figure_bytes
    from meicore.charts.grid import standalone
    from meicore.charts.heatmap import heatmap
    from meicore.charts.page import html_page
    from meicore.formats.tables import table_bytes

    suffix = path.suffix.lower()
    if suffix == ".csv":
        frames = (s.frame.assign(document=s.document, model=s.model)[["document", "model", *s.frame]] for s in sweeps)
        write_output(table_bytes(pd.concat(frames), "csv"), path)
        return [path]
    headings = [f"{sweep.document}: {sweep.model}" for sweep in sweeps]
    figures = [standalone(heatmap(s.frame), name, title, s.caveats) for name, s in zip(headings, sweeps, strict=True)]
    if suffix in (".html", ".htm"):
        write_output(html_page(title, [("", figure) for figure in figures]), path)
        return [path]
    paths = [path] if len(figures) == 1 else [_numbered(path, n, heading) for n, heading in enumerate(headings, 1)]
    for figure, own in zip(figures, paths, strict=True):
        write_output(figure_bytes(figure, "svg" if suffix == ".svg" else "png"), own)
    return paths


def _numbered(path: Path, number: int, heading: str) -> Path:
    name = re.sub(r"[^A-Za-z0-9]+", "-", heading)[-_LONGEST_NAME:].strip("-")
    return path.with_stem(f"{path.stem}-{number}-{name}")
