"""Who is tied to whom: as a ring of characters, and as a grid of speakers and addressees."""

from collections.abc import Sequence
from math import cos, sin, tau

import pandas as pd
import plotly.graph_objects as go

from meicore.charts.frame import CLEAR, INK, RULE, Colours, framed, in_rows, label
from meicore.charts.page import plain

_NUMBERED_TIES = 15
"""A ring with more ties than this has no room to write their weights."""
_WIDTHS = 12


def ring(characters: pd.DataFrame, ties: pd.DataFrame, colours: Colours) -> go.Figure:
    """From `appearances` and `network`. A dot's area follows its mentions, and a line's width its weight."""
    names, figure = characters["character"].tolist(), go.Figure()
    places = {name: (sin(tau * n / len(names)), cos(tau * n / len(names))) for n, name in enumerate(names)}
    widths = (_WIDTHS * ties["weight"] / max([1, *ties["weight"]])).astype(float).round().clip(lower=0.5)
    # Plotly gives a trace one width, and a large cast has thousands of ties.
    for width, alike in ties.groupby(widths):
        ends = [end for t in alike.itertuples() for end in (places[t.source], places[t.target], (None, None))]
        line = {"width": width, "color": f"rgba(125,135,145,{0.45 + 0.45 * width / _WIDTHS})"}
        figure.add_scatter(x=[x for x, _ in ends], y=[y for _, y in ends], mode="lines", line=line, hoverinfo="skip")
    for tie in ties.itertuples() if len(ties) <= _NUMBERED_TIES else ():
        x, y = (0.55 * one + 0.45 * other for one, other in zip(places[tie.source], places[tie.target], strict=True))
        look = {"bgcolor": "white", "font_color": "#26231f", "bordercolor": RULE, "showarrow": False}
        figure.add_annotation(look, x=x, y=y, text=f"{tie.weight:,}")
    sizes = 12 + 40 * (characters["mentions"] / max([1, *characters["mentions"]])) ** 0.5
    figure.add_scatter(
        x=[x for x, _ in places.values()],
        y=[y for _, y in places.values()],
        mode="markers+text",
        text=[label(name) for name in names],
        textposition=[_outwards(*place) for place in places.values()],
        cliponaxis=False,
        hovertext=[f"{plain(c.character)}: {c.mentions:,} mentions" for c in characters.itertuples()],
        hoverinfo="text",
        marker={"size": sizes.tolist(), "color": [colours.get(name, INK) for name in names], "opacity": 1},
    )
    figure.update_xaxes(visible=False, range=[-1.75, 1.75]).update_yaxes(visible=False, range=[-1.25, 1.25])
    return framed(figure, 440).update_layout(margin_b=10)


def speech_grid(exchanges: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Words from each speaker to each addressee, as dots. A dot's custom data is its index in `exchanges`."""
    numbers = {name: number for number, name in enumerate(names)}
    shown = exchanges[exchanges["speaker"].isin(names) & exchanges["addressee"].isin(names)]
    dots = go.Scatter(
        x=shown["addressee"].map(numbers).tolist(),
        y=shown["speaker"].map(numbers).tolist(),
        customdata=shown.index.tolist(),
        mode="markers",
        marker={"size": (4 + 26 * (shown["words"] / max([1, *shown["words"]])) ** 0.5).tolist(), "color": INK},
        marker_line_color=CLEAR,
        marker_opacity=1,
        hovertext=[f"{plain(e.speaker)} to {plain(e.addressee)}: {e.words:,} words" for e in shown.itertuples()],
        hoverinfo="text",
    )
    figure = in_rows(go.Figure(dots), names, 32)
    ticks = {"tickvals": list(numbers.values()), "ticktext": [label(name) for name in names], "tickangle": -35}
    figure.update_xaxes(ticks, title_text="Spoken to", range=[-0.5, len(names) - 0.5], showgrid=True, gridcolor=RULE)
    figure.update_yaxes(title_text="Speaker", showgrid=True, gridcolor=RULE)
    return figure.update_layout(height=figure.layout.height + 70)


def _outwards(x: float, y: float) -> str:
    vertical = "top" if y > 0.6 else "bottom" if y < -0.6 else "middle"
    return f"{vertical} {'right' if x > 0.1 else 'left' if x < -0.1 else 'center'}"
