import streamlit as st

from meicore.ui import llm_settings, machine
from meicore.ui.once import once
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt, literal

st.title("Settings", anchor=False)
names = [annotator.name for annotator in workspace().annotators()]

with st.container(width=680):
    st.header("Annotator", anchor=False)
    st.caption(f"You are working as {literal(names[0])}. Each annotator sees only their own cast and corrections.")
    with st.container(horizontal=True):
        st.text_input(
            "Your name",
            names[0],
            max_chars=60,
            **once("rename", names, lambda name: attempt(workspace().rename_annotator, name)),
        )
        st.selectbox(
            "Work as someone else",
            names[1:],
            index=None,
            placeholder="Choose or type a name",
            accept_new_options=True,
            **once("switch", names, lambda name: attempt(workspace().switch_annotator, name or names[0])),
        )

    machine.show()
    llm_settings.show()

    st.header("Data folder", anchor=False)
    st.caption("Stories, corrections and gold are kept here. To use another folder, set `MEI_HOME` and start again.")
    st.code(str(workspace().home), language=None, wrap_lines=True)

    st.header("Backups", anchor=False)
    st.caption("In a terminal, at any time. Restoring replaces every story, and keeps a copy of what it replaces.")
    st.markdown("`mei backup FILE` copies everything to one file, and `mei restore FILE` puts it back.")
