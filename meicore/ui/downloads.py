"""Rows of buttons that save a figure or a table. A file is made only when its button is pressed."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args
from uuid import uuid4

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.offline import get_plotlyjs

from meicore.charts.export import ImageFormat, figure_bytes, image_order
from meicore.formats.tables import table_bytes
from meicore.ui.widgets import asset
from meicore.ui.wording import file_stem

_ICON = ":material/download:"
_USES = {
    "SVG": "A vector image, sharp at any size",
    "PNG": "An image for slides",
    "HTML": "An interactive page that opens offline",
    "CSV": "The numbers, as plain text",
    "Excel": "The numbers, as a workbook",
}


def figure_downloads(make: Callable[[], go.Figure], title: str, key: str) -> None:
    """`title` names the file, and may be any text."""
    with st.container(width="content"):
        _figure_buttons(make, file_stem(title), key)


def table_downloads(make: Callable[[], pd.DataFrame], title: str, key: str) -> None:
    with st.container(horizontal=True, width="content", wrap=False):
        _download("CSV", lambda: table_bytes(make(), "csv"), f"{file_stem(title)}.csv", key)
        _download("Excel", lambda: table_bytes(make(), "xlsx"), f"{file_stem(title)}.xlsx", key)


@st.fragment
def _figure_buttons(make: Callable[[], go.Figure], stem: str, key: str) -> None:
    with st.container(width="content", gap=None):
        with st.container(horizontal=True, width="content", wrap=False):
            pressed = [format_ for format_ in get_args(ImageFormat) if st.button(**_look(format_.upper(), key))]
            _download("HTML", lambda: figure_bytes(make(), "html"), f"{stem}.html", key)
        for format_ in pressed:
            drawn, options = image_order(make(), format_)
            order = {"press": uuid4().hex, "figure": drawn.to_json(), "options": options | {"filename": stem}}
            _image_saver()(data=order, key=f"image-saver-{key}", width=1, height=1)


def _download(label: str, content: Callable[[], bytes], name: str, key: str) -> None:
    st.download_button(**_look(label, key), data=content, file_name=name, on_click="ignore")


def _look(label: str, key: str) -> dict[str, Any]:
    return {"label": label, "key": f"save-{label}-{key}", "help": _USES[label], "icon": _ICON, "type": "tertiary"}


@cache
def _image_saver() -> Any:
    """The user's own browser draws the image, so the app needs no Chrome."""
    return st.components.v2.component("mei_image_saver", js=f"{get_plotlyjs()}\n{asset('save-image.js')}")
