"""Time a short story through a warm workspace, from Find mentions to their being stored, against bare reading."""

import re
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from meicore.formats import read_story
from meicore.story import Entity, Story
from meicore.workspace import Desk, Workspace

TARGET = 1.3
_SECONDS_TO_REACH_THE_BUTTON = 0.6


def passages(story: Story, words: int, count: int) -> list[Story]:
    """Each is new to the workspace, so that none is found in a cache."""
    starts = [word.start() for word in re.finditer(r"\S+", story.text)][words::words]
    if len(starts) <= count:
        raise typer.BadParameter(f"The story needs more than {(count + 1) * words:,} words.")
    return [Story(story.text[starts[n] : starts[n + 1]]) for n in range(count)]


def tag(workspace: Workspace, desk: Desk, model: str) -> None:
    job = workspace.models.tag(desk, model)
    if job.wait() is None:
        raise SystemExit(job.error)


def main(
    story: Path,
    names: list[str],
    model: str = "meira-h",
    words: int = 2000,
    rounds: int = 7,
    cpu_time: Annotated[bool, typer.Option(help="Count processor time, for a machine that is busy.")] = False,
) -> None:
    clock = time.process_time if cpu_time else time.perf_counter

    def timed(work: Callable[[], object]) -> float:
        began = clock()
        work()
        return clock() - began

    times = []
    with tempfile.TemporaryDirectory() as home, closing(Workspace(Path(home))) as workspace:
        for passage in passages(read_story(story.read_bytes(), story.name), words, rounds + 1):
            desk = workspace.desk(workspace.add_story(passage))
            desk.add_entities([Entity(name) for name in names])
            workspace.models.relinker.attend(desk, 0)
            time.sleep(_SECONDS_TO_REACH_THE_BUTTON)
            whole = timed(partial(tag, workspace, desk, model))
            times.append((whole, timed(partial(workspace.models.model(model).read, passage))))
    warm = times[1:]
    typer.echo(f"{model}, {words:,} words, {len(names)} entities, median of {rounds} passages")
    typer.echo(f"Reading alone    {median(bare for _, bare in warm):.3f} s")
    typer.echo(f"Through the app  {median(whole for whole, _ in warm):.3f} s")
    typer.echo(f"Ratio            {median(whole / bare for whole, bare in warm):.2f} (target: at most {TARGET})")


if __name__ == "__main__":
    typer.run(main)
