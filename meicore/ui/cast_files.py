"""Bring in a cast list from a file, and write one out."""

import streamlit as st

from meicore.formats import cast
from meicore.model import Suggestion
from meicore.store import StoryRecord
from meicore.ui.widgets import attempt, download
from meicore.ui.wording import counted
from meicore.workspace import Desk, Sheet

_UPLOADS = "cast-uploads"


def show(record: StoryRecord, desk: Desk, sheet: Sheet) -> None:
    # A new key empties the uploader.
    key = f"cast-file-{st.session_state.get(_UPLOADS, 0)}"
    with st.popover("Cast list", icon=":material/import_export:", type="tertiary"):
        st.file_uploader(
            "Add from a file: a name a line, a CSV table or our JSON",
            ["txt", "csv", "tsv", "json"],
            key=key,
            on_change=attempt,
            args=(_add_from_file, desk, key),
        )
        if sheet.cast:
            download("Download this cast as CSV", record, "-cast.csv", lambda: _dumps(desk.sheet()))


def _add_from_file(desk: Desk, key: str) -> None:
    st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1
    if upload := st.session_state[key]:
        entities, before = cast.read_cast(upload.getvalue(), upload.name, desk.story), len(desk.sheet().cast)
        desk.add_entities(entities)
        st.toast(f"Added {len(desk.sheet().cast) - before} of {counted(len(entities), 'name')}.")


def _dumps(sheet: Sheet) -> str:
    return cast.dumps([Suggestion(entity, sheet.counts[entity.id]) for entity in sheet.cast])
