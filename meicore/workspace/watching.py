"""What re-linking has still to do for one desk."""

from bisect import bisect_right
from math import inf
from typing import Literal

from meicore.model import Doubt
from meicore.story import Span
from meicore.workspace.desk import Desk
from meicore.workspace.guesses import Guesses
from meicore.workspace.sheet import Sheet

PAUSE_SECONDS = 1.0
"""How long the keys must rest before a pass over a story of several pages begins."""
_PAUSE_BEFORE = {"page": 0.0, "chapter": 0.3, "story": 1.0, "queue": 1.0}

Stage = Literal["page", "chapter", "story", "queue", "done", "unavailable"]


class Watch:
    """One desk, what its tab is looking at, and what has been worked out for it."""

    def __init__(self, desk: Desk, sheet: Sheet) -> None:
        self.desk, self.sheet = desk, sheet
        self.in_view: dict[Stage, Span] = {}
        """The page and then the chapter, each only if it is a different stretch from the next."""
        self.wants_queue = False
        self.edited_at = 0.0
        self.linkings: dict[tuple[Span, int], Guesses] = {}
        """By stretch and basis."""
        self.doubts: list[Doubt] | None = None
        self.doubts_basis: int | None = None
        self.is_unavailable = False
        self.problem: str | None = None
        self.retry_at = 0.0
        """Work that has failed is tried again only if somebody is still looking."""

    def look_at(self, number: int) -> None:
        spans, starts = [page.span for page in self.sheet.pages], [chapter.start for chapter in self.desk.chapters]
        here = bisect_right(starts, spans[number].start)
        chapter = [span for span in spans if bisect_right(starts, span.start) == here]
        in_view: dict[Stage, Span] = {"page": spans[number]} if len(spans) > 1 else {}
        if 1 < len(chapter) < len(spans):
            in_view["chapter"] = Span(chapter[0].start, chapter[-1].end)
        self.in_view = in_view

    def stage(self) -> Stage:
        sheet = self.sheet
        if self.is_unavailable or not (sheet.run and sheet.cast):
            return "unavailable"
        for stage, span in self.in_view.items():
            if (span, sheet.basis) not in self.linkings:
                return stage
        if self.wants_queue and self.doubts is None:
            return "queue"
        if not sheet.is_linked:
            return "story" if self.in_view else "page"
        return "queue" if self.wants_queue and self.doubts_basis != sheet.basis else "done"

    def due_at(self) -> float | None:
        stage = self.stage()
        if stage not in _PAUSE_BEFORE or self.retry_at == inf:
            return None
        return max(self.retry_at, self.edited_at + PAUSE_SECONDS * _PAUSE_BEFORE[stage] if self.in_view else 0)
