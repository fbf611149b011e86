"""Small pieces that every page uses."""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st

from meicore.errors import MeiError
from meicore.store import StoryRecord
from meicore.tagger import FAST_SUFFIX, MODELS
from meicore.ui.session import workspace
from meicore.workspace import Job

_LONGEST_STEM = 100
# Shown as code, so that it is no link and can still be copied.
_ADDRESS = re.compile(r"https?://[^`]+")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, icons and arrows of these even when they are escaped. A word joiner breaks them unseen.
_STILL_ACTIVE = re.compile(r"(?<=[:@])(?=[\w+/-])|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def asset(name: str) -> str:
    return (files("meicore.ui") / "assets" / name).read_text(encoding="utf-8")


def apply_style(*sheets: str) -> None:
    st.html(f"<style>{''.join(map(asset, sheets))}</style>")


def literal(text: str) -> str:
    """Markdown that shows the text as it is."""
    return " ".join(f"`{word}`" if _ADDRESS.fullmatch(word) else _escaped(word) for word in text.split())


def _escaped(word: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_ACTIVE.sub("\u2060", word))


def titled(title: str, detail: str) -> None:
    title, detail = html.escape(title), html.escape(detail)
    st.html(f'<div class="mei-titled"><b title="{title}">{title}</b><span>{detail}</span></div>')


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def local_time(moment: datetime) -> str:
    local = moment.replace(tzinfo=UTC).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def duration(seconds: float) -> str:
    if seconds < 5:
        return "a moment"
    if seconds < 58:
        return f"about {round(seconds / 5) * 5} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {seconds / 3600:.1f} hours"


def model_label(name: str) -> str:
    """For a name that loads a model, or the one that its run bears."""
    kind = name.removesuffix(FAST_SUFFIX)
    if kind in MODELS:
        return MODELS[kind].partition(":")[0] + ("" if kind == name else " (fast)")
    return Path(name).name if Path(name).is_absolute() else name


def file_stem(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")[:_LONGEST_STEM] or "untitled"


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


@st.fragment(run_every=1)
def watch(job: Job[Any], record: StoryRecord, has_news: Callable[[], bool] = lambda: False) -> None:
    """Show a job's progress, and refresh the page when it ends, or has something new to show."""
    if not job.is_active or has_news():
        st.rerun()
    show_progress(job, lambda: workspace().models.cancel(record))


def show_progress(job: Job[Any], stop: Callable[[], None], heading: str = "") -> None:
    left = job.seconds_left
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(job.fraction, heading + literal(job.stage) + ("…" if left is None else f", {duration(left)} left"))
        st.button("Stop", type="tertiary", key=f"stop-{id(job)}", on_click=stop)


def refresh_after(job: Job[Any] | None) -> None:
    """Refresh the page when the job ends, and show nothing meanwhile."""
    if job:
        _refresh_after(job)


@st.fragment(run_every=1)
def _refresh_after(job: Job[Any]) -> None:
    if not job.is_active:
        st.rerun()
