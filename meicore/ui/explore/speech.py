"""Who speaks, how much, and to whom."""

import pandas as pd
import streamlit as st

from meicore import analysis
from meicore.analysis.book import SOMEONE_ELSE
from meicore.charts.bars import ranked
from meicore.charts.ties import speech_grid
from meicore.palette import OUTSIDER
from meicore.story import Span
from meicore.ui.explore.scene import Scene, passage_address
from meicore.ui.plots import reveal
from meicore.ui.tables import Link, show_table
from meicore.ui.wording import counted, literal


def show(scene: Scene) -> None:
    if not len(scene.book.quotations):
        st.info("Speech is found by its quotation marks, and there are none in these chapters.")
        return
    scene = scene.of_speech
    chosen, speakers = scene.choose_characters(), analysis.speakers(scene.book)
    shown, exchanges = speakers[speakers["speaker"].isin([*chosen, SOMEONE_ELSE])], analysis.exchanges(scene.book)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Who speaks", anchor=False)
        st.caption("Words inside quotation marks. “Someone else” is outside the cast, or not known.")
        colours = scene.colours | {SOMEONE_ELSE: OUTSIDER}
        scene.figure(ranked(shown["speaker"].tolist(), shown["words"].tolist(), "Words spoken", colours), "Who speaks")
        scene.save_counts(speakers, "speakers")
    with right:
        st.subheader("To whom", anchor=False)
        st.caption("Whoever is called “you” or by name, or else the other speaker. Click a dot to read the speeches.")
        pairs = exchanges[["speaker", "addressee"]]
        scene.figure(speech_grid(exchanges, chosen), "Who speaks to whom", lambda at: scene.remember(**pairs.loc[at]))
        scene.save_counts(exchanges, "speakers and addressees")
    _read(scene)


def show_quotations(scene: Scene, frame: pd.DataFrame, title: str) -> None:
    st.markdown(f"**{counted(len(frame), 'quotation')}**, {counted(frame['words'].sum(), 'word')}, {literal(title)}")
    links = [Link(q.chapter, passage_address(scene.record.id, Span(q.start, q.end))) for q in frame.itertuples()]
    headings = {"link": "Passage", "speaker": "Speaker", "addressee": "To", "quotation": "Words"}
    if links:
        show_table(frame.assign(link=pd.Series(links, frame.index, object)), headings, quoted="quotation")
        scene.save_rows(lambda: frame, f"quotations {title}", "quotations")


def _read(scene: Scene) -> None:
    st.subheader("Read the speeches", anchor=False)
    names = [*scene.names, SOMEONE_ELSE]
    with st.container(horizontal=True):
        speaker = st.selectbox("Speaker", names, width=260, **scene.kept("speaker"))
        addressee = st.selectbox("Speaking to", names, None, placeholder="Anyone", width=260, **scene.kept("addressee"))
        reveal()
    frame = analysis.quotations(scene.book)
    frame = frame[(frame["speaker"] == speaker) & (frame["addressee"] == addressee if addressee else True)]
    show_quotations(scene, frame, f"from {speaker}" + (f" to {addressee}" if addressee else ""))
