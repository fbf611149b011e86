"""The audit of a desk's latest run. All that it needs is in the database already, so it stores nothing of its own.

It measures the suggestions as the run stored them, which re-linking never touches. The run's id seeds the sample: a
later run has been told the answers in this one's passages, and so must be measured on others.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

import pandas as pd

from meicore.analysis import audit, draw_passages, methods_paragraph
from meicore.analysis.auditing import FURTHER_SAMPLE, SAMPLE_SIZE
from meicore.store import Run, Store
from meicore.store.searching import had_decisions
from meicore.story import Annotation, Mention, Span, Status
from meicore.text import ranges
from meicore.workspace.desk import Desk
from meicore.workspace.sheet import Sheet


class Audit:
    """As of one sheet."""

    def __init__(self, store: Store, desk: Desk, sheet: Sheet, run: Run) -> None:
        self._store, self.desk, self.sheet, self.run = store, desk, sheet, run
        sought = {entity.id for entity in run.entities}
        self.cast = tuple(entity for entity in sheet.cast if entity.id in sought)
        self.latecomers = tuple(entity for entity in sheet.cast if entity.id not in sought)
        self.passages = draw_passages(sheet.story, run.id)
        self.done = len(list(takewhile(self._is_reviewed, self.passages)))
        """How many passages have been reviewed, from the first on, without a gap."""

    @property
    def sample(self) -> list[Span]:
        """The passages of the finished rounds. Stopping wherever the figures looked good would bias them."""
        if self.done == len(self.passages):
            return self.passages
        return self.passages[: self.done - (self.done - SAMPLE_SIZE) % FURTHER_SAMPLE] * (self.done >= SAMPLE_SIZE)

    @property
    def goal(self) -> int:
        """How many passages will have been reviewed at the end of the present round."""
        return min(len(self.sample) + FURTHER_SAMPLE if self.sample else SAMPLE_SIZE, len(self.passages))

    def shown(self, span: Span) -> list[Mention]:
        """The desk's mentions of the cast that start there."""
        pages = self.sheet.pages[self.sheet.page_number(span.start) : self.sheet.page_number(span.end - 1) + 1]
        return [m for page in pages for m in page.mentions if m.entity and span.start <= m.start < span.end]

    def accept(self, passage: Span, seen: Iterable[Mention]) -> None:
        """Declare the passage right and complete, with the mentions that the auditor saw in it."""
        suggestions = {m.span: m.entity for m in seen if m.entity and m.status == Status.SUGGESTED}
        self.desk.review_passage(passage, suggestions, [entity.id for entity in self.sheet.cast])

    @cached_property
    def table(self) -> pd.DataFrame:
        checked = tuple(mention for passage in self.sample for mention in self.shown(passage))
        return audit(self._tagged, Annotation(self.sheet.story, self.cast, checked), self.sample)

    def methods(self) -> str:
        guided = had_decisions(self._store.database, self.desk.record.id, self.run.basis)
        return methods_paragraph(self._tagged, self.sample, self.table, guided=guided)

    @cached_property
    def _tagged(self) -> Annotation:
        story, run = self.sheet.story, self.run
        mentions = tuple(self._store.suggestions(run.id, story.text))
        return Annotation(story, self.cast, mentions, model=run.model, model_version=run.model_version)

    def _is_reviewed(self, passage: Span) -> bool:
        reviewed = self.sheet.page_at(passage.start).layers.reviewed
        return all(ranges.covers(reviewed[entity.id], passage) for entity in self.cast)
