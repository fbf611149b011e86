"""`mei benchmark`: our whole pipeline beside the bare forward pass of the paper's encoder, in one run."""

from typing import Annotated

import typer

from meicore.cli import options
from meicore.cli.progress import progress_bar


def benchmark(
    story_path: options.StoryPath,
    words: Annotated[int, typer.Option(min=100, help="Time this much of the story, from its start.")] = 20_000,
) -> None:
    """Time both sizes on this machine, against Longformer-large, the encoder of the paper."""
    story = options.open_story(story_path)

    from meicore.meira import timing

    story = timing.opening(story, words)
    with progress_bar() as progress:
        paper = timing.longformer_subwords_a_second(progress)
        timings = {size: timing.time_pipeline(story, progress, fast=size == "Fast") for size in ("Accurate", "Fast")}
    typer.echo(f"{timings['Fast'].subwords:,} subwords; {timing.describe_machine()}\n")
    typer.echo("| | Subwords a second | Times Longformer | Reading, s | First cast, s | New cast, share of reading |")
    typer.echo("|---|---|---|---|---|---|")
    typer.echo(f"| Longformer-large, fp32, forward pass alone | {paper:,.0f} | 1 | | | |")
    for size, own in timings.items():
        speed = own.subwords / (own.reading + own.first_cast)
        typer.echo(
            f"| {size}, text to mentions | {speed:,.0f} | {speed / paper:.1f} | {own.reading:.1f} "
            f"| {own.first_cast:.1f} | {own.new_cast / own.reading:.1%} |"
        )
