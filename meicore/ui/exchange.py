"""Files in and out of the app: importing them, and downloading a desk or a gold version."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from meicore.errors import MeiError
from meicore.formats.incoming import paired
from meicore.formats.outgoing import Format, dumps
from meicore.store import StoryRecord
from meicore.ui.session import ANNOTATE, COMPARE, go_to, workspace
from meicore.ui.widgets import download, file_stem, literal, show_error
from meicore.workspace import Desk
from meicore.workspace.importing import FIRST_ANNOTATOR, Outcome
from meicore.workspace.versions import Version

_ROUND, _RESULTS = "import-round", "import-results"
_RESULTS_SHOWN = 10
_DESCRIPTIONS = {
    Format.JSON: "JSON: all your work, to keep or send",
    Format.CSV: "CSV: a row for each mention",
    Format.TEI: "TEI: for a digital edition",
    Format.CONLL: "CoNLL: for coreference tools",
    Format.CONLLU: "CoNLL-U: for CorefUD tools",
    Format.BRAT: "brat: a ZIP, to annotate there",
}

Result = tuple[str, Outcome | MeiError]


def upload(label: str) -> None:
    """One story, or one file that lands on your own desk, opens at once. Otherwise each file gets a report."""
    round_ = st.session_state.setdefault(_ROUND, 0)
    if files := st.file_uploader(label, accept_multiple_files=True, key=f"import-{round_}"):
        with st.spinner("Reading the files…"):
            results = _import(files)
        # A new key empties the uploader, and the rerun puts what was imported on the page.
        st.session_state[_ROUND] += 1
        if record := _to_open(results):
            go_to(ANNOTATE, record)
        st.session_state[_RESULTS] = results
        st.rerun()
    _report(st.session_state.get(_RESULTS, []))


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


def _import(files: Sequence[UploadedFile]) -> list[Result]:
    importer = workspace().importer()
    results: list[Result] = []
    for name, data in paired([(file.name, file.getvalue()) for file in files]):
        try:
            results += [(name, outcome) for outcome in importer.add(data, name)]
        except MeiError as error:
            results.append((name, error))
    return results


def _to_open(results: Sequence[Result]) -> StoryRecord | None:
    match results:
        case [(_, Outcome(is_new=True, remarks=()) as only)] if only.annotator in (None, _at_work()):
            return only.record
    return None


def _report(results: Sequence[Result]) -> None:
    if not results:
        return
    for filename, result in results:
        if isinstance(result, MeiError):
            show_error(str(result) if filename in str(result) else f"{filename}: {result}")
    outcomes = [(filename, result) for filename, result in results if isinstance(result, Outcome)]
    for number, (filename, outcome) in enumerate(outcomes[:_RESULTS_SHOWN]):
        _outcome(number, filename, outcome)
    if rest := outcomes[_RESULTS_SHOWN:]:
        rows = [{"File": name, "Outcome": " ".join([o.summary, *o.remarks])} for name, o in rest]
        st.dataframe(rows, hide_index=True)
    st.button("Clear this report", type="tertiary", on_click=partial(st.session_state.pop, _RESULTS, None))


def _outcome(number: int, filename: str, outcome: Outcome) -> None:
    with st.container(border=True, gap="xsmall", key=f"imported-{number}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(filename)}**  \n{literal(outcome.summary)}", width="stretch")
            is_theirs = outcome.annotator not in (None, _at_work())
            if is_theirs and st.button("Compare", key=f"imported-compare-{number}", icon=":material/compare:"):
                _leave_for(COMPARE, outcome)
            label = f"Work as {literal(outcome.annotator or '')}" if is_theirs else "Open"
            if st.button(label, key=f"imported-open-{number}", icon=":material/menu_book:"):
                workspace().switch_annotator(outcome.annotator or _at_work())
                _leave_for(ANNOTATE, outcome)
        if outcome.remarks:
            st.container(height=160 if len(outcome.remarks) > 3 else "content").text("\n".join(outcome.remarks))


def _leave_for(page: str, outcome: Outcome) -> None:
    del st.session_state[_RESULTS]
    go_to(page, outcome.record)


def _at_work() -> str:
    return workspace().annotators()[0].name
