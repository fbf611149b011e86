"""Upload books and annotators’ files, and report what came of each."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from meicore.errors import MeiError
from meicore.formats.incoming import paired
from meicore.store import StoryRecord
from meicore.ui.session import ANNOTATE, COMPARE, go_to, workspace
from meicore.ui.widgets import show_error
from meicore.ui.wording import literal
from meicore.workspace.arrival import Outcome

_ROUND, _RESULTS = "import-round", "import-results"
_RESULTS_SHOWN = 10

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
