import streamlit as st

from meicore.ui import comparison
from meicore.ui.session import LIBRARY, workspace

if records := workspace().stories():
    comparison.show(records)
else:
    st.title("Compare", anchor=False)
    st.markdown("See how far two annotators or two gold versions agree, and settle their disagreements.")
    st.page_link(LIBRARY, label="Add a story, or import annotators’ files", icon=":material/arrow_forward:")
