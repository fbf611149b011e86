"""Ask before an LLM is set to work: where the story goes, and how many tokens it takes."""

import streamlit as st

from meicore.model import Cost
from meicore.ui.wording import literal


def confirmed(cost: Cost, key: str) -> bool:
    """Show the cost with a button. True on the one run in which it was pressed, so a yes never covers a second job."""
    tokens = f"about {_rounded(cost.input_tokens):,} tokens in and {_rounded(cost.output_tokens):,} out"
    if cost.host is None:
        st.info(f"The LLM runs on this computer, and will take {tokens}.", icon=":material/computer:")
        return st.button("Run the LLM", key=f"consent-{key}", type="primary")
    host = literal(cost.host)
    st.warning(
        f"The story will leave this computer for **{host}**, which may charge for {tokens}. Nothing has been sent yet.",
        icon=":material/cloud_upload:",
    )
    # With the host in the key, a press meant for one host does not count for another.
    return st.button(f"Send to {host}", key=f"consent-{key}-{cost.host}", type="primary")


def _rounded(tokens: int) -> int:
    return round(tokens, 2 - len(str(tokens)))
