"""Choose a model and run it. If it has a cost, the user sees that and agrees first."""

import streamlit as st

from meicore.store import StoryRecord
from meicore.tagger import LLM_PREFIX
from meicore.ui import llm_consent, llm_usage
from meicore.ui.model_picker import pick_model
from meicore.ui.session import workspace
from meicore.ui.widgets import reported
from meicore.ui.wording import literal
from meicore.workspace import Desk, Sheet


def show(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> str:
    """Returns the name of the chosen model."""
    models = workspace().models
    # The button comes first, or a laptop's window would end above it.
    for_button = st.container()
    name = pick_model(f"model-{desk.record.id}", record.words, story=desk.story, initial=models.last_chosen(desk))
    with for_button:
        with reported():
            _button(desk, sheet, name, is_tagging)
        _unmatched(desk, sheet)
    if name.startswith(LLM_PREFIX):
        llm_usage.show()
    return name


def _button(desk: Desk, sheet: Sheet, name: str, is_tagging: bool) -> None:
    models = workspace().models
    run, job = None if sheet.is_partial else sheet.run, models.tag_job(desk)
    if cost := job.result.asks if job and job.result and job.result.model == name else None:
        is_pressed = llm_consent.confirmed(cost, f"tag-{desk.record.id}")
    else:
        is_pressed = st.button(
            "Find mentions again" if run else "Find mentions",
            key="find-mentions",
            type="secondary" if run and name in (run.model, models.catalogue.local_name(run.model)) else "primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=is_tagging,
        )
    if is_pressed:
        models.tag(desk, name, agreed=cost)
        st.rerun()
    if sheet.run:
        st.caption("Your corrections stay, and guide the model.")


def _unmatched(desk: Desk, sheet: Sheet) -> None:
    names = ", ".join(f"“{entity.name}”" for entity in sheet.unmatched)
    if names and not workspace().models.tagging.untagged(desk, sheet):
        advice = "Try the name as the story gives it, or mark one mention in the text."
        st.warning(literal(f"Nothing in this story matches {names}. {advice}"), icon=":material/search_off:")
