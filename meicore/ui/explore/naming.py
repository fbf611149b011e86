"""What a character is called, by whom, and how that changes."""

import pandas as pd
import streamlit as st

from meicore import analysis
from meicore.charts.presence import dispersion
from meicore.ui.explore.lines import show_lines
from meicore.ui.explore.scene import Scene
from meicore.ui.tables import show_table

_DRAWN_WORDINGS, _LISTED_SPEAKERS = 8, 4


def show(scene: Scene) -> None:
    book, titles = scene.book, {chapter.number: chapter.title for chapter in scene.book.chapters[1:]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        character, turn = scene.choose_character(), None
        if titles:
            label, hint = "Compare before and after", "Choose a turning point"
            turn = st.selectbox(
                label, titles, None, titles.__getitem__, placeholder=hint, width=260, **scene.kept("turn")
            )
        pronouns = st.toggle("Include pronouns", **scene.kept("pronouns"))
    table = analysis.wordings(book, character, pronouns=pronouns, turn=turn)
    if table.empty:
        st.info("This character has no name or description in these chapters.")
        return
    namings, rows = analysis.namings(book, character, pronouns=pronouns), _drawn(table)
    colours = dict.fromkeys(rows, scene.colours[character])
    figure = dispersion(namings, analysis.chapters(book), rows, colours, by="wording")
    if turn is not None:
        at = int(book.prose.words_before(book.between(turn, turn).span.start))
        figure.add_vline(at, line={"width": 1.5, "dash": "dash", "color": "gray"})
    st.caption("Each stroke is one use of these words for this character. Click one to read them all.")
    scene.figure(figure, f"What {character} is called", lambda at: scene.remember(wording=namings["wording"][at]))
    speakers = analysis.wordings_by_speaker(book, character, pronouns=pronouns)
    headings = {"wording": "Called", "mentions": "Times"}
    headings |= {} if turn is None else {"before": "Before", "after": "From then on"}
    headings |= {"first_chapter": "First", "last_chapter": "Last"} if titles else {}
    show_table(
        table.assign(by=table["wording"].map(_by_whom(speakers))), headings | {"by": "By whom"}, quoted="wording"
    )
    with st.container(horizontal=True, gap="large"):
        scene.save_counts(table, f"names of {character}")
        scene.of_speech.save_counts(speakers, f"names of {character} by speaker", "counts by speaker")
        by_chapter = analysis.wordings_by_chapter(book, character, pronouns=pronouns)
        scene.save_counts(by_chapter, f"names of {character} by chapter", "counts by chapter")
    hint = "Choose a name or a description"
    chosen = st.selectbox(
        "Read the passages", table["wording"], None, placeholder=hint, width=360, **scene.kept("wording")
    )
    if chosen:
        lines = analysis.search([book], analysis.Query(character, wording=chosen))
        show_lines(scene, lines, f"of {character} as “{chosen}”")


def _drawn(table: pd.DataFrame) -> list[str]:
    """The commonest, and with them any other of the commonest names, since a change of name is what is looked for."""
    names = table[table["kind"] == "name"].index[:_DRAWN_WORDINGS]
    rows: list[str] = table["wording"][table.index[:_DRAWN_WORDINGS].union(names)].tolist()
    return rows


def _by_whom(speakers: pd.DataFrame) -> dict[str, str]:
    lists: dict[str, list[str]] = {}
    for row in speakers.itertuples():
        lists.setdefault(row.wording, []).append(f"{row.speaker} {row.mentions:,}")
    return {wording: _listed(users) for wording, users in lists.items()}


def _listed(users: list[str]) -> str:
    more = len(users) - _LISTED_SPEAKERS
    return " · ".join(users[:_LISTED_SPEAKERS]) + (f" · {more} more" if more > 0 else "")
