"""The part of the Settings page that says who is at work."""

import streamlit as st

from meicore.ui.once import once
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt
from meicore.ui.wording import literal


def show() -> None:
    names = [annotator.name for annotator in workspace().annotators()]
    st.header("Annotator", anchor=False)
    st.caption(
        f"You are working as {literal(names[0])}. Changing your name keeps your work. "
        "Another annotator has a cast and corrections of their own, and does not see yours."
    )
    with st.container(horizontal=True):
        st.text_input(
            "Your name",
            names[0],
            max_chars=60,
            **once("rename", names, lambda name: attempt(workspace().rename_annotator, name)),
        )
        st.selectbox(
            "Switch to another annotator",
            names[1:],
            index=None,
            placeholder="Choose, or type a new name",
            accept_new_options=True,
            **once("switch", names, lambda name: attempt(workspace().switch_annotator, name or names[0])),
        )
