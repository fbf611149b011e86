"""Tag a folder in one process and on a cluster, and compare: python benchmarks/cluster.py FOLDER [--fast]

It exits with status 1 unless every story has the same mentions in both. Confidences may round differently, since the
number of threads changes the order of sums.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

from meicore import Mention
from meicore.formats import json


def tag(label: str, folder: Path, options: list[str]) -> dict[str, tuple[Mention, ...]]:
    with TemporaryDirectory() as out:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "meicore.cli", "tag", str(folder), "-o", out, *options], check=True)
        seconds, table = time.perf_counter() - began, pd.read_csv(Path(out, "summary.csv"))
        words = table.words.sum()
        typer.echo(
            f"{label}: {len(table)} stories, {words:,} words, {table.mentions.sum():,} mentions in {seconds:,.0f} s; "
            f"{words / seconds:,.0f} words a second in all, and {words / table.seconds.sum():,.0f} for a busy worker"
        )
        return {row.story: json.loads(Path(out, row.result).read_bytes()).mentions for row in table.itertuples()}


def main(folder: Path, workers: int = 2, scheduler: str | None = None, fast: bool = False) -> None:
    size = ["--fast"] if fast else []
    crew = ["--scheduler", scheduler] if scheduler else ["--workers", str(workers)]
    alone, shared = tag("One process", folder, size), tag("Cluster", folder, size + crew)
    ours, theirs = (
        {story: {(m.span, m.entity): m.confidence or 0 for m in mentions} for story, mentions in results.items()}
        for results in (alone, shared)
    )
    differing = [story for story in ours if ours[story].keys() != theirs[story].keys()]
    typer.echo(f"The same mentions in {len(ours) - len(differing)} of {len(ours)} stories.")
    for story in differing:
        typer.echo(f"  {story}: {len(ours[story].keys() ^ theirs[story].keys()):,} are in one result only")
    gaps = [abs(odds - theirs[story].get(tag, odds)) for story in ours for tag, odds in ours[story].items()]
    typer.echo(f"{sum(map(bool, gaps)):,} confidences differ, by at most {max(gaps, default=0):.3f}.")
    raise typer.Exit(bool(differing))


if __name__ == "__main__":
    typer.run(main)
