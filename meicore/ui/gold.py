"""Save the reviewed passages as gold, and go back to earlier versions."""

from itertools import count

import streamlit as st

from meicore.store import GoldRecord, StoryRecord
from meicore.ui.exports import other_downloads, version_download
from meicore.ui.session import COMPARE, EVALUATE, go_to, workspace
from meicore.ui.widgets import attempt, reported, titled
from meicore.ui.wording import counted, literal, local_time
from meicore.workspace import Desk, Sheet
from meicore.workspace.versions import Version

# Which desk's dialog is open, and whether it has saved. Without this, a late edit or job would close the dialog.
_OPEN, _SAVED = "gold-dialog", "gold-saved"
_NOTES_SHOWN = 5


def describe(gold: GoldRecord, record: StoryRecord) -> str:
    origin = f"by {gold.annotator}, {local_time(gold.created_at)}" if gold.annotator else "model-labelled"
    return origin if gold.revision_id == record.revision_id else f"{origin}, on an earlier revision"


def ask_name(label: str, stem: str, record: StoryRecord) -> str:
    taken = {version.name for version in workspace().versions.golds(record)}
    return st.text_input(label, next(name for n in count(1) if (name := f"{stem} {n}") not in taken), max_chars=80)


def save_button(record: StoryRecord, desk: Desk, sheet: Sheet) -> None:
    has_mentions = any(entity is not None for entity in sheet.counts)
    if st.button("Save as gold", icon=":material/workspace_premium:", type="primary", disabled=not has_mentions):
        st.session_state[_OPEN] = desk.record.id
    if st.session_state.get(_OPEN) == desk.record.id:
        _dialog(record, desk, sheet)


def versions(record: StoryRecord, desk: Desk) -> None:
    if not (golds := desk.golds()):
        return
    with st.popover(f"Gold ({len(golds)})", icon=":material/history:"):
        for gold in golds:
            _version(record, desk, gold)
        st.caption("Restoring puts that gold on your desk in place of what is there. Undo takes it back.")
        st.page_link(
            COMPARE, label="Compare versions", icon=":material/compare:", query_params={"story": str(record.id)}
        )


def _version(record: StoryRecord, desk: Desk, gold: GoldRecord) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=620):
        titled(gold.name, describe(gold, record))
        for label in ("JSON", "CSV", "CoNLL"):
            version_download(label, record, Version(gold.name, gold=gold), label.lower())
        other_downloads(record, Version(gold.name, gold=gold))
        st.button("Restore", key=f"restore-{gold.id}", on_click=attempt, args=(_restore, desk, gold))


def _restore(desk: Desk, gold: GoldRecord) -> None:
    if notes := desk.restore_gold(gold.id):
        listed = "; ".join(map(str, notes[:_NOTES_SHOWN])) + ("; and more" if notes[_NOTES_SHOWN:] else "")
        st.toast(literal(f"The text has been corrected since: {listed}."), duration="infinite")


def _close() -> None:
    st.session_state[_OPEN] = st.session_state[_SAVED] = None


@st.dialog("Save as gold", on_dismiss=_close)
def _dialog(record: StoryRecord, desk: Desk, sheet: Sheet) -> None:
    with reported():
        if name := st.session_state.get(_SAVED):
            _saved(record, name)
        elif name := _ask(record, desk, sheet):
            st.session_state[_SAVED] = name
            st.rerun()


def _ask(record: StoryRecord, desk: Desk, sheet: Sheet) -> str | None:
    """The name, once it has been saved."""
    st.markdown("Gold is a named, unchanging copy of the passages that you have **reviewed**. " + _coverage(sheet))
    name = ask_name("Name", "Gold", record)
    if missing := [entity.name for entity in sheet.cast if not sheet.counts[entity.id]]:
        st.warning(literal(f"No mention is marked for {', '.join(missing)}. Gold will say that there is none."))
    if all(page.is_reviewed for page in sheet.pages):
        review_rest, save = False, st.button("Save gold", type="primary", width="stretch")
    else:
        review_rest, save = _choose_extent(sheet)
    if review_rest:
        desk.review(None, sheet)
    if not (review_rest or save):
        return None
    desk.save_gold(name)
    return name


def _coverage(sheet: Sheet) -> str:
    reviewed = sum(page.is_reviewed for page in sheet.pages)
    if reviewed == len(sheet.pages):
        return "You have reviewed the whole story."
    return f"You have reviewed {reviewed} of {len(sheet.pages)} pages." if reviewed else "You have reviewed none yet."


def _choose_extent(sheet: Sheet) -> tuple[bool, bool]:
    """Whether to review the rest and save, or to save as it is."""
    is_begun = bool(sheet.reviewed)
    save = is_begun and st.button("Save the reviewed pages", type="primary", width="stretch")
    review_rest = st.button(
        "Mark the whole story as reviewed, and save", type="secondary" if is_begun else "primary", width="stretch"
    )
    unchecked = counted(sum(page.unchecked for page in sheet.pages), "remaining suggestion")
    st.caption(f"That accepts the {unchecked}, and declares that no mention is missing.")
    return review_rest, save


def _saved(record: StoryRecord, name: str) -> None:
    st.success(f"Saved as “{literal(name)}”.", icon=":material/check_circle:")
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Back to the story"):
            _close()
            st.rerun()
        if st.button("See the heatmap", type="primary", icon=":material/grid_on:"):
            _close()
            go_to(EVALUATE, record)
