"""The story's title, what can be done with it as a whole, and anything that needs saying before the text."""

import streamlit as st

from meicore.store import StoryRecord
from meicore.ui import correction, exchange, gold
from meicore.ui.session import workspace
from meicore.ui.widgets import counted, model_label, show_error, titled, watch
from meicore.workspace import Desk, Sheet


def show(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="desk-header"):
        titled(record.title, _summary(record, sheet))
        correction.button(record, desk.story)
        exchange.desk_downloads(record, desk)
        gold.versions(record, desk)
        gold.save_button(record, desk, sheet)
    _notices(record, desk, is_tagging)


def _summary(record: StoryRecord, sheet: Sheet) -> str:
    parts = [counted(record.words, "word")]
    if sheet.run:
        parts.append(f"tagged by {model_label(sheet.run.model)}")
    if sheet.story.excluded:
        parts.append("publisher’s header and footer left out")
    return " · ".join(parts)


def _notices(record: StoryRecord, desk: Desk, is_tagging: bool) -> None:
    models = workspace().models
    job, reading = models.tag_job(desk), models.cast_job(desk)
    if (latest := job or reading) and latest.error:
        show_error(latest.error)
    if job and is_tagging:
        if reading and reading.is_active:
            st.caption("Mentions will appear here as soon as the story has been read.")
        else:
            watch(job, record)
