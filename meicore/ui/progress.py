"""Follow a job on a page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from meicore.store import StoryRecord
from meicore.ui.session import workspace
from meicore.ui.wording import duration, literal
from meicore.workspace import Job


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
