"""The text component: one page of the story with its mentions, and the edits that come back from it."""

from typing import Any

import streamlit as st

from meicore.story import Mention, Status
from meicore.ui.widgets import asset, attempt
from meicore.workspace import Desk, Sheet, layout
from meicore.workspace.outbox import Batch, Receipt, deliver
from meicore.workspace.sheet import MAX_MENTION_CHARACTERS

DOUBTFUL_BELOW = 0.7

# A component is one module, so its files are joined. Styles are not isolated: in a shadow root, selections go wrong.
_component = st.components.v2.component(
    "mei_text",
    html=asset("desk.html"),
    css=asset("desk.css"),
    js="\n".join(asset(name) for name in ("outbox.js", "passage.js", "panels.js", "desk.js")),
    isolate_styles=False,
)


def receive(desk: Desk) -> Receipt | None:
    """Store what the browser has sent. This runs with the page, not as a callback, which a rerun could cut short."""
    key = _key(desk)
    sent = st.session_state.get(key) or {}
    receipt: Receipt | None = st.session_state.get(f"{key}-receipt")
    if sent.get("outbox") and (receipt is None or receipt.token != sent["outbox"]["token"]):
        receipt = st.session_state[f"{key}-receipt"] = deliver(desk, Batch.model_validate(sent["outbox"]))
    return receipt


def show(desk: Desk, sheet: Sheet, receipt: Receipt | None) -> None:
    key = _key(desk)
    data = {
        "desk": key,
        "run": sheet.run_id,
        "cast": [
            {"id": entity.id, "name": entity.name, "narrator": entity.narrator, "number": number}
            | {"count": sheet.counts[entity.id]}
            for entity, number in sheet.members
        ],
        "page": _page(sheet, _page_number(desk, len(sheet.pages))),
        "reviewed": [page.is_reviewed for page in sheet.pages],
        "undo": sheet.undo_label,
        "redo": sheet.redo_label,
        "longestMention": MAX_MENTION_CHARACTERS,
        "receipt": receipt and receipt.model_dump(),
    }
    _component(key=key, data=data, on_outbox_change=_ignore, on_page_change=_ignore)


def _key(desk: Desk) -> str:
    """Also names the browser's copy of unsaved edits, which must not be taken for those of another data folder."""
    return f"text-{desk.record.id}-{desk.record.created_at:%Y%m%d%H%M%S%f}"


def _ignore() -> None:
    """A component's state exists only if it has a callback."""


def _page_number(desk: Desk, pages: int) -> int:
    """Each tab keeps its own place, and begins at the bookmark."""
    key = _key(desk)
    if f"{key}-page" not in st.session_state:
        st.session_state[f"{key}-page"] = desk.bookmarked_page()
    asked = (st.session_state.get(key) or {}).get("page")
    if asked and asked["number"] in range(pages) and asked["number"] != st.session_state[f"{key}-page"]:
        attempt(desk.bookmark_page, asked["number"])
        st.session_state[f"{key}-page"] = asked["number"]
    return int(st.session_state[f"{key}-page"])


def _page(sheet: Sheet, number: int) -> dict[str, Any]:
    page = sheet.pages[number]
    text = sheet.story.text[page.span.start : page.span.end]
    return {
        "number": number,
        "start": page.span.start,
        "text": text,
        "breaks": list(layout.breaks(text)),
        "mentions": [_mention(mention) for mention in page.mentions if mention.status != Status.REJECTED],
    }


def _mention(mention: Mention) -> dict[str, Any]:
    if mention.status != Status.SUGGESTED:
        look = "checked"
    else:
        look = "doubtful" if mention.confidence is not None and mention.confidence < DOUBTFUL_BELOW else "suggested"
    place = {"start": mention.start, "end": mention.end}
    return place | {"entity": mention.entity, "confidence": mention.confidence, "look": look}
