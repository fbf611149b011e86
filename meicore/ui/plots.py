"""Figures that can be clicked. What a click brings up is often below the edge of a laptop's screen."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from meicore.ui.widgets import asset

_CLICKED = "plot-clicked"


def draw(figure: go.Figure, key: str, description: str, on_click: Callable[..., object] | None = None) -> None:
    """`on_click` is given the custom data of the point that was clicked."""

    def clicked() -> None:
        if on_click and (points := st.session_state[key]["selection"]["points"]):
            st.session_state[_CLICKED] = True
            on_click(*np.ravel(points[0]["customdata"]).tolist())

    selecting: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"} if on_click else {}
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=description, **selecting)


def reveal() -> None:
    """If a figure has just been clicked, bring what was drawn last into view."""
    if st.session_state.pop(_CLICKED, False):
        marker = f'<span class="mei-reveal" data-click="{uuid4().hex}"></span>'
        st.html(f"{marker}<script>{asset('reveal.js')}</script>", unsafe_allow_javascript=True)
