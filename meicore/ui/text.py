"""The text component: one page of the story with its mentions, and the edits that come back from it."""

import re
from contextlib import suppress
from uuid import uuid4

import streamlit as st

from meicore.store import StorageError, StoryRecord
from meicore.story import Span
from meicore.ui.session import workspace
from meicore.ui.view import View, describe
from meicore.ui.widgets import asset, reported
from meicore.workspace import Desk, Sheet
from meicore.workspace.outbox import Batch, Receipt, deliver

_SCRIPTS = "spans outbox viewpoint passage marks selection edits moves commands bar menu rail editor input desk"
_RECEIPT = "text-receipt"
"""One for the tab, so that a desk which has just been replaced still learns what was stored."""

# A component is one module, so its files are joined. Styles are not isolated: in a shadow root, selections go wrong.
_component = st.components.v2.component(
    "mei_text",
    html=asset("desk.html"),
    css="\n".join(asset(f"{name}.css") for name in ("desk", "marks", "panels")),
    js="\n".join(asset(f"{name}.js") for name in _SCRIPTS.split()),
    isolate_styles=False,
)


def receive(desk: Desk) -> Receipt | None:
    """Store what the browser has sent. This runs with the page, not as a callback, which a rerun could cut short."""
    sent = st.session_state.get(_key(desk)) or {}
    receipt: Receipt | None = st.session_state.get(_RECEIPT)
    if sent.get("outbox") and (receipt is None or receipt.token != sent["outbox"]["token"]):
        receipt = st.session_state[_RECEIPT] = deliver(desk, Batch.model_validate(sent["outbox"]))
    return receipt


@st.fragment
def show(record: StoryRecord, desk: Desk, drawn: Sheet) -> None:
    """An edit runs only this again, unless it changes something that the rest of the page has `drawn`."""
    with reported():
        key, receipt, link = _key(desk), receive(desk), _linked_passage(desk)
        if workspace().desk(record) is not desk:  # another tab has changed the annotator, or a backup was restored
            st.rerun()
        view = _view(desk, link)
        sheet, outlook = workspace().models.relinker.attend(desk, drawn.page_number(view.at), wants_queue=view.queue)
        opening = st.session_state.get(f"{key}-link") or {"start": view.at, "end": view.at}
        own = {"desk": key, "receipt": receipt and receipt.model_dump(), "opening": opening}
        data = describe(desk, sheet, view, outlook) | own
        _component(key=key, data=data, on_outbox_change=_ignore, on_view_change=_ignore)
        # Only now: a run that ends without the component unmounts it, and the selection goes with it.
        if _outline(sheet) != _outline(drawn):
            st.rerun()


def _key(desk: Desk) -> str:
    """Also names the browser's copy of unsaved edits, which must not be taken for those of another data folder."""
    return f"text-{desk.record.id}-{desk.record.created_at:%Y%m%d%H%M%S%f}"


def _ignore() -> None:
    """A component's state exists only if it has a callback."""


def _outline(sheet: Sheet) -> object:
    return sheet.cast, sheet.run_id, sheet.reviewed, sheet.needs_run, sheet.unmatched, any(sheet.counts)


def _linked_passage(desk: Desk) -> Span | None:
    """The component takes it out of the address. Doing that from here would add a step to the browser's history."""
    if "at" not in st.query_params:
        return None
    match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", st.query_params["at"])
    if match and int(match[1]) <= int(match[2]) <= len(desk.story.text):
        return Span(int(match[1]), int(match[2]))
    del st.query_params["at"]
    st.toast("That link does not point into this story, so it has opened where you left it.")
    return None


def _view(desk: Desk, link: Span | None) -> View:
    """Each tab keeps its own place, and begins at a link or the bookmark."""
    key, state = _key(desk), st.session_state
    if link or f"{key}-at" not in state:
        state[f"{key}-at"], state[f"{key}-link"] = (link.start if link else desk.bookmark()), None
    if link:
        # With an id, so that following the same link twice goes there twice.
        state[f"{key}-link"] = link._asdict() | {"id": uuid4().hex}
    if not (asked := (state.get(key) or {}).get("view")):
        return View(at=state[f"{key}-at"])
    view = View.model_validate(asked)
    if view.at != state[f"{key}-at"] and not link:
        state[f"{key}-at"], state[f"{key}-link"] = view.at, None
        # A bookmark is not work, and the desk has its own sign for a database that cannot be written.
        with suppress(StorageError):
            desk.set_bookmark(view.at)
    return view
