"""MEI Workbench: navigation and middleware. Start it with `mei app` or `streamlit run app.py`."""

import streamlit as st

from meicore.ui.security import middleware
from meicore.ui.widgets import apply_style, reported


def main() -> None:
    st.set_page_config(page_title="MEI Workbench", page_icon="📖", layout="wide")
    pages = [
        st.Page("pages/library.py", title="Library", icon=":material/shelves:", default=True),
        st.Page("pages/annotate.py", title="Annotate", icon=":material/ink_highlighter:"),
        st.Page("pages/explore.py", title="Explore", icon=":material/manage_search:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/compare:"),
        st.Page("pages/evaluate.py", title="Evaluate", icon=":material/grid_on:"),
        st.Page("pages/settings.py", title="Settings", icon=":material/tune:"),
    ]
    page = st.navigation(pages, position="top")
    apply_style("app.css", "excerpt.css", "table.css")
    with reported():
        page.run()


app = st.App(main, middleware=middleware())
