"""Add, open and delete stories."""

from functools import cache

import streamlit as st

from meicore.formats.text import story_from_text
from meicore.samples import samples
from meicore.store import StoryRecord
from meicore.story import Annotation
from meicore.ui import contents, uploads
from meicore.ui.session import ANNOTATE, EVALUATE, go_to, workspace
from meicore.ui.widgets import reported, titled
from meicore.ui.wording import counted, literal, local_time
from meicore.workspace.workspace import MAX_TITLE_CHARACTERS

_STORIES_SHOWN = 20
_STORIES_BEFORE_SEARCH = 6
_CONTENTS_HELP = "Fix chapter breaks, see what was left out, or split a collection into stories"
_samples = cache(samples)


def add_story() -> None:
    st.header("Add a story", anchor=False)
    with st.container(gap="xsmall"):
        uploads.upload("Upload books (TXT, Markdown, EPUB, DOCX, HTML, TEI, PDF) or annotators’ files")
    with st.form("paste", border=False):
        text = st.text_area("Or paste the text", height=170)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = st.text_input("Title", placeholder="Optional", max_chars=MAX_TITLE_CHARACTERS)
            submitted = st.form_submit_button("Add story", type="primary")
    with reported():
        if submitted:
            record = workspace().add_story(story_from_text(text, title))
            if workspace().language_warning(record):
                st.rerun()  # to its card, which has the warning
            go_to(ANNOTATE, record)


def shelf(records: list[StoryRecord]) -> None:
    st.header("Your stories", anchor=False)
    if len(records) > _STORIES_BEFORE_SEARCH:
        words = st.text_input("Find a title", placeholder="Find a title", label_visibility="collapsed").casefold()
        records = [record for record in records if words in record.title.casefold()]
    for record in records[:_STORIES_SHOWN]:
        _story_card(record)
    if len(records) > _STORIES_SHOWN:
        st.caption(f"And {len(records) - _STORIES_SHOWN:,} more. Type part of a title to find one.")
    elif not records:
        st.caption("No title has those words.")


def sample_shelf(records: list[StoryRecord]) -> None:
    """The samples that are not in the library already."""
    opened = {record.title for record in records if record.is_sample}
    if unopened := [sample for sample in _samples() if sample.story.title not in opened]:
        st.header("Try a sample", anchor=False)
        for sample in unopened:
            _sample_card(sample)
        st.caption("**Open** shows a sample to tag. **Heatmap** scores the model against its model-labelled gold.")


def _story_card(record: StoryRecord) -> None:
    gold = [counted(record.golds, "gold version")] if record.golds else []
    origin = "sample" if record.is_sample else f"added {local_time(record.created_at)}"
    with _card(f"story-{record.id}"):
        titled(record.title, " · ".join([counted(record.words, "word"), *gold, origin]))
        if record.golds and st.button("Heatmap", key=f"heatmap-{record.id}", icon=":material/grid_on:"):
            go_to(EVALUATE, record)
        if st.button("Contents", key=f"contents-{record.id}", icon=":material/toc:", help=_CONTENTS_HELP):
            contents.open_for(record)
        if st.button("Open", key=f"open-{record.id}", icon=":material/menu_book:"):
            go_to(ANNOTATE, record)
        if st.button(":material/delete:", key=f"delete-{record.id}", type="tertiary", help="Delete this story"):
            _confirm_deletion(record)
    if warning := workspace().language_warning(record):
        st.warning(f"**{literal(record.title)}**  \n{warning}", icon=":material/translate:")


def _sample_card(sample: Annotation) -> None:
    title = sample.story.title
    size = f"{counted(len(sample.text.split()), 'word')} · {counted(len(sample.entities), 'entity', 'entities')}"
    with _card(f"sample-{title}"):
        titled(title, size)
        if st.button("Heatmap", key=f"sample-heatmap-{title}", icon=":material/grid_on:"):
            go_to(EVALUATE, workspace().open_sample(sample))
        if st.button("Open", key=f"sample-open-{title}", icon=":material/menu_book:"):
            go_to(ANNOTATE, workspace().open_sample(sample))


def _card(key: str) -> st.delta_generator.DeltaGenerator:
    return st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False, key=f"card-{key}")


@st.dialog("Delete this story?")
def _confirm_deletion(record: StoryRecord) -> None:
    gold = f" and {counted(record.golds, 'gold version')}" if record.golds else ""
    st.markdown(f"“{literal(record.title)}” will be deleted for good, with every annotator’s corrections{gold}.")
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Keep it"):
            st.rerun()
        confirmed = st.button("Delete story", type="primary")
    with reported():
        if confirmed:
            workspace().delete_story(record)
            st.rerun()
