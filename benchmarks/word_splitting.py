"""Time the splitting of a text into words and sentences: python benchmarks/word_splitting.py FOLDER_OF_NOVELS"""

import re
from itertools import islice
from pathlib import Path
from time import process_time

import typer

from meicore.formats.files import decode
from meicore.text.words import sentence_starts, split_words


def seconds_for(text: str) -> float:
    began = process_time()
    sentence_starts(split_words(text))
    return process_time() - began


def main(folder: Path) -> None:
    import torch  # noqa: F401 (spaCy would import it, and tagging has done so already)

    typer.echo(f"{'first sentence':>16}{seconds_for('Ada ran.'):>8.2f} s of CPU, with spaCy's import")
    text = "\n\n".join(decode(path.read_bytes(), path.name) for path in sorted(folder.glob("*.txt"))[:30])
    for words in (200_000, 2_000_000):
        last = next(islice(re.finditer(r"\S+", text), words, None))
        typer.echo(f"{words:>10,} words{seconds_for(text[: last.start()]):>8.2f} s")


if __name__ == "__main__":
    typer.run(main)
