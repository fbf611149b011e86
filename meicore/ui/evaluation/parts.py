"""What the views share: clickable grids, headline figures, tables, downloads and caveats."""

import html
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from meicore.charts.grid import marked, titled
from meicore.evaluation.bootstrap import Averages, Estimate
from meicore.evaluation.honesty import reviewed_share
from meicore.evaluation.outcome import Outcome
from meicore.ui.downloads import figure_downloads, table_downloads
from meicore.ui.evaluation.choices import Choices
from meicore.ui.evaluation.waiting import allow
from meicore.ui.widgets import counted, literal
from meicore.workspace.evaluating import Trial

CHART_TOOLS = {"displayModeBar": False}
MODEL_LABELLED = "This gold is model-labelled, and may have mistakes of its own."


class Place(NamedTuple):
    row: int
    column: int


def clickable(figure: go.Figure, key: str, description: str) -> Place | None:
    """Draw a grid, and return the cell last clicked in a grid of that key. It stays outlined."""
    kept = f"{key}-cell"

    def remember() -> None:
        st.session_state[kept] = clicked(key) or st.session_state.get(kept)

    place: Place | None = st.session_state.get(kept)
    shown = marked(figure, *place) if place else figure
    st.plotly_chart(shown, key=key, on_select=remember, selection_mode="points", config=CHART_TOOLS, alt=description)
    return place


def clicked(key: str) -> Place | None:
    points = st.session_state[key]["selection"]["points"]
    return Place(*points[0]["customdata"]) if points else None


def heading(title: str, detail: str) -> None:
    st.html(f'<div class="mei-heading"><h2>{html.escape(title)}</h2><span>{html.escape(detail)}</span></div>')


def headline(averages: Averages, *others: tuple[str, str, str]) -> None:
    """Each figure has a name, a value and a note."""
    named = {"Macro-F1": averages.macro_f1, "Micro-F1": averages.micro_f1}
    figures = [*((name, percent(e.value), f"95%: {interval(e)}") for name, e in named.items()), *others]
    boxes = ("<div><span>{}</span><b>{}</b><span>{}</span></div>".format(*map(html.escape, f)) for f in figures)
    st.html(f'<div class="mei-headline">{"".join(boxes)}</div>')


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low)}–{percent(estimate.high)}"


def with_interval(estimate: Estimate) -> tuple[str, str]:
    return percent(estimate.value), interval(estimate)


def table(header: Sequence[str], rows: Iterable[Sequence[str | tuple[str, str]]]) -> None:
    """A cell is text, or text with a note in small type."""
    head = "".join(f"<th>{html.escape(title)}</th>" for title in header)
    body = "".join(f"<tr>{''.join(map(_table_cell, row))}</tr>" for row in rows)
    st.html(f'<table class="mei-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def _table_cell(cell: str | tuple[str, str]) -> str:
    text, note = (cell, "") if isinstance(cell, str) else cell
    return f"<td>{html.escape(text)}{note and f' <small>{html.escape(note)}</small>'}</td>"


def downloads(figure: go.Figure, frame: pd.DataFrame, title: str, choices: Choices, key: str) -> None:
    """A saved figure says how it was scored, and against what."""
    golds = {trial.gold.id: trial.gold for trial in choices.trials}.values()
    names = " and ".join(gold.name for gold in golds) if len(golds) == 1 else "Each story’s newest gold"
    labelled = sum(gold.annotator is None for gold in golds)
    origin = "" if not labelled else ", model-labelled" if labelled == len(golds) else ", partly model-labelled"
    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads-{key}"):
        figure_downloads(titled(figure, title, f"{choices.setting} · {names}{origin}"), title, key)
        table_downloads(frame, title, key)


def caveats(trials: Sequence[Trial], outcomes: Sequence[Outcome]) -> None:
    """For trials on one gold."""
    notes = [MODEL_LABELLED] if trials[0].gold.annotator is None else []
    notes += dict.fromkeys(caveat for outcome in outcomes for caveat in outcome.caveats)
    if (share := reviewed_share(outcomes[0].gold)) < 0.995:
        notes.append(f"Only reviewed passages count, and they are {max(share, 0.01):.0%} of the story.")
    if trials[0].gold.revision_id != trials[0].record.revision_id:
        notes.append("This gold was saved on an earlier text, and is scored on that.")
    notice(notes)
    failed_passages(trials, outcomes)


def notice(notes: Sequence[str]) -> None:
    if notes:
        with st.container(key="caveats"):
            st.info(literal(" ".join(notes)), icon=":material/info:")


def failed_passages(trials: Sequence[Trial], outcomes: Sequence[Outcome]) -> None:
    if failed := [trial for trial, outcome in zip(trials, outcomes, strict=True) if outcome.untagged]:
        passages = counted(sum(len(outcome.untagged) for outcome in outcomes), "passage")
        st.warning(f"The model failed on {passages}. The mentions there count as missed.", icon=":material/warning:")
        st.button("Run it again", on_click=allow, args=(failed,))
