"""The one widget for choosing a model."""

import streamlit as st

from meicore.story import Story
from meicore.tagger import MODELS
from meicore.ui.widgets import model_label


def pick_model(
    key: str, words: int, label: str = "Model", *, story: Story | None = None, initial: str | None = None
) -> str:
    """Returns a name for `Models.model`. Given the `story`, it says which size has read it already."""
    return st.selectbox(label, list(MODELS), format_func=model_label, key=key)
