"""Is `confidence` calibrated, and do an entity's tags depend on the rest of the cast?"""

from pathlib import Path
from statistics import fmean

import pandas as pd
import typer

import meicore
from meicore.evaluation.corpus import read_gold
from meicore.evaluation.gold import MAJOR_ENTITIES, cast_for, gold_mentions
from meicore.evaluation.readings import read_for_scoring
from meicore.evaluation.scores import score

BANDS = [0, 0.5, 0.7, 0.8, 0.9, 0.95, 1]


def main(gold_paths: list[Path], model: str = "meira-h") -> None:
    linker, tags, losses = meicore.load(model).model, [], []
    for gold in (document.gold for document in read_gold(gold_paths, {}, MAJOR_ENTITIES)):
        reading, cast = read_for_scoring(linker, gold), cast_for(gold, pinned=False)
        together, truth = linker.link(reading, cast), {m.span: m.entity for m in gold_mentions(gold)}
        tags += [(m.confidence, truth.get(m.span) == m.entity) for m in together.mentions if m.confidence]
        full = score(gold, together)
        losses += [100 * (full[e.id].f1 - score(gold, linker.link(reading, [e]))[e.id].f1) for e in cast]
    frame = pd.DataFrame(tags, columns=["confidence", "right"])
    bands = frame.groupby(pd.cut(frame["confidence"], BANDS))
    typer.echo(bands.agg(tags=("right", "size"), mean=("confidence", "mean"), right=("right", "mean")).round(2))
    over = sum(loss > 5 for loss in losses)
    typer.echo(f"Alone, {len(losses)} entities lose {fmean(losses):.1f} F1; {over} over 5; at most {max(losses):.0f}")


if __name__ == "__main__":
    typer.run(main)
