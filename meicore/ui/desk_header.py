"""The story's title, what can be done with it as a whole, and anything that needs saying before the text."""

import streamlit as st

from meicore.store import StoryRecord
from meicore.story import Span
from meicore.text import ranges
from meicore.ui import correction, exports, gold
from meicore.ui.progress import watch
from meicore.ui.session import ANNOTATE, passage_query, workspace
from meicore.ui.widgets import show_error, titled
from meicore.ui.wording import counted, literal, model_label
from meicore.workspace import Desk, Sheet

_LISTED_PASSAGES, _OPENING_WORDS = 20, 6


def show(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="desk-header"):
        titled(record.title, _summary(record, sheet))
        correction.button(record, desk.story)
        exports.desk_downloads(record, desk)
        gold.versions(record, desk)
        gold.save_button(record, desk, sheet)
    _notices(record, desk, sheet, is_tagging)


def _summary(record: StoryRecord, sheet: Sheet) -> str:
    at_work, *others = workspace().annotators()
    parts = [f"Working as {at_work.name}"] if others else []
    parts.append(counted(record.words, "word"))
    if sheet.run:
        parts.append(f"{'opening ' * sheet.is_partial}tagged by {model_label(sheet.run.model)}")
    if sheet.story.excluded:
        parts.append("matter that is not story left out")
    return " · ".join(parts)


def _notices(record: StoryRecord, desk: Desk, sheet: Sheet, is_tagging: bool) -> None:
    models = workspace().models
    job = models.tag_job(desk)
    if job and job.error:
        show_error(job.error)
    if job and is_tagging:
        watch(job, record, lambda: desk.sheet().run_id != sheet.run_id)
    elif sheet.is_partial:
        st.info("Only the opening is tagged. **Find mentions** carries on from where the reading stopped.")
    if passages := [span for span in models.tagging.untagged(desk, sheet) if not ranges.covers(sheet.reviewed, span)]:
        _untagged(record, sheet, passages)


def _untagged(record: StoryRecord, sheet: Sheet, passages: list[Span]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(
            f"The model failed on {counted(len(passages), 'passage')}, where mentions may be missing. "
            "Run it again, or mark them by hand."
        )
        with st.popover("Go to"):
            for span in passages[:_LISTED_PASSAGES]:
                opening = " ".join(sheet.story.text[span.start : span.end].split()[:_OPENING_WORDS])
                label = literal(f"Page {sheet.page_number(span.start) + 1}: {opening}…")
                st.page_link(ANNOTATE, label=label, query_params=passage_query(record, span))
            if len(passages) > _LISTED_PASSAGES:
                st.caption("More are listed once these are reviewed.")
