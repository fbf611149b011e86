"""Grids of coloured cells as bars. Plotly paints its own heatmaps as a bitmap, which blurs in print."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

_COLOURING = {"colorscale": "colorscale", "zmin": "cmin", "zmax": "cmax", "zmid": "cmid"} | {
    name: name for name in ("reversescale", "colorbar", "coloraxis")
}


def cells(x: ArrayLike, y: ArrayLike, width: ArrayLike, height: ArrayLike, **bar: Any) -> go.Bar:
    """A rectangle centred on each (x, y). Its label, if any, stands in the middle."""
    xs, ys, widths, heights = (side.astype(float) for side in np.broadcast_arrays(x, y, width, height))
    return go.Bar(
        x=xs.tolist(),
        base=(ys - heights / 2).tolist(),
        y=heights.tolist(),
        width=widths.tolist(),
        offset=(-widths / 2).tolist(),
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        showlegend=False,
        marker_line_width=0,
    ).update(**bar)


def without_bitmaps(figure: go.Figure) -> go.Figure:
    """A copy in which each heatmap trace has become cells."""
    drawn = go.Figure(layout=figure.layout)
    for trace in figure.data:
        drawn.add_trace(_as_cells(trace, drawn.layout) if trace.type == "heatmap" else trace)
    return drawn


def _as_cells(trace: go.Heatmap, layout: go.Layout) -> go.Bar:
    z = np.array(trace.z, dtype=float)
    rows, columns = np.nonzero(~np.isnan(z))
    across = _edges(trace.x, z.shape[1], layout["xaxis" + (trace.xaxis or "x")[1:]])
    down = _edges(trace.y, z.shape[0], layout["yaxis" + (trace.yaxis or "y")[1:]])
    given = trace.to_plotly_json()
    colouring = {ours: given[theirs] for theirs, ours in _COLOURING.items() if theirs in given}
    gap = {"width": max(trace.xgap or 0, trace.ygap or 0), "color": "white"}
    labels = np.array(trace.text, dtype=object)[rows, columns].tolist() if np.ndim(trace.text) == 2 else None
    return cells(
        (across[columns] + across[columns + 1]) / 2,
        (down[rows] + down[rows + 1]) / 2,
        abs(np.diff(across))[columns],
        abs(np.diff(down))[rows],
        marker={"color": z[rows, columns].tolist(), "showscale": trace.showscale is not False, "line": gap} | colouring,
        text=labels if trace.texttemplate else None,
        texttemplate=trace.texttemplate and trace.texttemplate.replace("%{z", "%{marker.color"),
        textfont=given.get("textfont"),
        xaxis=trace.xaxis,
        yaxis=trace.yaxis,
    )


def _edges(positions: Sequence[Any] | None, count: int, axis: Any) -> NDArray[np.float64]:
    """Where the cells meet along an axis. An axis of names is numbered, and keeps them as its labels."""
    values = np.arange(count) if positions is None else np.array(list(positions))
    if axis.type == "category" or not np.issubdtype(values.dtype, np.number):
        places = {str(name): place for place, name in enumerate(values)}
        shown = list(places) if axis.tickvals is None else [str(name) for name in axis.tickvals]
        labels = shown if axis.ticktext is None else axis.ticktext
        axis.update(type="linear", tickvals=[places[name] for name in shown], ticktext=labels)
        values = np.arange(count)
    if len(values) == count:
        padded = np.pad(values, 1, mode="reflect", reflect_type="odd") if count > 1 else values[0] + np.arange(-1, 2)
        values = (padded[:-1] + padded[1:]) / 2
    axis.update(showgrid=False, zeroline=False)
    if axis.range is None:
        ends = [float(values.min()), float(values.max())]
        axis.update(range=ends[::-1] if axis.autorange == "reversed" else ends, autorange=False)
    return values.astype(float)
