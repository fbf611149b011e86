"""Tables to read: their text wraps, and a cell may bear a note or lead to its passage."""

import html
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st

_MOST_ROWS = 200


class Link(NamedTuple):
    text: str
    address: str


class Noted(NamedTuple):
    text: str
    note: str
    """In small type."""


def show_table(frame: pd.DataFrame, headings: dict[str, str], *, quoted: str = "") -> None:
    """Only the columns that have a heading. The one called `quoted` holds the story's own words."""
    shown = frame[list(headings)].head(_MOST_ROWS)
    looks = [
        "quoted" if name == quoted else "number" if pd.api.types.is_numeric_dtype(shown[name]) else "" for name in shown
    ]
    _show(list(headings.values()), shown.itertuples(index=False), looks)
    if len(frame) > len(shown):
        st.caption(f"These are the first {len(shown):,} of {len(frame):,} rows. A saved table has them all.")


def show_figures(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Each row is a name, and then its figures."""
    _show(headings, rows, ["", *["number"] * (len(rows[0]) - 1)])


def _show(headings: Sequence[str], rows: Iterable[Sequence[object]], looks: Sequence[str]) -> None:
    def row(tag: str, cells: Sequence[object]) -> str:
        marked = (f'<{tag} class="{look}">{_cell(cell)}</{tag}>' for cell, look in zip(cells, looks, strict=False))
        return f"<tr>{''.join(marked)}</tr>"

    table = f"<thead>{row('th', headings)}</thead><tbody>{''.join(row('td', cells) for cells in rows)}</tbody>"
    st.html(f'<div class="mei-table" tabindex="0"><table>{table}</table></div>')


def _cell(value: object) -> str:
    if isinstance(value, Link):
        return f'<a href="{html.escape(value.address)}" target="_blank">{html.escape(value.text)}</a>'
    if isinstance(value, Noted):
        return f"{html.escape(value.text)} <small>{html.escape(value.note)}</small>"
    if pd.isna(value):
        return "–"
    if isinstance(value, int | float):
        return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
    return html.escape(str(value))
