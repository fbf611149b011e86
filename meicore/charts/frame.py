"""What the figures of an exploration have in common."""

from collections.abc import Mapping, Sequence
from textwrap import shorten

import plotly.graph_objects as go

from meicore.charts.page import plain

Colours = Mapping[str, str]
"""By character. One that is not listed is drawn in INK."""

INK, RULE, CLEAR = "#2f8199", "rgba(128,128,128,0.25)", "rgba(0,0,0,0)"
FONT_SIZE = 14
_LONGEST_LABEL = 34
_DARKEST_LINE, _PALEST_LINE = 115, 145


def label(text: str) -> str:
    short = shorten(text, _LONGEST_LABEL, placeholder="…")
    return plain(text[: _LONGEST_LABEL - 1] + "…" if short == "…" else short)


def legible(colour: str) -> str:
    """A `#rrggbb` mixed with black or white, so that a thin line of it shows on a light page and on a dark one."""
    channels = bytes.fromhex(colour[1:])
    lightness = sum(weight * channel for weight, channel in zip((0.3, 0.59, 0.11), channels, strict=True))
    wanted, end = (_PALEST_LINE, 0) if lightness > _PALEST_LINE else (max(lightness, _DARKEST_LINE), 255)
    share = (wanted - lightness) / (end - lightness)
    return "#" + bytes(round(channel + share * (end - channel)) for channel in channels).hex()


def framed(figure: go.Figure, height: int) -> go.Figure:
    axis = {"automargin": True, "zeroline": False, "fixedrange": True, "tickfont_size": FONT_SIZE}
    figure.update_xaxes(axis, title_font_size=FONT_SIZE).update_yaxes(axis, title_font_size=FONT_SIZE)
    return figure.update_layout(
        height=height,
        margin={"l": 10, "r": 20, "t": 15, "b": 50},
        font_size=FONT_SIZE,
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
        showlegend=False,
        hovermode="closest",
    )


def in_rows(figure: go.Figure, names: Sequence[str], row_height: int) -> go.Figure:
    """Row 0 is at the top. Rows stand at numbers, so that a name which looks like a number or a date stays a name."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(name) for name in names], "ticklabelstandoff": 8}
    figure.update_yaxes(ticks, range=[len(names) - 0.5, -0.5], showgrid=False)
    return framed(figure, 85 + row_height * max(len(names), 2))


def captioned(figure: go.Figure, title: str, note: str) -> go.Figure:
    """A copy that can stand alone, with a heading and a note on where its numbers come from."""
    room = 70
    heading = {"text": plain(title), "subtitle": {"text": plain(note), "font_size": 13}, "font_size": 17}
    place = {"x": 0.015, "y": 1, "yanchor": "top", "pad_t": 26}
    margin, height = figure.layout.margin.t + room, figure.layout.height + room
    return go.Figure(figure).update_layout(title=heading | place, margin_t=margin, height=height)
