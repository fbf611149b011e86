"""Choose the chapters with which a collection's stories begin."""

import streamlit as st

from meicore.store import StoryRecord
from meicore.text import outline
from meicore.ui.contents.draft import Draft
from meicore.ui.session import workspace
from meicore.ui.widgets import reported
from meicore.ui.wording import counted
from meicore.workspace.splitting import likely_openings, pieces


def show(record: StoryRecord, draft: Draft) -> None:
    sections = outline.sections_of(draft.story)
    if len(sections) < 2:
        st.markdown("To split this text, first mark where each story begins, under **Chapters**.")
        return
    st.markdown(
        "For a collection of tales. Each becomes a story in the Library with a cast of its own, and takes along the "
        "tags that it has here. The collection stays as it is."
    )
    choosing, listing = st.columns([3, 2], gap="large")
    numbers = {section: number for number, section in enumerate(sections, 1)}
    openings = choosing.multiselect(
        "A story begins at each of these chapters, and runs up to the next",
        sections,
        likely_openings(draft.story),
        format_func=lambda section: f"{numbers[section]}. {section.title}",
        key=f"contents-openings-{record.id}-{draft.edits}",
        wrap=True,
    )
    found = pieces(draft.story, openings)
    with listing, reported():
        label = f"Add {counted(len(found), 'story', 'stories')} to the Library"
        if st.button(label, type="primary", disabled=draft.is_changed or not found):
            added = workspace().split(record, openings)
            there = f" {len(found) - len(added):,} had been added before." if len(added) < len(found) else ""
            st.toast(f"Added {counted(len(added), 'story', 'stories')}.{there}")
            st.query_params.clear()
            st.rerun()
        if draft.is_changed:
            st.caption("Save your changes first.")
    rows = [{"Story": title, "Words": draft.words_in(span)} for span, title in found]
    listing.dataframe(rows, hide_index=True, column_config={"Words": st.column_config.NumberColumn(format="localized")})
