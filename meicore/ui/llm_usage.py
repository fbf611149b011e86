"""The tokens that the LLM has used, kept up to date while it works."""

import streamlit as st

from meicore.llm.replies import Replies
from meicore.ui.session import workspace


@st.fragment(run_every=2)
def show() -> None:
    if usage := Replies(workspace().home).latest_usage():
        st.caption(f"**Latest LLM run.** {usage}")
