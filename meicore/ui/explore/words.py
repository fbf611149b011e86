"""The words that keep one character's company."""

import streamlit as st

from meicore import analysis
from meicore.analysis.searching import DEFAULT_REACH
from meicore.charts.bars import ranked
from meicore.ui.explore.lines import show_lines
from meicore.ui.explore.scene import Scene
from meicore.ui.tables import show_table

_DRAWN_WORDS = 14
_HEADINGS = {
    "word": "Word",
    "near_character": "Uses",
    "per_thousand_near_character": "Per 1,000 words",
    "per_thousand_near_others": "Same, near others",
    "log_likelihood": "Log-likelihood",
}


def show(scene: Scene) -> None:
    with st.container(horizontal=True):
        character = scene.choose_character()
        reaches = [3, 5, DEFAULT_REACH, 20, 50]
        within = st.selectbox("“Near” means", reaches, 2, "Within {} words".format, width=190, **scene.kept("reach"))
    table = analysis.keywords(scene.book, character, within=within)
    if table.empty:
        st.info("No word stands out here. That takes a longer text, and other characters to compare with.")
        return
    st.caption(
        "Words found near this character more often than near the rest of the cast. With so many words compared, a "
        "log-likelihood below about 15 may well be chance. Click a bar to read its passages."
    )
    left, right = st.columns(2, gap="large")
    with left:
        top = table.head(_DRAWN_WORDS)
        words, colours = top["word"].tolist(), dict.fromkeys(top["word"], scene.colours[character])
        figure = ranked(words, top["log_likelihood"].tolist(), "Log-likelihood", colours)
        scene.figure(figure, f"Words near {character}", lambda at: scene.remember(word=words[at]))
    with right:
        show_table(table, _HEADINGS, quoted="word")
        scene.save_counts(table, f"words near {character}")
    word = st.selectbox("Read the passages behind a word", table["word"], width=260, **scene.kept("word"))
    show_lines(
        scene, analysis.keyword_lines(scene.book, character, word, within=within), f"of {character} near “{word}”"
    )
