"""Who is taken for whom."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from meicore.charts.frame import label
from meicore.charts.grid import Cell, Panel, grid
from meicore.charts.page import plain

_WRONG_TO_RIGHT = [(0, "#b3470b"), (0.25, "#f0b078"), (0.499, "#fbe9d5"), (0.5, "rgba(128,128,128,0.1)")]
_WRONG_TO_RIGHT += [(0.501, "#d5ebe4"), (0.75, "#74c0ab"), (1, "#1d5373")]
_UPRIGHT_NAMES, _SLANTED_LABELS = 6, 50


def confusion_matrix(counts: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Draw the frame that `confusion` returns. `names` label its rows and columns, which end with nobody."""
    table = counts.to_numpy()
    is_right = np.eye(len(table), dtype=bool)
    # Errors have a scale of their own, or the diagonal would drown them.
    shades = np.where(is_right, table / max(1, table[is_right].max()), -table / max(1, table[~is_right].max()))
    cells = [
        Cell(row + 1, column + 1, shades[row, column], str(count or ""), _describe(count, names[row], names[column]))
        for (row, column), count in np.ndenumerate(table)
    ]
    panel = Panel("Tagged by the model as", cells[:-1], {"colorscale": _WRONG_TO_RIGHT, "cmin": -1, "cmax": 1})
    labels = [label(name) for name in names]
    figure = grid([panel], labels, labels)
    figure.update_xaxes(tickangle=-35 if len(names) > _UPRIGHT_NAMES else None).update_yaxes(
        title={"text": "In the gold", "font": {"size": 14}}
    )
    return figure.update_layout(height=figure.layout.height + _SLANTED_LABELS)


def _describe(count: int, truth: str, guess: str) -> str:
    return f"<b>{count}</b><br>Gold: {plain(truth)}<br>Model: {plain(guess)}"
