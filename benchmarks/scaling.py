"""Tag 200,000 words, then 2 million, from a folder of novels joined end to end. Not for Windows."""

import resource
import sys
from pathlib import Path
from time import process_time

import typer

import meicore
from meicore import Story
from meicore.cli.options import open_story
from meicore.text.ranges import told


def joined(folder: Path, words: int) -> Story:
    lines = []
    for path in sorted(folder.glob("*.txt")):
        story = open_story(path)
        for line in "\n\n".join(story.text[start:end] for start, end in told(story)).splitlines():
            lines.append(line)
            if (words := words - len(line.split())) <= 0:
                return Story("\n".join(lines))
    raise typer.BadParameter("The folder holds too few words.")


def main(folder: Path, model: str = "meira-h-fast", words: int = 200_000) -> None:
    tagger = meicore.load(model)
    tagger.tag("Ada ran.", ["Ada"])
    for size in (words, 10 * words):
        story, began = joined(folder, size), process_time()
        mentions = tagger.tag(story).mentions
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        typer.echo(f"{size:,} words: {process_time() - began:.0f} CPU s, {peak / 1e9:.2f} GB, {len(mentions):,} tags")


if __name__ == "__main__":
    typer.run(main)
