"""The one workspace that all tabs share, and the story that this tab has open."""

import atexit
from collections import Counter
from typing import NoReturn

import streamlit as st

from meicore.paths import data_home
from meicore.store import StoryRecord
from meicore.story import Span
from meicore.ui.once import once
from meicore.workspace import Workspace

LIBRARY = "pages/library.py"
ANNOTATE = "pages/annotate.py"
EVALUATE = "pages/evaluate.py"
COMPARE = "pages/compare.py"
SETTINGS = "pages/settings.py"


# A restored backup needs a new one.
@st.cache_resource(show_spinner=False, validate=Workspace.is_current, on_release=Workspace.close)
def workspace() -> Workspace:
    opened = Workspace(data_home())
    opened.models.resume()
    # So that quitting the app in the middle of a job is not taken for a crash.
    atexit.register(opened.models.close)
    return opened


def passage_query(record: StoryRecord, passage: Span) -> dict[str, str]:
    """The query of a link to the Annotate page that opens it with these words selected."""
    return {"story": str(record.id), "at": f"{passage.start}-{passage.end}"}


def go_to(page: str, record: StoryRecord) -> NoReturn:
    st.switch_page(page, query_params={"story": str(record.id)})


def current_story(records: list[StoryRecord]) -> StoryRecord:
    """Of these, the one in the address, else the one opened last in this tab, else the newest."""
    by_id = {str(record.id): record for record in records}
    record = by_id.get(st.query_params.get("story") or st.session_state.get("story", ""), records[0])
    make_current(record)
    return record


def make_current(record: StoryRecord) -> None:
    st.session_state["story"] = str(record.id)
    if st.query_params.get("story") != str(record.id):
        st.query_params["story"] = str(record.id)


def choose_story(records: list[StoryRecord]) -> StoryRecord:
    record, by_id = current_story(records), {record.id: record for record in records}
    # The browser tells options apart by their labels.
    titles = Counter(record.title for record in records)
    labels = {r.id: r.title if titles[r.title] == 1 else f"{r.title} (#{r.id})" for r in records}
    st.selectbox(
        "Story",
        by_id,
        records.index(record),
        format_func=labels.__getitem__,
        **once("chosen-story", record.id, lambda story_id: make_current(by_id[story_id])),
    )
    return record
