"""The one workspace that all tabs share, and the story that this tab has open."""

from typing import NoReturn

import streamlit as st

from meicore.paths import data_home
from meicore.store import StoryRecord
from meicore.workspace import Workspace

LIBRARY = "pages/library.py"
ANNOTATE = "pages/annotate.py"
EVALUATE = "pages/evaluate.py"


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    return Workspace(data_home())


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
