"""`mei reproduce`: our versions of the paper's tables and figures."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from meicore.cli import options
from meicore.cli.heatmaps import Sweep, write_heatmaps
from meicore.cli.output import check_output, make_folder, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError

if TYPE_CHECKING:
    from meicore.evaluation.paper.runs import Findings

_TITLE = "F1 across entity counts: pinned names"


def reproduce(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The folder of corpora; see docs/researchers.md.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the tables, JSON and figures go.")
    ] = Path("reproduction"),
    weights: Annotated[
        Path | None, typer.Option("--model", metavar="FOLDER", help="Trained weights instead of the shipped ones.")
    ] = None,
    dev: Annotated[bool, typer.Option("--dev", help="Use LitBank's dev split, and open no test set.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of Markdown.")] = False,
    cache: options.CacheFolder = None,
    fast: options.Fast = False,
    encoder: options.EncoderFolder = None,
) -> None:
    """Score MEIRa and the baselines as the paper does, draw its heatmaps, and time linking. Run it again to resume."""
    from meicore.evaluation.paper.plan import dev_plan, full_plan

    if weights and not weights.is_dir():
        raise MeiError(f"{weights} is not a folder of weights. Leave out --model for the shipped ones.")
    plan = dev_plan(data) if dev else full_plan(data)
    cache = cache or output / "readings"
    for folder in (output, cache):
        make_folder(folder)
    check_output(output / "tables.md", [])

    from meicore.evaluation.paper.runs import Runner
    from meicore.evaluation.paper.tables import as_data, as_markdown
    from meicore.meira.model import shared_reader
    from meicore.meira.weights import shipped_weights

    reader = shared_reader(weights or shipped_weights(fast=fast), encoder)
    with progress_bar() as progress:
        findings = Runner(reader, cache, progress).run(plan)
    made_with = {"model_version": reader.weights.version, "encoder": reader.weights.config.encoder}
    results = made_with | as_data(plan, findings)
    files = {"tables.md": as_markdown(results), "results.json": json.dumps(results, indent=2) + "\n"}
    for name, content in files.items():
        write_output(content, output / name)
    write_output(files["results.json" if as_json else "tables.md"], None)
    notice(f"Weights {reader.weights.version}. The tables, the JSON and the heatmaps go to {output}.")
    _draw(findings, output)


def _draw(findings: Findings, folder: Path) -> None:
    """Images come last, since only they need a browser."""
    sweeps = [Sweep(title, *pair) for title, frames in findings.sweeps.items() for pair in frames.items()]
    for name in ("heatmaps.html", "heatmaps.csv"):
        write_heatmaps(sweeps, _TITLE, folder / name)
    try:
        write_heatmaps([sweep for sweep in sweeps if sweep.model == "meira-h"], _TITLE, folder / "heatmap.svg")
    except MeiError as error:
        notice(f"The heatmaps are in heatmaps.html, but not in SVG. {error}")
