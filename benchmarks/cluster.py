"""Tag a folder in one process and on a cluster, and compare: python benchmarks/cluster.py FOLDER [--fast]

It exits with status 1 unless every story has the same mentions, with the same confidences, in both.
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
    differing = [story for story in alone if alone[story] != shared[story]]
    typer.echo(f"The same mentions in {len(alone) - len(differing)} of {len(alone)} stories.")
    for story in differing:
        typer.echo(f"  {story}: {len(set(alone[story]) ^ set(shared[story])):,} are in one result only")
    raise typer.Exit(bool(differing))


if __name__ == "__main__":
    typer.run(main)
