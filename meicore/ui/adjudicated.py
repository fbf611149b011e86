"""How much of an adjudication is settled, and saving it as gold once all is."""

import streamlit as st

from meicore.store import StoryRecord
from meicore.ui import gold
from meicore.ui.session import EVALUATE, go_to
from meicore.ui.widgets import reported
from meicore.ui.wording import literal
from meicore.workspace.adjudication import Adjudication

_SAVED = "adjudicated-gold"


def show(record: StoryRecord, adjudication: Adjudication) -> None:
    chosen, total = adjudication.choices(), len(adjudication.comparison.disagreements)
    saved_from, saved_as = st.session_state.get(_SAVED, (None, ""))
    st.header("Adjudicated gold", anchor=False)
    if len(chosen) < total:
        st.progress(len(chosen) / total, f"{len(chosen):,} of {total:,} settled")
        st.caption("Each choice is stored as you make it. Once all are settled, you can save the outcome as gold.")
    elif saved_from == (adjudication, chosen):
        st.success(f"Saved as “{literal(saved_as)}”.", icon=":material/check_circle:")
        if st.button("See the heatmap", icon=":material/grid_on:"):
            go_to(EVALUATE, record)
    elif name := _save(record, adjudication):
        st.session_state[_SAVED] = (adjudication, chosen), name
        st.rerun()


def _save(record: StoryRecord, adjudication: Adjudication) -> str | None:
    """The name, once it has been saved."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = gold.ask_name("All is settled. Name the gold", "Adjudicated", record)
        is_asked = st.button("Save gold", type="primary", icon=":material/workspace_premium:")
    with reported():
        if is_asked:
            adjudication.save(name)
            return name
    return None
