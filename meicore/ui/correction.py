"""Fix a typo in the story's text, or put a corrected copy in its place."""

from collections.abc import Sequence

import streamlit as st

from meicore.formats import csv, read_story
from meicore.store import StoryRecord
from meicore.story import Span, Story
from meicore.ui.excerpts import excerpt
from meicore.ui.session import workspace
from meicore.ui.widgets import download, reported
from meicore.ui.wording import counted
from meicore.workspace.carrying import Note
from meicore.workspace.revising import occurrences, replaced

# Which story's dialog is open, and what the correction had to say once it is made.
_OPEN, _NOTES = "correction-dialog", "correction-notes"
_CONTEXT_CHARACTERS = 90


def button(record: StoryRecord, story: Story) -> None:
    if st.button("Fix a typo", icon=":material/spellcheck:"):
        st.session_state[_OPEN], st.session_state[_NOTES] = record.id, None
    if st.session_state.get(_OPEN) == record.id:
        _dialog(record, story)


def _close() -> None:
    st.session_state[_OPEN] = None


@st.dialog("Fix a typo", width="medium", on_dismiss=_close)
def _dialog(record: StoryRecord, story: Story) -> None:
    if (notes := st.session_state.get(_NOTES)) is not None:
        _corrected(record, notes)
        return
    st.markdown("The text changes for every annotator, and their work moves with it. Saved gold keeps the old text.")
    for tab, ask in zip(st.tabs(["Replace words", "Upload a corrected text"]), (_ask_words, _ask_file), strict=True):
        with tab, reported():
            if corrected := ask(story):
                with st.spinner("Carrying the work over…"):
                    st.session_state[_NOTES] = workspace().revise(record, corrected)
                st.rerun()


def _ask_words(story: Story) -> Story | None:
    with st.container(horizontal=True):
        wrong = st.text_input("The text says", placeholder="Type it exactly, then press Enter")
        right = st.text_input("It should say", placeholder="Leave empty to delete")
    places = occurrences(story.text, wrong)
    if not places:
        if wrong.strip():
            st.warning("The story does not have these words. Check the capitals and the kind of quotation mark.")
        return None
    place = _choose_place(story.text, places, right)
    with st.container(horizontal=True, horizontal_alignment="right"):
        everywhere = len(places) > 1 and st.button(f"Fix all {len(places):,}")
        here = st.button("Fix this one" if len(places) > 1 else "Fix it", type="primary")
    return Story(replaced(story.text, places if everywhere else [place], right)) if here or everywhere else None


def _choose_place(text: str, places: Sequence[Span], right: str) -> Span:
    label = f"It stands in {len(places):,} places. Show number"
    place = places[(st.number_input(label, 1, len(places), width=320) if len(places) > 1 else 1) - 1]
    st.html(excerpt(text, place, _CONTEXT_CHARACTERS, replacement=right))
    return place


def _ask_file(_story: Story) -> Story | None:
    file = st.file_uploader("The whole story, with any number of corrections")
    is_confirmed = st.button("Use this text", type="primary", disabled=not file)
    return read_story(file.getvalue(), file.name) if file and is_confirmed else None


def _corrected(record: StoryRecord, notes: Sequence[Note]) -> None:
    rest = f", apart from {counted(len(notes), 'thing')} to look at" if notes else ""
    st.success(f"The text is corrected. Everyone’s work is as it was{rest}.", icon=":material/check_circle:")
    if notes:
        st.container(height=260 if len(notes) > 4 else "content").text("\n\n".join(map(str, notes[:200])))
        download("Download the whole list", record, "-notes.csv", lambda: csv.dump_table(Note._fields, notes))
    st.caption("Choose **Find mentions again** to have the model read the new text and follow your corrections.")
    if st.button("Back to the story", type="primary"):
        _close()
        st.rerun()
