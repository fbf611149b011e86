"""Time a whole heatmap of a story that has been read: python benchmarks/heatmap_speed.py STORY

The story is cut at a word limit, and its cast is the one that the model suggests. Only the time matters here, so the
model's own tags stand in for gold. Each repeat begins from the kept reading, with nothing left from earlier linking.
"""

from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import typer

import meicore
from meicore import Annotation, Span, Status
from meicore.charts.heatmap import heatmap
from meicore.cli.options import open_story
from meicore.cli.progress import progress_bar
from meicore.evaluation.sweep import casts, link_each, score_runs
from meicore.meira.timing import opening
from meicore.model import Model, Reading, no_progress


def stand_in_gold(model: Model, reading: Reading, entities: int) -> Annotation:
    tagged = model.link(reading, [suggestion.entity for suggestion in model.suggest_cast(reading)[:entities]])
    checked = tuple(replace(mention, status=Status.CHECKED) for mention in tagged.mentions)
    return replace(tagged, mentions=checked, reviewed=(Span(0, len(tagged.text)),))


def time_once(model: Model, gold: Annotation, folder: Path) -> tuple[float, ...]:
    """Seconds for linking, scoring and drawing, in all, and of processor time."""
    began, processor = perf_counter(), process_time()
    runs = link_each(model, model.read(gold.story, folder=folder), casts(gold), no_progress)
    linked = perf_counter()
    frame = score_runs(gold, runs)
    scored = perf_counter()
    heatmap(frame).to_json()
    drawn = perf_counter()
    return linked - began, scored - linked, drawn - scored, drawn - began, process_time() - processor


def main(path: Path, model: str = "meira-h", words: int = 13_000, entities: int = 9, repeats: int = 5) -> None:
    linker, story = meicore.load(model).model, opening(open_story(path), words)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with progress_bar() as progress:
            gold = stand_in_gold(linker, linker.read(story, progress, folder=Path(folder)), entities)
        timings = [time_once(linker, gold, Path(folder)) for _ in range(repeats)]
    linking, scoring, drawing, total, processor = map(median, zip(*timings, strict=True))
    typer.echo(
        f"{model}: {len(story.text.split()):,} words, {len(gold.entities)} entities, {len(casts(gold))} runs. "
        f"Median of {repeats}: {total:.2f} s (linking {linking:.2f}, scoring {scoring:.2f}, drawing {drawing:.2f}); "
        f"{processor:.2f} s of processor time."
    )


if __name__ == "__main__":
    typer.run(main)
