"""Corrections made from this page. Each is an ordinary edit of the story's desk."""

from typing import Literal, NamedTuple

import streamlit as st

from meicore.analysis.voices import containing
from meicore.errors import MeiError
from meicore.store import StoryRecord
from meicore.story import Role, Span
from meicore.ui.explore.scene import explorer
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt
from meicore.ui.wording import literal
from meicore.workspace import Desk
from meicore.workspace.edits import Place

_LATEST = "explore-latest-fix"


class Fix(Place):
    story: int
    action: Literal["assign", "reject", "speaker"]
    entity: str | None = None


class _Done(NamedTuple):
    record: StoryRecord
    message: str
    basis: int
    label: str | None


def receive(key: str, *, relink: bool) -> None:
    """The callback of a component that has sent a fix."""
    if sent := st.session_state[key].get("fix"):
        attempt(_apply, Fix.model_validate(sent), relink)


def follow(desk: Desk, offset: int) -> None:
    """Have the model re-tag the rest, as it does after an edit on the desk."""
    workspace().models.relinker.attend(desk, desk.sheet().page_number(offset))


def tell(record: StoryRecord, message: str) -> None:
    """Put the desk's last step in the undo bar."""
    sheet = workspace().desk(record).sheet()
    st.session_state[_LATEST] = _Done(record, message, sheet.basis, sheet.undo_label)


def undo_bar() -> None:
    """Says what was fixed last, for as long as that is the desk's last step."""
    done: _Done | None = st.session_state.get(_LATEST)
    if done and done.record in workspace().stories() and _is_last(done):
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            st.markdown(f":green[:material/check:] {literal(done.message)}")
            st.button("Undo", icon=":material/undo:", type="tertiary", on_click=attempt, args=(_undo, done))


def _apply(fix: Fix, relink: bool) -> None:
    record = next((record for record in workspace().stories() if record.id == fix.story), None)
    if record is None:
        raise MeiError("This story has been deleted. Choose another in the Library.")
    desk = workspace().desk(record)
    words = desk.story.text[fix.start : fix.end]
    name = next((entity.name for entity in desk.sheet().cast if entity.id == fix.entity), "someone else")
    if fix.action == "speaker":
        desk.set_voice(_quotation_at(record, fix.start), Role.SPEAKER, fix.entity)
    elif fix.action == "reject":
        desk.reject([fix.span])
    else:
        desk.assign([fix.span], fix.entity)
    outcome = {"assign": f"is {name}", "reject": "is no mention", "speaker": f"is spoken by {name}"}[fix.action]
    tell(record, f"Saved: “{words}” {outcome}.")
    if relink:
        follow(desk, fix.start)


def _quotation_at(record: StoryRecord, offset: int) -> Span:
    quotations = explorer().book(record).quotations
    if (at := containing(quotations, offset)) < 0:
        raise MeiError("These words are no longer in anyone’s speech. Open the passage to set its speaker.")
    return Span(int(quotations["start"][at]), int(quotations["end"][at]))


def _is_last(done: _Done) -> bool:
    sheet = workspace().desk(done.record).sheet()
    return (sheet.basis, sheet.undo_label) == (done.basis, done.label)


def _undo(done: _Done) -> None:
    if _is_last(done):
        workspace().desk(done.record).undo()
    st.session_state[_LATEST] = None
