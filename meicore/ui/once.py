"""Widgets that show stored state, and whose every change must be acted on once only."""

from collections.abc import Callable
from typing import Any, TypedDict
from uuid import uuid4

import streamlit as st


class Binding(TypedDict):
    key: str
    on_change: Callable[[], None]


def once(name: str, showing: object, action: Callable[[Any], None]) -> Binding:
    """Arguments for a widget that is replaced after each change, and whenever what it is `showing` changes.

    A browser goes on sending the value of a widget that has been replaced, for as long as runs follow each other
    closely. Streamlit, having forgotten that value, takes it for a new change. So only the present widget is heeded.
    """
    state, slot = st.session_state, f"once-{name}"
    if slot not in state or state[slot][0] != showing:
        state[slot] = showing, f"{name}-{uuid4().hex}"
    key = state[slot][1]

    def on_change() -> None:
        if slot in state and state[slot][1] == key:
            value = state[key]
            del state[slot]
            action(value)

    return {"key": key, "on_change": on_change}
