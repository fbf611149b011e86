"""Labelled grids of numbers, alone or side by side. The background is clear, to suit a light or a dark page."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from meicore.charts.cells import cells
from meicore.charts.frame import CLEAR, captioned
from meicore.charts.page import plain

_FILLED = 0.94
_TALLEST_ROW, _SHORTEST_ROW, _USUAL_HEIGHT = 56, 30, 384
_PANEL_GAP = 0.03
_FOOTNOTE_CHARACTERS, _LINE_HEIGHT = 120, 16
_LUMINANCE, _LIGHT = (0.2126, 0.7152, 0.0722), 0.23
_MARK = {"color": "#e8590c", "width": 3}


class Cell(NamedTuple):
    """Rows and columns count from 1."""

    row: int
    column: int
    value: float
    label: str
    hover: str


class Panel(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    colours: dict[str, Any]
    """A Plotly marker's colour scale and its range."""


def grid(panels: Sequence[Panel], rows: Sequence[str], columns: Sequence[str]) -> go.Figure:
    """The panels share their rows. Labels are Plotly's markup, and each cell's `customdata` is its row and column."""
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True, "ticks": ""}
    axis_text = {"ticklabelstandoff": 6, "tickfont": {"size": 13}}
    row_height = min(_TALLEST_ROW, max(_SHORTEST_ROW, _USUAL_HEIGHT // len(rows) - 5 * (len(panels) - 1)))
    figure = go.Figure()
    for place, panel in enumerate(panels, 1):
        figure.add_trace(_trace(panel).update(xaxis=f"x{place}"))
        start, width = (place - 1) * (1 + _PANEL_GAP) / len(panels), (1 + _PANEL_GAP) / len(panels) - _PANEL_GAP
        heading = {"text": panel.heading, "font": {"size": 14}, "standoff": 8}
        placing = {"domain": [start, min(1, start + width)], "side": "top", "anchor": "y", "title": heading}
        figure.layout[f"xaxis{place}"] = axis | axis_text | _ticks(columns) | placing
    return figure.update_layout(
        yaxis=axis | axis_text | _ticks(rows) | {"range": [len(rows) + 0.5, 0.5]},
        height=60 + row_height * len(rows),
        margin={"l": 8, "r": 8, "t": 52, "b": 8},
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
        hovermode="closest",
        hoverlabel={"align": "left", "font": {"size": 13}},
    )


def marked(figure: go.Figure, row: int, column: int) -> go.Figure:
    """A copy with that cell outlined in every panel."""
    half = _FILLED / 2
    box = {"type": "rect", "x0": column - half, "x1": column + half, "y0": row - half, "y1": row + half, "line": _MARK}
    return go.Figure(figure).update_layout(shapes=[box | {"xref": trace.xaxis} for trace in figure.data])


def standalone(figure: go.Figure, title: str, note: str, caveats: Sequence[str] = ()) -> go.Figure:
    """A copy that says what it shows, and how far to trust it, for use away from the page."""
    lines = [plain(line) for caveat in caveats for line in wrap(caveat, _FOOTNOTE_CHARACTERS)]
    above, below = _LINE_HEIGHT, _LINE_HEIGHT * (len(lines) + 1)
    copy = captioned(figure, title, note)
    margin = {"t": copy.layout.margin.t + above, "b": copy.layout.margin.b + below}
    corner = {"xref": "paper", "x": 1, "xanchor": "right", "yref": "paper", "y": 0, "yanchor": "top", "yshift": -10}
    copy.add_annotation(text="<br>".join(lines), showarrow=False, align="right", visible=bool(lines), **corner)
    return copy.update_layout(margin=margin, height=copy.layout.height + above + below)


def _trace(panel: Panel) -> go.Bar:
    rows, columns, values, labels, hovers = map(list, zip(*panel.cells, strict=True))
    return cells(
        columns,
        rows,
        _FILLED,
        _FILLED,
        marker={"color": values, "cornerradius": 3} | panel.colours,
        text=labels,
        textfont={"size": 14, "color": _inks(values, panel.colours)},
        hovertext=hovers,
        hoverinfo="text",
        customdata=list(zip(rows, columns, strict=True)),
        unselected={"marker": {"opacity": 1}},
    )


def _inks(values: Sequence[float], colours: dict[str, Any]) -> list[str]:
    """Plotly's own choice, of white or grey, is faint on middling colours."""
    points = np.interp(values, [colours["cmin"], colours["cmax"]], [0, 1]).tolist()
    fills = np.array(sample_colorscale([list(stop) for stop in colours["colorscale"]], points, colortype="tuple"))
    return ["#111" if luminance > _LIGHT else "white" for luminance in fills**2.2 @ _LUMINANCE]


def _ticks(labels: Sequence[str]) -> dict[str, Any]:
    """Labels stand at numbers, since two entities may share a name."""
    return {"tickvals": list(range(1, len(labels) + 1)), "ticktext": list(labels), "range": [0.5, len(labels) + 0.5]}
