import streamlit as st

from meicore.ui.explore import page
from meicore.ui.session import LIBRARY, workspace

if records := workspace().stories():
    page.show(records)
else:
    st.title("Explore", anchor=False)
    st.markdown("Search a character, pronouns included, and get tables and figures to publish. There is no story yet.")
    st.page_link(LIBRARY, label="Add a story or open a sample", icon=":material/arrow_forward:")
