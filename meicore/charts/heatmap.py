"""Scores out of 100 across entity counts: of one model, of two with their difference, and over many stories."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from meicore.charts.frame import label
from meicore.charts.grid import Cell, Panel, grid
from meicore.charts.page import plain
from meicore.evaluation.sweep import METRICS, Metric

# Lightness falls all the way, so the scale reads in grey print and with any colour blindness.
_SCORES = [(0, "#fff6e0"), (0.4, "#f5e6a8"), (0.6, "#bcdca9"), (0.75, "#74c0ab"), (0.88, "#2f8799"), (1, "#1d5373")]
_DIFFERENCES = [(0, "#b3470b"), (0.25, "#f0b078"), (0.5, "#eeebe4"), (0.75, "#8fbcdb"), (1, "#1f5c99")]
_SMALLEST_DIFFERENCE_SCALE = 20
_COLUMNS_THAT_FIT_WORDS = 10
_ASKED = "Entities asked for"


def heatmap(frame: pd.DataFrame, metric: Metric = "f1") -> go.Figure:
    """Draw the frame that `sweep` returns."""
    panel = Panel(_ASKED, _entity_cells(frame, metric), _score_colours(METRICS[metric]))
    return grid([panel], _entity_labels(frame), _column_labels(frame, panels=1))


def side_by_side(frames: Sequence[pd.DataFrame], names: Sequence[str], metric: Metric = "f1") -> go.Figure:
    """Two models' sweeps of one gold, and the first's score less the second's."""
    panels = [
        Panel(f"<b>{label(name)}</b>", _entity_cells(frame, metric), _score_colours(None))
        for frame, name in zip(frames, names, strict=True)
    ]
    gaps = [_difference(one, other, names) for one, other in zip(panels[0].cells, panels[1].cells, strict=True)]
    reach = max(_SMALLEST_DIFFERENCE_SCALE, *(abs(cell.value) for cell in gaps))
    colours = {"colorscale": _DIFFERENCES, "cmin": -reach, "cmax": reach}
    panels.append(Panel("<b>Difference</b>: left minus middle", gaps, colours))
    figure = grid(panels, _entity_labels(frames[0]), _column_labels(frames[0], panels=3))
    return figure.update_traces(textfont_size=13).update_layout(width=1400)


def over_stories(rows: Sequence[tuple[str, pd.DataFrame]], metric: Metric = "f1") -> go.Figure:
    """A row for each title and its frame from `column_means`."""
    cells = [
        _cell(place, mean, metric, title, f"Mean of {mean.entities} entities, support {mean.support}")
        for place, (title, means) in enumerate(rows, 1)
        for mean in means.itertuples()
    ]
    panel = Panel(_ASKED, cells, _score_colours(METRICS[metric]))
    columns = _column_labels(pd.concat(means for _, means in rows), panels=1)
    return grid([panel], [label(title) for title, _ in rows], columns)


def _column_name(targets: int) -> str:
    return "alone" if targets == 1 else f"top {targets}"


def _entity_cells(frame: pd.DataFrame, metric: Metric) -> list[Cell]:
    return [_cell(row.rank, row, metric, row.name, f"Support {row.support}") for row in frame.itertuples()]


def _cell(place: int, scores: Any, metric: Metric, name: str, footing: str) -> Cell:
    lines = [f"{title} {100 * getattr(scores, key):.1f}" for key, title in METRICS.items()]
    hover = "<br>".join([f"<b>{plain(name)}</b>, {_column_name(scores.targets)}", *lines, footing])
    value = 100 * getattr(scores, metric)
    return Cell(place, scores.targets, value, f"{value:.0f}", hover)


def _difference(one: Cell, other: Cell, names: Sequence[str]) -> Cell:
    gap = one.value - other.value
    lines = [f"{plain(name)} {cell.value:.1f}" for name, cell in zip(names, (one, other), strict=True)]
    hover = "<br>".join([one.hover.partition("<br>")[0], *lines, f"Difference {_signed(gap, 1)}"])
    return Cell(one.row, one.column, gap, _signed(gap, 0), hover)


def _signed(gap: float, decimals: int) -> str:
    return f"{gap:+.{decimals}f}".replace("-", "−") if round(gap, decimals) else "0"


def _entity_labels(frame: pd.DataFrame) -> list[str]:
    return [f"{label(row.name)} ({row.support})" for row in frame.drop_duplicates("rank").itertuples()]


def _column_labels(frame: pd.DataFrame, *, panels: int) -> list[str]:
    sizes = range(1, frame["targets"].max() + 1)
    if len(sizes) * panels <= _COLUMNS_THAT_FIT_WORDS:
        return [_column_name(size) for size in sizes]
    return ["alone", *map(str, sizes[1:])]


def _score_colours(legend: str | None) -> dict[str, Any]:
    bar = {"title": legend, "thickness": 10, "outlinewidth": 0, "len": 1, "ypad": 6}
    return {"colorscale": _SCORES, "cmin": 0, "cmax": 100, "showscale": legend is not None, "colorbar": bar}
