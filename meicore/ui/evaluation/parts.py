"""What the views share: clickable grids, headline figures, downloads and caveats."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from meicore.charts.grid import marked, standalone
from meicore.evaluation.bootstrap import Averages, Estimate
from meicore.evaluation.honesty import UNTAGGED, review_caveats
from meicore.evaluation.outcome import MOST_ROWS, Outcome
from meicore.ui.downloads import figure_downloads, table_downloads
from meicore.ui.evaluation.waiting import allow
from meicore.ui.plots import draw
from meicore.ui.tables import Noted
from meicore.ui.wording import literal
from meicore.workspace.evaluating import Trial


class Place(NamedTuple):
    row: int
    column: int


def clickable(figure: go.Figure, kind: str, trial: Trial, description: str) -> Place | None:
    """Returns the cell last clicked in a grid of that kind for the trial's gold, of whatever model."""
    key = f"{kind}-{trial.gold.id}-{trial.gold.created_at:%H%M%S%f}"
    kept = f"{key}-cell"

    def remember(row: int, column: int) -> None:
        st.session_state[kept] = Place(row, column)

    place: Place | None = st.session_state.get(kept)
    draw(marked(figure, *place) if place else figure, key, description, remember)
    return place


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


def with_interval(estimate: Estimate) -> Noted:
    return Noted(percent(estimate.value), interval(estimate))


def figure_heading(title: str, detail: str) -> DeltaGenerator:
    """Returns the place beside it for the downloads."""
    with st.container(horizontal=True, wrap=False):
        heading(title, detail)
        return st.container(horizontal=True, width="content", wrap=False, key="downloads-figure")


def downloads(figure: go.Figure, frame: pd.DataFrame, title: str, note: str, caveats: Sequence[str]) -> None:
    figure_downloads(lambda: standalone(figure, title, note, caveats), title, "evaluation")
    table_downloads(lambda: frame, title, "evaluation")


def caveats_of(trial: Trial, *outcomes: Outcome) -> list[str]:
    """For outcomes on the trial's gold. These go into every saved figure too."""
    notes = ["This gold is model-labelled, and may have mistakes of its own."] if trial.gold.annotator is None else []
    notes += dict.fromkeys(caveat for outcome in outcomes for caveat in outcome.caveats)
    notes += review_caveats(outcomes[0].gold)
    if trial.gold.revision_id != trial.record.revision_id:
        notes.append("This gold was saved on an earlier revision, and is scored on that.")
    if len(outcomes[0].ranked) > MOST_ROWS:
        notes.append(f"The grid has the {MOST_ROWS} most mentioned entities; Macro-F1 and Micro-F1 are for them all.")
    if any(outcome.untagged for outcome in outcomes):
        notes.append(UNTAGGED)
    return notes


def notice(caveats: Sequence[str], trials: Sequence[Trial], outcomes: Sequence[Outcome]) -> None:
    if caveats:
        with st.container(key="caveats"):
            st.info(literal(" ".join(caveats)), icon=":material/info:")
    if failed := [trial for trial, outcome in zip(trials, outcomes, strict=True) if outcome.untagged]:
        st.button("Run the model again", on_click=allow, args=(failed,))
