"""Get the trials' outcomes, or show what stands in the way: work in progress, a slow reading, a cost or an error."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from meicore.evaluation.outcome import Outcome
from meicore.evaluation.sweep import total_cost
from meicore.model import Cost
from meicore.ui.evaluation.choices import name_of
from meicore.ui.llm_consent import confirmed
from meicore.ui.progress import show_progress
from meicore.ui.session import workspace
from meicore.ui.widgets import show_error
from meicore.ui.wording import counted, duration, literal
from meicore.workspace import Job
from meicore.workspace.evaluating import Evaluator, Halted, State, Trial, Unread

_BLINK_SECONDS = 0.4


@st.cache_resource(show_spinner=False, validate=lambda held: held.workspace is workspace())
def evaluator() -> Evaluator:
    return Evaluator(workspace())


def outcomes(trials: Sequence[Trial]) -> list[Outcome | None]:
    """None for each that is not ready."""
    states = evaluator().states(trials)
    if jobs := _jobs(states):
        jobs[-1].wait(_BLINK_SECONDS)  # work that is over in a moment needs no progress bar
        states = evaluator().states(trials)
    pairs = list(zip(trials, states, strict=True))
    with st.container(key="waiting"):
        if jobs := _jobs(states):
            _watch(jobs, [trial for trial, state in pairs if state is None or isinstance(state, Job)], len(trials))
        else:
            _offer_reading([(trial, state) for trial, state in pairs if isinstance(state, Unread)])
            _ask_for_cost([(trial, state) for trial, state in pairs if isinstance(state, Cost)])
            _offer_again([(trial, state) for trial, state in pairs if isinstance(state, Halted)])
    return [state if isinstance(state, Outcome) else None for state in states]


def allow(trials: Sequence[Trial]) -> None:
    for trial in trials:
        evaluator().allow(trial)


def _jobs(states: Sequence[State]) -> list[Job[Any]]:
    return [state for state in states if isinstance(state, Job)]


@st.fragment(run_every=0.5)
def _watch(jobs: Sequence[Job[Any]], unfinished: Sequence[Trial], total: int) -> None:
    if not (active := [job for job in jobs if job.is_active]):
        st.rerun()
    place = f"{total - len(unfinished) + len(jobs) - len(active) + 1} of {total}: " if total > 1 else ""
    show_progress(max(active, key=lambda job: job.fraction), lambda: evaluator().stop(unfinished), place)


def _offer_reading(unread: Sequence[tuple[Trial, Unread]]) -> None:
    if not unread:
        return
    stories = len({trial.record.id for trial, _ in unread})
    what = literal(f"“{unread[0][0].record.title}”") if stories == 1 else counted(stories, "story", "stories")
    how = " with the gold’s mentions" if unread[0][0].gold_mentions else ""
    time = duration(sum(state.seconds for _, state in unread))
    st.markdown(f"The model has yet to read {what}{how}. That takes {time}, and a download if it has never read.")
    st.button("Score the model", type="primary", on_click=allow, args=([trial for trial, _ in unread],))


def _ask_for_cost(costly: Sequence[tuple[Trial, Cost]]) -> None:
    if cost := total_cost([cost for _, cost in costly]):
        st.markdown("A heatmap runs the model once for each cast. This is the cost of all those runs together.")
        # A press counts only for the trials that it was shown for.
        if confirmed(cost, f"heatmap-{hash(tuple((trial.key, own) for trial, own in costly))}"):
            for trial, own in costly:
                evaluator().allow(trial, own)
            st.rerun()


def _offer_again(halted: Sequence[tuple[Trial, Halted]]) -> None:
    if not halted:
        return
    for error, trial in {state.error: trial for trial, state in halted}.items():
        if error:
            show_error(f"{name_of(trial)} on “{trial.record.title}”: {error}")
        else:
            st.markdown("Scoring was stopped.")
    st.button("Try again", on_click=allow, args=([trial for trial, _ in halted],))
