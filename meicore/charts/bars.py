"""Ranked bars, and counts with their intervals."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from meicore.charts.frame import INK, RULE, Colours, in_rows, legible


def ranked(names: Sequence[str], values: Sequence[float], measure: str, colours: Colours) -> go.Figure:
    """A bar's custom data is its place."""
    bars = go.Bar(
        x=list(values),
        y=list(range(len(names))),
        orientation="h",
        text=[f"{value:,.1f}" if isinstance(value, float) else f"{value:,}" for value in values],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="none",
        customdata=list(range(len(names))),
        marker_color=[colours.get(name, INK) for name in names],
    )
    figure = go.Figure(bars).update_xaxes(title_text=measure, gridcolor=RULE, range=[0, 1.15 * max([1, *values])])
    return in_rows(figure, names, 28)


def error_bars(audited: pd.DataFrame, colours: Colours) -> go.Figure:
    """Each character's corrected count with its interval, from `audit`, and the model's own count as a cross."""
    figure = go.Figure()
    for row, found in enumerate(audited.itertuples()):
        count, low, high = found.corrected_count, found.corrected_count_low, found.corrected_count_high
        colour = legible(colours.get(found.character, INK))
        figure.add_scatter(
            x=[count],
            y=[row],
            error_x={"array": [high - count], "arrayminus": [count - low], "color": colour, "thickness": 2, "width": 5},
            marker={"color": colour, "size": 11},
            mode="markers",
            hovertext=f"{count:,} ({low:,}–{high:,})",
            hoverinfo="text",
        )
    cross = {"symbol": "x-thin", "size": 8, "line": {"width": 1.5, "color": "gray"}}
    rows = list(range(len(audited)))
    figure.add_scatter(x=audited["model_count"].tolist(), y=rows, mode="markers", marker=cross, hoverinfo="x")
    title = "● Corrected mentions, with 95% interval<br>× The model’s count"
    figure.update_xaxes(title_text=title, gridcolor=RULE, rangemode="tozero")
    return in_rows(figure, audited["character"].tolist(), 32)
