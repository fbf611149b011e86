import streamlit as st

from meicore.ui import evaluation, library
from meicore.ui.session import workspace

records = workspace().stories()
if with_gold := [record for record in records if record.golds]:
    evaluation.show(with_gold)
else:
    st.title("Evaluate", anchor=False)
    st.markdown(
        "A model is scored against **gold**: mentions that have been reviewed and saved. There is none yet. "
        "Choose **Save as gold** on the Annotate page, or begin with a sample."
    )
    with st.container(width=680):
        library.sample_shelf(records)
