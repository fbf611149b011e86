"""One model over every story that has gold."""

from collections.abc import Sequence
from functools import lru_cache

import pandas as pd
import streamlit as st

from meicore.charts.heatmap import over_stories
from meicore.evaluation.bootstrap import Averages, averages
from meicore.evaluation.outcome import Outcome
from meicore.evaluation.sweep import METRICS, column_means
from meicore.ui.evaluation import parts
from meicore.ui.evaluation.choices import Choices, View, name_of, open_view
from meicore.ui.evaluation.waiting import outcomes
from meicore.ui.plots import draw
from meicore.ui.session import make_current
from meicore.ui.wording import counted
from meicore.workspace.evaluating import Trial

_TITLES_NAMED = 3
_GUIDE = """
**Click a story’s row** for its own heatmap.

A cell is the mean of that column of the story’s heatmap. So **alone** takes in every entity, and **top 3** only the
three most mentioned. The first row pools the entities of all the stories that have the column.

**Macro-F1** is the mean F1 of all entities, each with its story’s whole cast. **Micro-F1** weights them by mentions
within a story, then averages the stories. The intervals come from resampled {}.
"""


def show(choices: Choices) -> None:
    pairs = zip(choices.trials, outcomes(choices.trials), strict=True)
    if not (scored := [(trial, outcome) for trial, outcome in pairs if outcome]):
        return
    trials, ready = [trial for trial, _ in scored], tuple(outcome for _, outcome in scored)
    frames = [outcome.cells(choices.by_head) for outcome in ready]
    rows = [("All stories", column_means(frames))]
    rows += [(trial.record.title, column_means([frame])) for trial, frame in zip(trials, frames, strict=True)]
    figure, title = over_stories(rows, choices.metric), f"{name_of(trials[0])}: mean {METRICS[choices.metric]} by story"
    chart, side = st.columns([8, 5], gap="medium")
    with chart:
        caveats = _caveats(trials, ready)
        with parts.figure_heading(title, choices.setting):
            parts.downloads(figure, _all_cells(trials, frames), title, choices.note, caveats)
        draw(figure, "stories", title, lambda row, _: _open_story(trials, row))
        parts.notice(caveats, trials, ready)
    with side:
        overall = _averages(ready, choices.by_head)
        entities = counted(sum(len(outcome.ranked) for outcome in ready), "entity", "entities")
        parts.headline(overall, ("Stories", f"{len(ready)} of {len(choices.trials)}", entities))
        st.markdown(_GUIDE.format(overall.resampled))


@lru_cache(maxsize=4)
def _averages(ready: tuple[Outcome, ...], by_head: bool) -> Averages:
    return averages([(outcome.gold, outcome.whole) for outcome in ready], by_head=by_head)


def _open_story(trials: Sequence[Trial], row: int) -> None:
    if row > 1:
        make_current(trials[row - 2].record)
        open_view(View.HEATMAP)


def _all_cells(trials: Sequence[Trial], frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    sources = [(trial.record.title, trial.gold.name, trial.model) for trial in trials]
    return pd.concat(frames, keys=sources, names=["story", "gold", "model", "cell"]).droplevel("cell").reset_index()


def _caveats(trials: Sequence[Trial], ready: Sequence[Outcome]) -> list[str]:
    """Each once, with the stories for which it holds."""
    titles: dict[str, list[str]] = {}
    for trial, outcome in zip(trials, ready, strict=True):
        for note in parts.caveats_of(trial, outcome):
            titles.setdefault(note, []).append(f"“{trial.record.title}”")
    return [f"{_listed(named)}: {note}" for note, named in titles.items()]


def _listed(titles: Sequence[str]) -> str:
    rest = len(titles) - _TITLES_NAMED
    return ", ".join(titles[:_TITLES_NAMED]) + (f" and {rest} more" if rest > 0 else "")
