"""One model with the whole cast: its averages, its accuracy by kind of mention, and its errors by type and entity."""

import pandas as pd
import streamlit as st

from meicore.charts.confusion import confusion_matrix
from meicore.evaluation.coreference import clusters_of, conll_scores
from meicore.evaluation.errors import MEANINGS, NOBODY, ErrorType, accuracy_by_kind, confusion
from meicore.evaluation.gold import gold_mentions, with_cast
from meicore.evaluation.kinds import Kind, Setting
from meicore.evaluation.outcome import Outcome
from meicore.ui.downloads import table_downloads
from meicore.ui.evaluation import mistakes, parts
from meicore.ui.evaluation.choices import GOLD_MENTIONS_KEY, MATCHES, MENTIONS, Choices, name_of
from meicore.ui.evaluation.waiting import evaluator, outcomes
from meicore.ui.tables import Noted, show_figures
from meicore.ui.wording import counted
from meicore.workspace.evaluating import Trial

Sides = tuple[str | None, str | None]
"""The entity's id in the gold and in the model's tags. None stands for anyone who is not in the matrix."""


def show(choices: Choices) -> None:
    [trial], [outcome] = choices.trials, outcomes(choices.trials)
    if outcome is None:
        return
    errors = outcome.errors(outcome.whole, choices.by_head)
    averages, kinds, types = st.columns([10, 8, 12], gap="medium")
    with averages:
        _averages(trial, outcome)
    with kinds:
        _kinds(outcome, choices.by_head)
    with types:
        _types(errors, choices)
    caveats = parts.caveats_of(trial, outcome)
    parts.notice(caveats, [trial], [outcome])
    matrix, listing = st.columns([8, 5], gap="medium")
    with matrix:
        sides = _confusion(trial, outcome, choices, caveats)
    with listing:
        _errors(errors, sides, trial, outcome)


def _averages(trial: Trial, outcome: Outcome) -> None:
    parts.heading("Scores", "Out of 100, with 95% intervals from resampled passages")
    other = not trial.gold_mentions
    found = {trial.gold_mentions: outcome, other: evaluator().finished(trial._replace(gold_mentions=other))}
    rows = [
        [f"{mentions}, {match.lower()}", *map(parts.with_interval, ready.averages(by_head)[:2])]
        for given, mentions in MENTIONS.items()
        if (ready := found[given])
        for by_head, match in MATCHES.items()
    ]
    show_figures(["", "Macro-F1", "Micro-F1"], rows)
    if not found[other]:
        label = "Score with gold mentions too" if other else "Score end to end too"
        st.button(label, type="tertiary", icon=":material/add:", on_click=_switch_mentions, args=(other,))


def _switch_mentions(gold_mentions: bool) -> None:
    st.session_state[GOLD_MENTIONS_KEY] = gold_mentions


def _kinds(outcome: Outcome, by_head: bool) -> None:
    parts.heading("Accuracy", "The share of gold mentions tagged rightly")
    frame = accuracy_by_kind(outcome.gold, outcome.whole, by_head=by_head)
    shares = {
        (row.kind, row.setting): Noted(f"{row.accuracy:.0%}", f"of {row.mentions:,}") if row.mentions else None
        for row in frame.itertuples()
    }
    rows = [[f"{kind.capitalize()}s", *(shares[kind, setting] for setting in Setting)] for kind in Kind]
    show_figures(["", *(f"In {setting}" for setting in Setting)], rows)
    chains = conll_scores(clusters_of(gold_mentions(outcome.gold)), clusters_of(outcome.whole.mentions))
    metrics = {"MUC": chains.muc.f1, "B³": chains.b_cubed.f1, "CEAF": chains.ceaf.f1, "CoNLL": chains.conll_f1}
    st.caption(
        " · ".join(f"{name}\u00a0{parts.percent(f1)}" for name, f1 in metrics.items()),
        help="Coreference F1 by exact span, over the cast’s chains alone. It is not comparable with full coreference.",
    )


def _types(errors: pd.DataFrame, choices: Choices) -> None:
    parts.heading(counted(len(errors), "error"), choices.setting)
    counts = errors["type"].value_counts()
    with st.container(key="error-types"):
        show_figures([], [[Noted(str(type_), MEANINGS[type_]), f"{counts.get(type_, 0):,}"] for type_ in ErrorType])


def _confusion(trial: Trial, outcome: Outcome, choices: Choices, caveats: list[str]) -> Sides | None:
    """Returns the cell that was clicked, unless it is on the diagonal."""
    shown = outcome.ranked[: outcome.rows]
    is_cut = len(shown) < len(outcome.gold.entities)
    counts = confusion(with_cast(outcome.gold, shown), outcome.whole, by_head=choices.by_head)
    names = [*(entity.name for entity in shown), "(others, or nobody)" if is_cut else NOBODY]
    figure, title = confusion_matrix(counts, names), "Who is taken for whom"
    labels = [f"{number}. {name}" for number, name in enumerate(names, 1)]
    frame = pd.DataFrame(counts.to_numpy(), pd.Index(labels, name="gold"), labels).reset_index()
    full_title = f"{trial.record.title}, {name_of(trial)}: {title.lower()}"
    with parts.figure_heading(title, "Click a cell to list its errors, or the diagonal to list them all"):
        parts.downloads(figure, frame, full_title, choices.note, caveats)
    place = parts.clickable(figure, "confusion", trial, title)
    ids = [*(entity.id for entity in shown), None]
    return (ids[place.row - 1], ids[place.column - 1]) if place and place.row != place.column else None


def _errors(errors: pd.DataFrame, sides: Sides | None, trial: Trial, outcome: Outcome) -> None:
    names: dict[str | None, str] = {entity.id: entity.name for entity in outcome.ranked[: outcome.rows]}
    title = "All errors"
    if sides:
        title = " taken for ".join(names.get(id_, "nobody") for id_ in sides)
        for side, id_ in zip(("gold", "predicted"), sides, strict=True):
            errors = errors[~errors[side].isin(list(names)) if id_ is None else errors[side] == id_]
    parts.heading(title, mistakes.ADVICE)
    type_ = st.selectbox(
        "Type",
        ErrorType,
        None,
        placeholder="Any type",
        label_visibility="collapsed",
        key="evaluate-type",
        persist_state="session",
    )
    errors = errors[errors["type"] == type_] if type_ else errors
    mistakes.show(errors, trial, outcome.gold, f"whole-{abs(hash((sides, type_)))}")
    with st.container(horizontal=True, horizontal_alignment="right", key="downloads-errors"):
        table_downloads(lambda: mistakes.with_names(errors, outcome.gold), f"{trial.record.title} errors", "errors")
