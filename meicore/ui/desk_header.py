"""The story's title, what can be done with it as a whole, and anything that needs saying before the text."""

import streamlit as st

from meicore.formats import csv, json
from meicore.store import StoryRecord
from meicore.ui import gold
from meicore.ui.session import workspace
from meicore.ui.widgets import counted, download, literal, model_label, show_error, titled, watch
from meicore.workspace import Desk, Sheet


def show(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="desk-header"):
        titled(record.title, _summary(record, sheet))
        _downloads(record, desk)
        gold.versions(record, desk)
        gold.save_button(record, desk, sheet)
    _notices(record, desk, sheet, is_tagging)


def _summary(record: StoryRecord, sheet: Sheet) -> str:
    parts = [counted(record.words, "word")]
    if sheet.run:
        parts.append(f"tagged by {model_label(sheet.run.model)}")
    if sheet.story.excluded:
        parts.append("publisher’s header and footer left out")
    return " · ".join(parts)


def _downloads(record: StoryRecord, desk: Desk) -> None:
    # The files are made on the click, so they hold the latest edit and cost nothing until then.
    with st.popover("Download", icon=":material/download:"):
        download("JSON: the text, cast and mentions", record, ".json", lambda: json.dumps(desk.sheet().annotation()))
        download("CSV: a row for each mention", record, ".csv", lambda: csv.dumps(desk.sheet().annotation()))


def _notices(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> None:
    models = workspace().models
    job, reading = models.tag_job(desk), models.cast_job(desk)
    if (latest := job or reading) and latest.error:
        show_error(latest.error)
    if job and is_tagging:
        if reading and reading.is_active:
            st.caption("Mentions will appear here as soon as the story has been read.")
        else:
            watch(job, record)
    elif sheet.run and sheet.cast and sheet.needs_run:
        st.info("The cast has changed. Choose **Find mentions again** to catch up.", icon=":material/sync:")
    elif sheet.unmatched:
        names = ", ".join(f"“{entity.name}”" for entity in sheet.unmatched)
        st.warning(
            literal(
                f"Nothing in this story matches {names}. Check the spelling and try the name as the story gives it, "
                "or select a mention in the text and run the model again."
            ),
            icon=":material/search_off:",
        )
