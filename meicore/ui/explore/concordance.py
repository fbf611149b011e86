"""Search a character's mentions, in one story or all."""

from dataclasses import replace
from typing import Any

import streamlit as st

from meicore.analysis import Query, search
from meicore.analysis.book import KINDS
from meicore.analysis.nearness import Reach
from meicore.analysis.searching import DEFAULT_REACH
from meicore.ui.explore.lines import show_lines
from meicore.ui.explore.scene import Scene, explorer

_PLACES = {"Speech and narration": None, "Speech": "speech", "Narration": "narration"}
_ORDERS = {"Story order": "story", "Words on the left": "left", "Words on the right": "right"}
_ORDERS |= {"Least sure first": "confidence"}
_CHECKED = {"All": None, "Checked": True, "Unchecked": False}
_KIND_LABELS = dict(zip(KINDS, ("Names", "Descriptions", "Pronouns"), strict=True))
_REACHES: list[Reach] = [1, 3, 5, DEFAULT_REACH, 20, 50, 100, "paragraph", "chapter"]


def show(scene: Scene) -> None:
    first, second = (st.container(horizontal=True, vertical_alignment="bottom") for _ in range(2))
    everywhere = bool(scene.recall("everywhere"))
    names = _library_names(scene) if everywhere else scene.names
    with first:
        character = st.selectbox("Character", names, width=260, **scene.kept("character"))
        place = st.selectbox("In", _PLACES, width=200, **scene.kept("place"))
        anyone: dict[str, Any] = {"index": None, "placeholder": "Anyone"}
        is_narration = _PLACES[place] == "narration"
        speaker = st.selectbox("Spoken by", names, disabled=is_narration, **anyone, **scene.kept("spoken-by"))
        advice = "A word or a phrase. Put commas between alternatives, and * for any letters: `marri*, wedding`."
        near = st.text_input("Near the word", placeholder="Any", help=advice, **scene.kept("near"))
        company = st.selectbox("Near the character", names, **anyone, **scene.kept("company"))
    with second:
        kinds = st.pills(
            "Only", KINDS, selection_mode="multi", format_func=_KIND_LABELS.__getitem__, **scene.kept("kinds")
        )
        order = st.selectbox("Sort by", _ORDERS, width=190, **scene.kept("order"))
        within = st.selectbox("“Near” means", _REACHES, 3, _reach_label, width=190, **scene.kept("within"))
        sureness = _sureness(scene)
        st.toggle("Search the whole library", **scene.kept("everywhere"))
    filters: dict[str, Any] = {"place": _PLACES[place], "sort": _ORDERS[order], "kinds": kinds, **sureness}
    query = Query(character, speaker=None if is_narration else speaker, near=near, company=company, within=within)
    query = replace(query, **filters)
    lines = explorer().search(query) if everywhere else search([scene.book], query)
    title = f"of {character}" + (f" in the speech of {query.speaker}" if query.speaker else "")
    if everywhere and not scene.is_whole:
        st.caption("The whole library is searched in full: the chapters chosen above do not apply.")
    show_lines(scene, lines, title, (query, everywhere, scene.book.span))
    if not len(lines):
        st.caption("Nothing fits all of these choices. Clear one of them, or widen what “near” means.")


def _sureness(scene: Scene) -> dict[str, Any]:
    is_set = scene.recall("checked") not in (None, "All") or tuple(scene.recall("confidence") or (0, 100)) != (0, 100)
    with st.popover("Certainty: filtered" if is_set else "Certainty", key="explore-certainty"):
        chosen = st.radio("Mentions", _CHECKED, horizontal=True, **scene.kept("checked"))
        advice = "How sure the model is. A mention that you have checked counts as 100%."
        least, most = st.slider("Confidence", 0, 100, (0, 100), 5, "%d%%", help=advice, **scene.kept("confidence"))
    return {"checked": _CHECKED[chosen], "confidence": (least / 100, most / 100)}


def _library_names(scene: Scene) -> list[str]:
    """This story's first."""
    bar = st.empty()

    def progress(stage: str, done: int, total: int) -> None:
        bar.progress(done / total, f"{stage}: story {done + 1:,} of {total:,}. This is done once for each.")

    others = {character.name for cast in explorer().casts(progress).values() for character in cast}
    bar.empty()
    return [*scene.names, *sorted(others.difference(scene.names))]


def _reach_label(reach: Reach) -> str:
    if isinstance(reach, str):
        return f"Same {reach}"
    return "The next word" if reach == 1 else f"Within {reach} words"
