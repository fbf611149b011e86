"""Labelled grids of numbers, alone or side by side. The background is clear, to suit a light or a dark page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from meicore.charts.cells import cells
from meicore.charts.page import plain

_CLEAR = "rgba(0,0,0,0)"
_FILLED = 0.94
_TALLEST_ROW, _SHORTEST_ROW, _USUAL_HEIGHT = 56, 30, 390
_PANEL_GAP = 0.03
_LONGEST_LABEL = 28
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
    row_height = min(_TALLEST_ROW, max(_SHORTEST_ROW, _USUAL_HEIGHT // len(rows)))
    figure = go.Figure()
    for place, panel in enumerate(panels, 1):
        figure.add_trace(_trace(panel).update(xaxis=f"x{place}"))
        start, width = (place - 1) * (1 + _PANEL_GAP) / len(panels), (1 + _PANEL_GAP) / len(panels) - _PANEL_GAP
        heading = {"text": panel.heading, "font": {"size": 14}, "standoff": 8}
        placing = {"domain": [start, min(1, start + width)], "side": "top", "anchor": "y", "title": heading}
        figure.layout[f"xaxis{place}"] = axis | axis_text | _ticks(columns) | placing
    return figure.update_layout(
        yaxis=axis | axis_text | _ticks(rows) | {"range": [len(rows) + 0.5, 0.5]},
        height=72 + row_height * len(rows),
        margin={"l": 8, "r": 8, "t": 64, "b": 8},
        paper_bgcolor=_CLEAR,
        plot_bgcolor=_CLEAR,
        hovermode="closest",
        hoverlabel={"align": "left", "font": {"size": 13}},
    )


def marked(figure: go.Figure, row: int, column: int) -> go.Figure:
    """A copy with that cell outlined in every panel."""
    half = _FILLED / 2
    box = {"type": "rect", "x0": column - half, "x1": column + half, "y0": row - half, "y1": row + half, "line": _MARK}
    return go.Figure(figure).update_layout(shapes=[box | {"xref": trace.xaxis} for trace in figure.data])


def titled(figure: go.Figure, title: str, subtitle: str = "") -> go.Figure:
    """A copy that says what it shows, for use away from the page."""
    heading = {"text": plain(title), "subtitle": {"text": plain(subtitle)}, "font": {"size": 18}}
    placing = {"xref": "container", "x": 0.015, "yref": "container", "y": 1, "yanchor": "top", "pad": {"t": 30}}
    return go.Figure(figure).update_layout(
        title=heading | placing, height=figure.layout.height + 80, margin={"t": 136, "b": 16, "l": 16, "r": 16}
    )


def short(name: str) -> str:
    """As a label: a user's words, cut if long."""
    return plain(name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…")


def _trace(panel: Panel) -> go.Bar:
    rows, columns, values, labels, hovers = map(list, zip(*panel.cells, strict=True))
    return cells(
        columns,
        rows,
        _FILLED,
        _FILLED,
        marker={"color": values, "cornerradius": 3} | panel.colours,
        text=labels,
        textfont={"size": 14},
        hovertext=hovers,
        hoverinfo="text",
        customdata=list(zip(rows, columns, strict=True)),
        unselected={"marker": {"opacity": 1}},
    )


def _ticks(labels: Sequence[str]) -> dict[str, Any]:
    """Labels stand at numbers, since two entities may share a name."""
    return {"tickvals": list(range(1, len(labels) + 1)), "ticktext": list(labels), "range": [0.5, len(labels) + 0.5]}
