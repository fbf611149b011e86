"""Who appears or talks with whom."""

import pandas as pd
import streamlit as st

from meicore import analysis
from meicore.analysis.nearness import Unit
from meicore.analysis.ties import Tie
from meicore.charts.ties import ring
from meicore.ui.explore.lines import show_lines
from meicore.ui.explore.scene import Scene
from meicore.ui.explore.speech import show_quotations
from meicore.ui.tables import show_table
from meicore.ui.widgets import download

_TIES: dict[str, Tie] = {"Appear together": "appears", "Talk together": "talks"}
_UNITS: dict[str, Unit] = {"Paragraph": "paragraph", "Chapter": "chapter"}


def show(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = scene.choose_characters()
        label = st.segmented_control("Who", _TIES, default="Appear together", required=True, **scene.kept("tie"))
        unit = _UNITS[st.segmented_control("In a", _UNITS, default="Paragraph", required=True, **scene.kept("unit"))]
    tie = _TIES[label]
    scene = scene.of_speech if tie == "talks" else scene
    characters, ties = analysis.appearances(scene.book, names), analysis.network(scene.book, names, tie=tie, unit=unit)
    meaning = "both are mentioned" if tie == "appears" else "one speaks to the other"
    if ties.empty:
        st.info(f"Among these characters there is no {unit} in which {meaning}. Choose more of them, or more chapters.")
        return
    st.caption(f"A line’s width is the number of {unit}s in which {meaning}. A dot’s size follows its mentions.")
    title = f"{unit.capitalize()}s in which {meaning}"
    left, right = st.columns([3, 2], gap="large")
    with left:
        scene.figure(ring(characters, ties, scene.colours), title)
    with right:
        with st.container(key="explore-gephi"):
            label = ":material/hub: Download for Gephi"
            download(label, scene.record, "-network.gexf", lambda: _gexf(scene, characters, ties, title))
        show_table(ties, {"source": "Character", "target": "With", "weight": f"{unit.capitalize()}s"})
        scene.save_counts(ties, "network")
    _read(scene, ties, tie, unit)


def _gexf(scene: Scene, characters: pd.DataFrame, ties: pd.DataFrame, title: str) -> str:
    from meicore.formats import gexf  # NetworkX is slow to import

    return gexf.dumps(characters, ties, scene.colours, f"{title}. Counts are {scene.basis}.")


def _read(scene: Scene, ties: pd.DataFrame, tie: Tie, unit: Unit) -> None:
    pairs = list(zip(ties["source"], ties["target"], strict=True))
    pair = st.selectbox(
        "Read the passages", pairs, None, " and ".join, placeholder="Choose a pair", width=360, **scene.kept("pair")
    )
    if pair and tie == "appears":
        lines = analysis.search([scene.book], analysis.Query(pair[0], company=pair[1], within=unit))
        show_lines(scene, lines, f"of {pair[0]} in a {unit} with {pair[1]}")
    elif pair:
        frame = analysis.quotations(scene.book)
        is_theirs = frame["speaker"].isin(pair) & frame["addressee"].isin(pair)
        show_quotations(scene, frame[is_theirs], f"between {pair[0]} and {pair[1]}")
