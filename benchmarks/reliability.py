"""Is `confidence` calibrated, and do an entity's tags depend on the rest of the cast? DATA [--curve FILE.png]"""

from pathlib import Path
from statistics import fmean

import pandas as pd
import plotly.graph_objects as go
import typer
from dev_scores import dev_gold

import meicore
from meicore.charts.export import figure_bytes
from meicore.evaluation.gold import cast_for, gold_mentions
from meicore.evaluation.readings import read_for_scoring
from meicore.evaluation.scores import score

BANDS = [0.3, 0.55, 0.65, 0.75, 0.85, 0.95, 1]


def draw(bands: pd.DataFrame) -> go.Figure:
    axis = {"range": [0.3, 1.04], "dtick": 0.1}
    legend = {"x": 0.97, "xanchor": "right", "y": 0.03}
    figure = go.Figure(layout={"width": 760, "height": 400, "legend": legend, "template": "plotly_white"})
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line={"dash": "dot", "color": "grey"}, showlegend=False)
    for source, own in bands.groupby("source"):
        figure.add_scatter(x=own["mean"], y=own["right"], name=f"{source}, {own['tags'].sum():,} tags")
    figure.update_xaxes(title="Confidence", **axis)
    figure.update_yaxes(title="Share of tags that are right", **axis)
    return figure.update_layout(margin={"l": 60, "r": 20, "t": 20, "b": 50})


def main(data: Path, model: str = "meira-h", curve: Path | None = None) -> None:
    linker, tags, losses = meicore.load(model).model, [], []
    for gold in dev_gold(data):
        reading, cast = read_for_scoring(linker, gold), cast_for(gold, pinned=False)
        together, truth = linker.link(reading, cast), {m.span: m.entity for m in gold_mentions(gold)}
        tags += [
            (gold.story.title, m.confidence, truth.get(m.span) == m.entity) for m in together.mentions if m.confidence
        ]
        full = score(gold, together)
        losses += [100 * (full[e.id].f1 - score(gold, linker.link(reading, [e]))[e.id].f1) for e in cast]
    frame = pd.DataFrame(tags, columns=["source", "confidence", "right"])
    grouped = frame.groupby(["source", pd.cut(frame["confidence"], BANDS)])
    bands = grouped.agg(tags=("right", "size"), mean=("confidence", "mean"), right=("right", "mean"))
    typer.echo(bands.round(2))
    over = sum(loss > 5 for loss in losses)
    typer.echo(f"Alone, {len(losses)} entities lose {fmean(losses):.1f} F1; {over} over 5; at most {max(losses):.0f}")
    if curve:
        curve.write_bytes(figure_bytes(draw(bands), "png"))


if __name__ == "__main__":
    typer.run(main)
