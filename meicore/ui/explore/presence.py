"""Where each character is mentioned, and where not."""

from functools import partial
from itertools import groupby

import pandas as pd
import streamlit as st

from meicore import analysis
from meicore.analysis.auditing import interval
from meicore.analysis.lines import lines_of
from meicore.charts.presence import dispersion, per_chapter
from meicore.story import Span
from meicore.ui.explore.lines import show_lines
from meicore.ui.explore.scene import Scene, passage_address
from meicore.ui.tables import Link, show_table

_VIEWS = {"Every mention": "", "Per chapter": "mentions", "Per thousand words": "per_thousand_words"}
_LINES_AROUND = 4


def show(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = scene.choose_characters()
        view = st.segmented_control("Show", _VIEWS, default="Every mention", required=True, **scene.kept("view"))
    counts = analysis.by_chapter(scene.book, names)
    if measure := _VIEWS[view]:
        _show_bars(scene, counts, measure, f"Mentions {view.lower()}")
    else:
        _show_strokes(scene, names)
    _summary(scene, names, counts)


def _show_bars(scene: Scene, counts: pd.DataFrame, measure: str, title: str) -> None:
    st.caption("The strips share one scale. Click a bar to read its mentions.")
    bars = list(zip(counts["character"], counts["chapter_number"].tolist(), strict=True))
    scene.figure(per_chapter(counts, measure, scene.colours), title, lambda at: scene.remember(bar=bars[at]))
    if (bar := scene.recall("bar")) in bars:
        name, number = bar
        lines = analysis.search([scene.book], analysis.Query(name, chapters=(number, number)))
        show_lines(scene, lines, f"of {name} in {scene.book.chapter_titles([number])[0]}")


def _show_strokes(scene: Scene, names: list[str]) -> None:
    st.caption("Each stroke is a mention, by name, description or pronoun. Click one to read around it.")
    mentions = analysis.mentions(scene.book, names)
    strokes = partial(dispersion, mentions, analysis.chapters(scene.book), names, scene.colours)
    title = "Mentions through the book"
    scene.figure(strokes(for_screen=True), title, lambda at: scene.remember(stroke=mentions.loc[at]), in_full=strokes)
    chosen = scene.recall("stroke")
    if chosen is not None and chosen.character in names and scene.book.span.contains(Span(chosen.start, chosen.end)):
        _show_around(scene, chosen)


def _show_around(scene: Scene, mention: pd.Series) -> None:
    """The lines of a mention, and of its character's few before and after it."""
    own = scene.book.mentions_of(scene.book.number(mention.character))
    at = int(own["start"].searchsorted(mention.start))
    lines = lines_of(scene.book, own[max(0, at - _LINES_AROUND) : at + _LINES_AROUND + 1])
    show_lines(scene, lines, f"of {mention.character} around “{mention.mention}” in {mention.chapter}")


def _summary(scene: Scene, names: list[str], counts: pd.DataFrame) -> None:
    frame = analysis.appearances(scene.book, names)
    frame["absent_from"] = [_absences(counts[counts["character"] == name]) for name in names]
    headings = {"character": "Character", "mentions": "Mentions"}
    shown = frame.assign(first=_links(scene, frame, "first"), last=_links(scene, frame, "last"))
    if scene.audit and scene.is_audited and scene.is_whole and not scene.whole.is_checked:
        corrected = {row.character: interval(row, "corrected_count") for row in scene.audit.table.itertuples()}
        shown["corrected"], headings["corrected"] = shown["character"].map(corrected), "Corrected (95% interval)"
    headings |= {"per_thousand_words": "Per thousand words", "first": "First", "last": "Last"}
    show_table(shown, headings | ({"absent_from": "Absent from chapters"} if len(scene.whole.chapters) > 1 else {}))
    with st.container(horizontal=True, gap="large"):
        # A spreadsheet would take `3–5` or `3, 5` for a date or a number.
        scene.save_counts(frame.assign(absent_from="Chapters: " + frame["absent_from"]), "appearances")
        scene.save_counts(counts.drop(columns="chapter_label"), "mentions by chapter", "counts by chapter")


def _links(scene: Scene, frame: pd.DataFrame, end: str) -> pd.Series:
    places = frame[[f"{end}_chapter", f"{end}_start", f"{end}_end"]].itertuples(index=False)
    links = [
        None if pd.isna(start) else Link(chapter, passage_address(scene.record.id, Span(start, stop)))
        for chapter, start, stop in places
    ]
    return pd.Series(links, dtype=object)


def _absences(counts: pd.DataFrame) -> str:
    chapters = zip(counts["chapter_label"], counts["mentions"], strict=True)
    runs = [[title for title, _ in run] for is_there, run in groupby(chapters, lambda c: c[1] > 0) if not is_there]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs) or "none"
