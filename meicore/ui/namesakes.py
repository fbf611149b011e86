"""Add a typed name to the cast, and ask who is meant if it fits several people."""

import streamlit as st

from meicore.story import Entity
from meicore.ui.excerpts import excerpt
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt
from meicore.ui.wording import counted, literal
from meicore.workspace import Desk

_ASKING = "namesakes"
_MOST_OFFERED, _CONTEXT = 12, 160


def add_name(desk: Desk, name: str) -> None:
    if people := workspace().models.namesakes(desk, name):
        st.session_state[_ASKING] = desk.record.id, name, people
    else:
        desk.add_entities([Entity(name)])


def ask(desk: Desk) -> None:
    if (asking := st.session_state.get(_ASKING)) and asking[0] == desk.record.id:
        _dialog(desk)


def _close() -> None:
    st.session_state[_ASKING] = None


@st.dialog("Who do you mean?", width="medium", on_dismiss=_close)
def _dialog(desk: Desk) -> None:
    _, name, people = st.session_state[_ASKING]
    st.markdown(
        f"“{literal(name)}” fits {len(people)} people in this story. Here are the most named, in a passage each."
    )
    for index, (entity, mentions) in enumerate(people[:_MOST_OFFERED]):
        with st.container(border=True, gap="xsmall"):
            for pin in entity.pins[:1]:
                st.html(excerpt(desk.story.text, pin, _CONTEXT))
            _choice(desk, f"{literal(entity.name)} · named {counted(mentions, 'time')}", entity, f"namesake-{index}")
    _choice(desk, f"Add “{literal(name)}” as typed", Entity(name), "namesake-typed")


def _choice(desk: Desk, label: str, entity: Entity, key: str) -> None:
    if st.button(label, key=key, icon=":material/add:"):
        attempt(desk.add_entities, [entity])
        _close()
        st.rerun()
