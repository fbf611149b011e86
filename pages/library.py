import streamlit as st

from meicore.ui import contents, library
from meicore.ui.session import workspace

records = workspace().stories()
if opened := contents.opened(records):
    contents.show(opened)
    st.stop()

st.title("MEI Workbench", anchor=False)
st.markdown(
    "Name the characters, places or things in a story, and see **every mention** of them: by name, description or "
    "pronoun. Correct the model in **Annotate**, search and count in **Explore**, and score it in **Evaluate**.",
    width=760,
)
shelves, adding = st.columns([6, 5], gap="large")
with shelves:
    if records:
        library.shelf(records)
    library.sample_shelf(records)
with adding:
    library.add_story()
