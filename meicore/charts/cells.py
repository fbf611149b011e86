"""Grids of coloured cells as bars. Plotly paints its own heatmaps as a bitmap, which blurs in print."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike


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
