"""The parts of the Settings page about this computer: its data folder, device, jobs and cache of readings."""

import streamlit as st
from rich.filesize import decimal

from meicore.tagger import DEFAULT_MODEL
from meicore.ui.model_picker import SIZES, reading_time
from meicore.ui.progress import refresh_after, show_progress
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt
from meicore.ui.wording import literal
from meicore.workspace.catalogue import sized

_DEVICES = {"cpu": "the processor (CPU)", "cuda": "an NVIDIA GPU (CUDA)", "mps": "the Apple GPU (MPS)"}
_NOVEL_WORDS = 100_000


def data_folder() -> None:
    st.header("Data and backups", anchor=False)
    st.caption("Stories, corrections and gold are kept here. To use another folder, set `MEI_HOME` and start again.")
    st.code(str(workspace().home), language=None, wrap_lines=True)
    st.caption(
        "In a terminal, at any time, `mei backup FILE` copies all of them to one file. `mei restore FILE` puts that in "
        "place of every story, and keeps a copy of what it replaces."
    )


def device() -> None:
    models = workspace().models
    st.header("Device", anchor=False)
    profile = models.catalogue.profiles().get(DEFAULT_MODEL)
    st.markdown(
        f"The models run on **{_DEVICES.get(profile.device, profile.device)}**." if profile else "Looking for a GPU…"
    )
    st.radio(
        f"Usual size of the model, with its time for a novel of {_NOVEL_WORDS:,} words",
        list(SIZES),
        int(models.catalogue.prefers_fast()),
        format_func=SIZES.__getitem__,
        captions=[reading_time(sized(DEFAULT_MODEL, fast=fast), _NOVEL_WORDS, None) or "timing…" for fast in SIZES],
        horizontal=True,
        key="usual-size",
        on_change=lambda: attempt(models.catalogue.prefer, st.session_state["usual-size"]),
    )
    refresh_after(models.survey())


def jobs() -> None:
    st.header("Jobs", anchor=False)
    st.fragment(_list_jobs, run_every=1 if workspace().models.jobs.active() else None)()


def _list_jobs() -> None:
    titles = {record.revision_id: record.title for record in workspace().stories()}
    active = workspace().models.jobs.active()
    if not active:
        st.caption("None is under way. Jobs run one at a time, and carry on after a reload or a restart.")
    for revision_id, job in active:
        show_progress(job, job.stop, f"**{literal(titles[revision_id])}** · " if revision_id in titles else "")


def cache() -> None:
    readings = workspace().models.readings
    size = readings.size()
    st.header("Cache of readings", anchor=False)
    st.caption(
        "What the model has read is kept, so that a new cast or another linker takes moments. When the cache is full, "
        "the readings used longest ago go. Clearing it loses no work, but each story has to be read again."
    )
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(min(1.0, size / readings.max_bytes), f"{decimal(size)} of {decimal(readings.max_bytes)} used")
        st.button("Clear the cache", icon=":material/delete_sweep:", disabled=not size, on_click=readings.clear)
