"""Rows of buttons that save a figure or a table. A file is made only when its button is pressed."""

import re
from functools import cache, partial
from typing import Any, get_args
from uuid import uuid4

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.offline import get_plotlyjs

from meicore.charts.export import ImageFormat, figure_bytes, image_order
from meicore.formats.tables import table_bytes
from meicore.ui.widgets import asset

_ICON = ":material/download:"
_LONGEST_STEM = 100
_USES = {
    "SVG": "A vector image, sharp at any size",
    "PNG": "An image for slides",
    "HTML": "An interactive page that opens offline",
    "CSV": "The numbers, as plain text",
    "Excel": "The numbers, as a workbook",
}


def figure_downloads(figure: go.Figure, stem: str, key: str) -> None:
    """`stem` names the file, and may be any text, such as a story's title."""
    with st.container(width="content"):
        _figure_buttons(figure, _file_stem(stem), key)


def table_downloads(frame: pd.DataFrame, stem: str, key: str) -> None:
    with st.container(horizontal=True, width="content", wrap=False):
        _download("CSV", partial(table_bytes, frame, "csv"), f"{_file_stem(stem)}.csv", key)
        _download("Excel", partial(table_bytes, frame, "xlsx"), f"{_file_stem(stem)}.xlsx", key)


@st.fragment
def _figure_buttons(figure: go.Figure, stem: str, key: str) -> None:
    with st.container(width="content", gap=None):
        with st.container(horizontal=True, width="content", wrap=False):
            pressed = [format_ for format_ in get_args(ImageFormat) if st.button(**_look(format_.upper(), key))]
            _download("HTML", partial(figure_bytes, figure, "html"), f"{stem}.html", key)
        for format_ in pressed:
            drawn, options = image_order(figure, format_)
            order = {"press": uuid4().hex, "figure": drawn.to_json(), "options": options | {"filename": stem}}
            _image_saver()(data=order, key=f"image-saver-{key}", width=1, height=1)


def _download(label: str, content: partial[bytes], name: str, key: str) -> None:
    st.download_button(**_look(label, key), data=content, file_name=name, on_click="ignore")


def _look(label: str, key: str) -> dict[str, Any]:
    return {"label": label, "key": f"save-{label}-{key}", "help": _USES[label], "icon": _ICON, "type": "tertiary"}


@cache
def _image_saver() -> Any:
    """The user's own browser draws the image, so the app needs no Chrome."""
    return st.components.v2.component("mei_image_saver", js=f"{get_plotlyjs()}\n{asset('save-image.js')}")


def _file_stem(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")[:_LONGEST_STEM] or "figure"
