"""A story's contents, within the Library page: its chapters, what is left out, and splitting it into stories."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

import streamlit as st

from meicore.store import StoryRecord
from meicore.ui.contents import chapters, left_out, splitting
from meicore.ui.contents.draft import Draft, draft_of
from meicore.ui.session import ANNOTATE, go_to, workspace
from meicore.ui.widgets import attempt, titled
from meicore.ui.wording import counted

_PARAMETER = "contents"


def open_for(record: StoryRecord) -> NoReturn:
    st.query_params[_PARAMETER] = str(record.id)
    st.rerun()


def opened(records: list[StoryRecord]) -> StoryRecord | None:
    return next((record for record in records if str(record.id) == st.query_params.get(_PARAMETER)), None)


def show(record: StoryRecord) -> None:
    draft = draft_of(record)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="desk-header"):
        state = "changes not saved yet" if draft.is_changed else "changing these keeps the text and everyone’s tags"
        titled(f"Contents of {record.title}", f"{counted(record.words, 'word')} · {state}")
        if draft.is_changed:
            st.button("Discard changes", on_click=draft.change, args=(lambda _: draft.saved,))
            st.button("Save changes", type="primary", on_click=attempt, args=(_save, record, draft))
        else:
            # No callback: a title that was typed just before the click must get its chance to be saved.
            if st.button("Back to the Library", icon=":material/arrow_back:"):
                st.query_params.clear()
                st.rerun()
            if st.button("Open", icon=":material/menu_book:"):
                go_to(ANNOTATE, record)
    panels: dict[str, Callable[[Draft], None]] = {
        "Chapters": chapters.show,
        "Left out": left_out.show,
        "Split into stories": partial(splitting.show, record),
    }
    for tab, panel in zip(st.tabs(list(panels), key="contents-tab", on_change="rerun"), panels.values(), strict=True):
        if tab.open:
            with tab:
                panel(draft)


def _save(record: StoryRecord, draft: Draft) -> None:
    workspace().set_outline(record, draft.story)
    rereads = draft.story.excluded != draft.saved.excluded
    st.toast("Saved. The model will read the story afresh when you next find mentions." if rereads else "Saved.")
