"""Concordance lines, a page at a time, each of which opens into its passage and can be fixed."""

import re
from functools import partial
from math import ceil
from typing import Any
from uuid import uuid4

import streamlit as st

from meicore.analysis.book import NARRATOR
from meicore.analysis.lines import Line, Lines
from meicore.palette import OUTSIDER
from meicore.story import Span
from meicore.text.context import window
from meicore.ui.explore import fixing
from meicore.ui.explore.scene import Scene, passage_address
from meicore.ui.plots import reveal
from meicore.ui.widgets import asset
from meicore.ui.wording import counted, literal
from meicore.workspace.page import is_doubtful

_LINES_A_PAGE = 50
_PASSAGE_REACH = 450

_component = st.components.v2.component(
    "mei_lines", css=asset("explore/lines.css"), js=asset("explore/fixes.js") + asset("explore/lines.js")
)


def show_lines(scene: Scene, lines: Lines, title: str, asked: object = None) -> None:
    """`title` ends the sentence that counts them. When it or `asked` changes, they begin again at the first page."""
    key, stories = f"explore-lines-{hash((title, repr(asked)))}", len(lines.sources)
    with st.container(horizontal=True, vertical_alignment="center"):
        where = f" in {stories:,} stories" if stories > 1 else ""
        st.markdown(f"**{counted(len(lines), 'mention')}** {literal(title)}{where}", width="content")
        fixing.undo_bar()
        st.space("stretch")
        if len(lines):
            scene.save_rows(lines.to_pandas, f"mentions {title}", "lines")
        reveal()
    if not len(lines):
        return
    sheet, pages = st.container(), ceil(len(lines) / _LINES_A_PAGE)
    page = st.pagination(pages, key=f"{key}-page") if pages > 1 else 1
    shown = lines[(page - 1) * _LINES_A_PAGE : page * _LINES_A_PAGE]
    data = {
        "drawn": uuid4().hex,
        "lines": [_describe(scene, line) for line in shown],
        "casts": {line.source.id: [c._asdict() for c in line.source.characters] for line in shown},
    }
    with sheet:
        _component(key=key, data=data, on_fix_change=partial(fixing.receive, key, relink=True))


def _describe(scene: Scene, line: Line) -> dict[str, Any]:
    source, span = line.source, line.span
    around, is_here = window(source.text, span, _PASSAGE_REACH), source.id == scene.record.id
    return {
        **span._asdict(),
        "story": source.id,
        "place": line.chapter if is_here else f"{source.title}, {line.chapter}",
        "left": _pieces(line, Span(around.start, span.start)),
        "mention": _spaced(source.text[span.start : span.end]),
        "right": _pieces(line, Span(span.end, around.end)),
        "character": line.character,
        "colour": scene.colours.get(line.character, OUTSIDER),
        "speaker": None if line.speaker == NARRATOR else line.speaker,
        "look": "checked" if line.checked else "doubtful" if is_doubtful(line.confidence) else "suggested",
        "confidence": line.confidence,
        "address": passage_address(source.id, span),
    }


def _pieces(line: Line, side: Span) -> list[str]:
    """The context before the cue, the cue, and the rest."""
    start, end = line.cue if line.cue and side.contains(line.cue) else (side.end, side.end)
    return [_spaced(line.source.text[a:b]) for a, b in ((side.start, start), (start, end), (end, side.end))]


def _spaced(text: str) -> str:
    """White space is one space, or where it holds an empty line one line break."""
    return re.sub(r"\s+", lambda gap: "\n" if len(gap[0].splitlines()) > 1 and gap[0].count("\n") != 1 else " ", text)
