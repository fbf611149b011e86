"""The heatmap of one model, or of two with their difference, and the errors behind a cell."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from meicore.charts.heatmap import heatmap, side_by_side
from meicore.evaluation.outcome import Outcome
from meicore.evaluation.sweep import METRICS, swing
from meicore.ui.evaluation import mistakes, parts
from meicore.ui.evaluation.choices import Choices, name_of
from meicore.ui.evaluation.parts import Place
from meicore.ui.evaluation.waiting import outcomes
from meicore.ui.wording import counted, literal
from meicore.workspace.evaluating import Trial

_GUIDE = """
**Click a cell** to read its errors in context.

Each **row** is an entity, with its number of gold mentions. Each **column** is a fresh run of the model: first for that
entity alone, then for the most mentioned two, three and so on. In a row of one colour, it does not matter who else
you ask for. The **full linker** weighs everyone in the story; the paper’s **plain linker** knows only the cast.

**F1** is 100 when the model finds every gold mention and nothing else. **Macro-F1** is its mean with the whole cast,
and **Micro-F1** weights that by mentions. **Swing** is the mean gap between a row’s best and worst cells.
"""


def one_model(choices: Choices) -> None:
    [trial], [outcome] = choices.trials, outcomes(choices.trials)
    if outcome is None:
        return
    frame = outcome.cells(choices.by_head)
    figure, title = heatmap(frame, choices.metric), f"{name_of(trial)}: {METRICS[choices.metric]} as the cast grows"
    chart, side = st.columns([8, 5], gap="medium")
    with chart:
        caveats = parts.caveats_of(trial, outcome)
        with parts.figure_heading(title, choices.setting):
            parts.downloads(figure, frame, f"{trial.record.title}, {title}", choices.note, caveats)
        place = parts.clickable(figure, "heatmap", trial, title)
        parts.notice(caveats, [trial], [outcome])
    with side:
        _headline(outcome, choices)
        if place:
            _cell(place, trial, outcome, choices)
        else:
            st.markdown(_GUIDE)
            st.caption("The model never sees your corrections, and only reviewed passages count.")


def two_models(choices: Choices) -> None:
    trials = choices.trials
    ready = [outcome for outcome in outcomes(trials) if outcome]
    if len(ready) < len(trials):
        return
    names, frames = [name_of(trial) for trial in trials], [outcome.cells(choices.by_head) for outcome in ready]
    figure, title = side_by_side(frames, names, choices.metric), f"{' against '.join(names)}: {METRICS[choices.metric]}"
    caveats = parts.caveats_of(trials[0], *ready)
    advice = "Columns count the entities asked for · Click a cell for both models’ errors"
    with parts.figure_heading(title, f"{choices.setting} · {advice}"):
        parts.downloads(figure, _joined(frames, trials), f"{trials[0].record.title}, {title}", choices.note, caveats)
    place = parts.clickable(figure, "heatmap", trials[0], title)
    parts.notice(caveats, trials, ready)
    for column, trial, outcome, side in zip(st.columns(2, gap="large"), trials, ready, ("left", "right"), strict=True):
        with column:
            st.markdown(f"**{literal(name_of(trial))}**")
            _headline(outcome, choices)
            if place:
                _cell(place, trial, outcome, choices, side)


def _headline(outcome: Outcome, choices: Choices) -> None:
    moved = parts.percent(swing(outcome.cells(choices.by_head), choices.metric))
    parts.headline(outcome.averages(choices.by_head), ("Swing", moved, f"{METRICS[choices.metric]} across a row"))


def _describe(place: Place, outcome: Outcome) -> str:
    company = "alone" if place.column == 1 else f"among the top {place.column}"
    return f"{outcome.ranked[place.row - 1].name}, {company}"


def _cell(place: Place, trial: Trial, outcome: Outcome, choices: Choices, side: str = "only") -> None:
    cell = outcome.cells(choices.by_head).set_index(["rank", "targets"]).loc[tuple(place)]
    counts = f"{cell.tp} of {counted(cell.support, 'mention')} found · {counted(cell.fp, 'false tag')}"
    parts.heading(_describe(place, outcome), f"{counts} · {mistakes.ADVICE}" if cell.fp + cell.fn else counts)
    errors = outcome.cell_errors(*place, choices.by_head)
    mistakes.show(errors, trial, outcome.gold, f"{side}-{place.row}-{place.column}")


def _joined(frames: Sequence[pd.DataFrame], trials: Sequence[Trial]) -> pd.DataFrame:
    first, second = frames
    both = first.merge(second, on=["entity", "name", "rank", "targets", "support"], suffixes=("_1", "_2"))
    gaps = {f"{metric}_difference": both[f"{metric}_1"] - both[f"{metric}_2"] for metric in METRICS}
    return both.assign(**gaps, model_1=trials[0].model, model_2=trials[1].model)
