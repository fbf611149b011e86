"""A list of errors in context. A click on one opens Annotate there."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from meicore.evaluation.errors import ErrorType
from meicore.story import Annotation, Span
from meicore.text.alignment import Alignment
from meicore.ui.excerpts import excerpt
from meicore.ui.plots import reveal
from meicore.ui.session import ANNOTATE, passage_query, workspace
from meicore.ui.wording import literal
from meicore.workspace.evaluating import Trial

ADVICE = "Click an error to open it in Annotate"
_AT_A_TIME = 20
_HEIGHT = 400
_CONTEXT_CHARACTERS = 90
_BADGES = {
    ErrorType.MISSING_MAJOR: "gray",
    ErrorType.MAJOR_OTHER: "blue",
    ErrorType.MAJOR_MAJOR: "red",
    ErrorType.OTHER_MAJOR: "orange",
    ErrorType.EXTRA_MAJOR: "violet",
}
_alignment = lru_cache(maxsize=1)(Alignment)


def show(errors: pd.DataFrame, trial: Trial, gold: Annotation, key: str) -> None:
    """`errors` is from `find_errors`. Another `key` begins another list."""
    reveal()
    if errors.empty:
        st.success("No errors here.", icon=":material/check_circle:")
        return
    names, more = _names(gold), f"errors-shown-{key}"
    shown = st.session_state.get(more, _AT_A_TIME)
    with st.container(height=_HEIGHT, border=False, gap="xsmall", key=f"errors-{key}"):
        for number, error in enumerate(errors.head(shown).itertuples()):
            span = Span(error.start, error.end)
            with st.container(key=f"error-{key}-{number}", gap=None):
                label = f":{_BADGES[error.type]}-badge[{error.type}] {_verdict(error, names)}"
                st.page_link(ANNOTATE, label=label, query_params=_address(trial, gold, span))
                st.html(excerpt(gold.text, span, _CONTEXT_CHARACTERS))
        if len(errors) > shown:
            label = f"Show more ({len(errors) - shown:,} left)"
            st.button(label, key=f"more-{key}", on_click=st.session_state.update, args=({more: 2 * shown},))


def with_names(errors: pd.DataFrame, gold: Annotation) -> pd.DataFrame:
    """For a spreadsheet, in which entity ids would mean nothing."""
    return errors.assign(**{side: errors[side].map(_names(gold)) for side in ("gold", "predicted")})


def _names(gold: Annotation) -> dict[str, str]:
    return {entity.id: entity.name for entity in gold.entities}


def _verdict(error: Any, names: Mapping[str, str]) -> str:
    truth, guess = (f"**{literal(names[id_])}**" if id_ in names else None for id_ in (error.gold, error.predicted))
    if guess is None:
        return f"Missed {truth}"
    if truth or error.type == ErrorType.OTHER_MAJOR:
        return f"Took {truth or 'someone else'} for {guess}"
    return f"Tagged {guess} where the gold has no mention"


def _address(trial: Trial, gold: Annotation, span: Span) -> dict[str, str]:
    """The desk has the newest text, which may have been corrected since the gold was saved."""
    if trial.gold.revision_id != trial.record.revision_id:
        moves = _alignment(gold.text, workspace().story(trial.record).text)
        span = moves.phrase(span) or Span(moves.position(span.start), moves.position(span.start))
    return passage_query(trial.record, span)
