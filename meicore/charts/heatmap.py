"""Each entity's F1 across entity counts."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from meicore.charts.page import plain

_ROW_HEIGHT = 44
_LONGEST_LABEL = 32
_CLEAR = "rgba(0,0,0,0)"


def heatmap(frame: pd.DataFrame) -> go.Figure:
    """Draw the frame that `sweep` returns. The background is clear, so it suits a light or a dark page."""
    figure = go.Figure(_cells(frame))
    entities = frame.drop_duplicates("rank")
    sizes = sorted(frame["targets"].unique().tolist())
    # Rows stand at their rank, not their name: two entities may share a name.
    labels = [f"{plain(_shortened(row.name))} ({row.support})" for row in entities.itertuples()]
    figure.update_yaxes(tickvals=entities["rank"].tolist(), ticktext=labels, autorange="reversed")
    figure.update_xaxes(tickvals=sizes, ticktext=[_column(size) for size in sizes], title="Entities asked for")
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True, "ticklabelstandoff": 6}
    return figure.update_layout(
        xaxis=axis,
        yaxis=axis,
        height=130 + _ROW_HEIGHT * max(len(entities), 2),
        margin={"l": 10, "r": 10, "t": 30, "b": 60},
        paper_bgcolor=_CLEAR,
        plot_bgcolor=_CLEAR,
        # That button uploads the chart, with the names in it, to Plotly.
        modebar={"remove": ["sendChartToCloud"], "bgcolor": _CLEAR, "color": "gray", "activecolor": "gray"},
    )


def _cells(frame: pd.DataFrame) -> go.Heatmap:
    described = frame.assign(
        label=frame["f1"].map("{:.2f}".format), hover=[_describe(row) for row in frame.itertuples()]
    )
    grid = described.pivot(index="rank", columns="targets")
    return go.Heatmap(
        x=grid["f1"].columns.tolist(),
        y=grid.index.tolist(),
        z=grid["f1"].to_numpy().tolist(),
        text=grid["label"].fillna("").to_numpy().tolist(),
        hovertext=grid["hover"].fillna("").to_numpy().tolist(),
        texttemplate="%{text}",
        textfont={"size": 14},
        hoverinfo="text",
        hoverongaps=False,
        zmin=0,
        zmax=1,
        colorscale="Viridis",
        colorbar={"title": "F1", "thickness": 12, "outlinewidth": 0},
        xgap=2,
        ygap=2,
    )


def _describe(row: Any) -> str:
    return (
        f"<b>{plain(row.name)}</b>, {_column(row.targets)}<br>F1 {row.f1:.2f}<br>"
        f"Precision {row.precision:.2f}<br>Recall {row.recall:.2f}<br>Support {row.support}"
    )


def _column(targets: int) -> str:
    return "alone" if targets == 1 else f"top {targets}"


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
