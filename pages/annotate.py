import streamlit as st

from meicore.ui import cast_panel, desk_header, text
from meicore.ui.session import LIBRARY, current_story, workspace

records = workspace().stories()
if not records:
    st.title("Annotate", anchor=False)
    st.markdown("There is no story to annotate yet.")
    st.page_link(LIBRARY, label="Add a story or open a sample", icon=":material/arrow_forward:")
    st.stop()

record = current_story(records)
desk = workspace().desk(record)
text.receive(desk)
# Asked before the sheet is read, so that a job which ends in between still refreshes the page.
job = workspace().models.tag_job(desk)
is_tagging = job is not None and job.is_active
sheet = desk.sheet()

with st.sidebar:
    cast_panel.show(record, desk, sheet, is_tagging)
# The text keeps its scroll and selection only while the number of elements above it stays the same.
with st.container():
    desk_header.show(record, desk, sheet, is_tagging)
text.show(record, desk, sheet)
