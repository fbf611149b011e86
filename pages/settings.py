import streamlit as st

from meicore.ui import annotators, llm_settings, machine

st.title("Settings", anchor=False)
left, right = st.columns(2, gap="large")
with left:
    annotators.show()
    machine.device()
    machine.jobs()
    machine.cache()
with right:
    llm_settings.show()
    machine.data_folder()
