"""The choice of story and chapters, what its counts are worth, and the tabs."""

import streamlit as st

from meicore.analysis import Book
from meicore.formats import highlighted
from meicore.store import StoryRecord
from meicore.ui.explore import audit, concordance, naming, network, presence, speech, words
from meicore.ui.explore.scene import Scene, colours_of, explorer
from meicore.ui.session import ANNOTATE, choose_story, workspace
from meicore.ui.widgets import apply_style, download, reported
from meicore.work import Seat, Work

_TABS = {
    "Concordance": concordance.show,
    "Presence": presence.show,
    "Naming": naming.show,
    "Speech": speech.show,
    "Words": words.show,
    "Network": network.show,
    "Error bars": audit.show,
}


def show(records: list[StoryRecord]) -> None:
    apply_style("explore/page.css")
    header = st.container(horizontal=True, vertical_alignment="bottom", key="explore-header")
    with header, st.container(width=340):
        record = choose_story(records)
    with st.spinner("Indexing the story…"):
        book = explorer().book(record)
    if not len(book.mentions):
        st.info("Nobody is tagged in this story yet. Say whom to look for, choose **Find mentions**, and come back.")
        st.page_link(
            ANNOTATE,
            label="Tag it in Annotate",
            icon=":material/arrow_forward:",
            query_params={"story": str(record.id)},
        )
        return
    sheet = workspace().desk(record).sheet()
    colours = colours_of(sheet)
    with header:
        scene = Scene(record, _chosen_chapters(book), book, colours, explorer().audit(record))
        st.space("stretch")
        with st.container(width="content", horizontal_alignment="right", gap=None):
            download(":material/download: Save the highlighted story", record, ".html", lambda: _page(record))
            _standing(scene)
    for tab, show_tab in zip(st.tabs(list(_TABS), key="explore-tab", on_change="rerun"), _TABS.values(), strict=True):
        if tab.open:
            with tab, reported():
                show_tab(scene)


def _page(record: StoryRecord) -> str:
    sheet = workspace().desk(record).sheet()
    seats = {entity.id: Seat(number, colour) for entity, number, colour in sheet.members}
    return highlighted.dumps(Work(sheet.annotation(), seats=seats))


def _chosen_chapters(book: Book) -> Book:
    titles = {chapter.number: chapter.title for chapter in book.chapters}
    if len(titles) == 1:
        return book
    first, last = (
        st.selectbox(
            label, titles, at, titles.__getitem__, key=f"explore-{label}-{book.id}", width=200, persist_state="session"
        )
        for label, at in (("From", 0), ("To", len(titles) - 1))
    )
    return book.between(min(first, last), max(first, last))


def _standing(scene: Scene) -> None:
    if scene.whole.is_checked:
        st.badge("Mentions are checked throughout", icon=":material/check:", color="green")
    elif scene.is_audited:
        st.badge("Audited estimates: see Error bars", icon=":material/straighten:", color="blue")
    else:
        advice = "The model makes mistakes. Under **Error bars** you can measure how many."
        st.badge("Counts are the model’s estimate", icon=":material/info:", color="orange", help=advice)
