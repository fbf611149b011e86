"""A frame as a table to read: its text wraps, and a cell may lead to its passage."""

import html
from typing import NamedTuple

import pandas as pd
import streamlit as st

from meicore.story import Span

_MOST_ROWS = 200


class Link(NamedTuple):
    text: str
    address: str


def passage_address(story_id: int, span: Span) -> str:
    return f"annotate?story={story_id}&at={span.start}-{span.end}"


def show_table(frame: pd.DataFrame, headings: dict[str, str], *, quoted: str = "") -> None:
    """Only the columns that have a heading. The one called `quoted` holds the story's own words."""
    shown = frame[list(headings)].head(_MOST_ROWS)
    looks = [
        "quoted" if name == quoted else "number" if pd.api.types.is_numeric_dtype(shown[name]) else "" for name in shown
    ]
    head = "".join(
        f'<th class="{look}">{html.escape(text)}</th>' for text, look in zip(headings.values(), looks, strict=True)
    )
    rows = "".join(
        "<tr>"
        + "".join(f'<td class="{look}">{_cell(cell)}</td>' for cell, look in zip(row, looks, strict=True))
        + "</tr>"
        for row in shown.itertuples(index=False)
    )
    st.html(
        f'<div class="mei-table" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>'
    )
    if len(frame) > len(shown):
        st.caption(f"These are the first {len(shown):,} of {len(frame):,} rows. A saved table has them all.")


def _cell(value: object) -> str:
    if isinstance(value, Link):
        return f'<a href="{html.escape(value.address)}" target="_blank">{html.escape(value.text)}</a>'
    if pd.isna(value):
        return "–"
    if isinstance(value, int | float):
        return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
    return html.escape(str(value))
