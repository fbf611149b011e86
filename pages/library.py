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
    "pronoun. Correct what the model gets wrong, save the result as gold, and score models against it.",
    width=720,
)
shelves, adding = st.columns([6, 5], gap="large")
with shelves:
    if records:
        library.shelf(records)
    library.sample_shelf(records)
with adding:
    library.add_story()
