"""`mei tag` on one sentence, in a new process, against importing torch and loading the encoder with transformers."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import typer

from meicore.meira.download import encoder_folder
from meicore.meira.weights import load_weights, shipped_weights
from meicore.model import no_progress

# The weights are mapped lazily, so they are only truly loaded once something has run through them.
LOAD = """
import sys, torch, transformers
with torch.no_grad():
    transformers.AutoModel.from_pretrained(sys.argv[1])(torch.tensor([[0, 2]]))
"""


def seconds(*arguments: str | Path) -> float:
    began = perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return perf_counter() - began


def main(runs: int = 3) -> None:
    with TemporaryDirectory() as folder:
        story = Path(folder, "story.txt")
        story.write_text("Ada ran until she fell.")
        for size, options in (("Accurate", []), ("Fast", ["--fast"])):
            name = load_weights(shipped_weights(fast=bool(options))).config.encoder
            load = ("-c", LOAD, encoder_folder(name, None, no_progress))
            tag = ("-m", "meicore.cli", "tag", story, "-e", "Ada", *options)
            loading, tagging = map(median, zip(*((seconds(*load), seconds(*tag)) for _ in range(runs)), strict=True))
            typer.echo(f"{size}: loading {loading:.1f} s, mei tag {tagging:.1f} s, ratio {tagging / loading:.2f}")


if __name__ == "__main__":
    typer.run(main)
