"""Small pieces that every page uses."""

import html
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files

import streamlit as st

from meicore.errors import MeiError
from meicore.store import StoryRecord
from meicore.ui.wording import file_stem, literal


def asset(name: str) -> str:
    return (files("meicore.ui") / "assets" / name).read_text(encoding="utf-8")


def apply_style(*sheets: str) -> None:
    st.html(f"<style>{''.join(map(asset, sheets))}</style>")


def titled(title: str, detail: str) -> None:
    title, detail = html.escape(title), html.escape(detail)
    st.html(f'<div class="mei-titled"><b title="{title}">{title}</b><span>{detail}</span></div>')


def download(label: str, record: StoryRecord, ending: str, content: Callable[[], str | bytes]) -> None:
    name = file_stem(record.title) + ending
    st.download_button(label, content, name, key=f"download-{label}-{name}", on_click="ignore", type="tertiary")


def show_error(message: str) -> None:
    st.error(literal(message), icon=":material/error:")


@contextmanager
def reported() -> Iterator[None]:
    """Show a problem that the user can fix in place of the rest of the block."""
    try:
        yield
    except MeiError as error:
        show_error(str(error))


def attempt(action: Callable[..., object], *arguments: object) -> None:
    """For a widget's callback, which has no place of its own on the page."""
    try:
        action(*arguments)
    except MeiError as error:
        st.toast(literal(str(error)), icon=":material/error:", duration="long")
