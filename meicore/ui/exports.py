"""Buttons that download a desk or a gold version."""

import streamlit as st

from meicore.formats.outgoing import Format, dumps
from meicore.store import StoryRecord
from meicore.ui.session import workspace
from meicore.ui.widgets import download
from meicore.ui.wording import file_stem
from meicore.workspace import Desk
from meicore.workspace.authorship import FIRST_ANNOTATOR
from meicore.workspace.versions import Version

_DESCRIPTIONS = {
    Format.JSON: "JSON: all your work, to keep or send",
    Format.CSV: "CSV: a row for each mention",
    Format.TEI: "TEI: for a digital edition",
    Format.CONLL: "CoNLL: for coreference tools",
    Format.CONLLU: "CoNLL-U: for CorefUD tools",
    Format.BRAT: "brat: a ZIP, to annotate there",
}


def desk_downloads(record: StoryRecord, desk: Desk) -> None:
    name = dict(workspace().annotators())[desk.record.annotator_id]
    with st.popover("Download", icon=":material/download:"):
        for format_, description in _DESCRIPTIONS.items():
            version_download(description, record, Version(name, desk=desk.record), format_)
        st.caption("CoNLL, CoNLL-U and brat cannot mark which mentions are unchecked.")
        if name == FIRST_ANNOTATOR:
            st.caption(f"JSON is signed “{name}”. Before you send it, give your name in Settings.")


def other_downloads(record: StoryRecord, version: Version) -> None:
    """The formats that have no button of their own beside a gold version."""
    with st.popover("Other formats", type="tertiary"):
        for format_ in (Format.TEI, Format.CONLLU, Format.BRAT):
            version_download(_DESCRIPTIONS[format_], record, version, format_)


def version_download(label: str, record: StoryRecord, version: Version, format_: str) -> None:
    """The file is made on the click, so it holds the latest edit and costs nothing until then."""
    versions = workspace().versions
    ending = f"-{file_stem(version.name)}{f'-{version.gold.id}' if version.gold else ''}{Format(format_).suffix}"
    download(label, record, ending, lambda: dumps(versions.work(record, version), format_))
