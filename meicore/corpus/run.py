"""One run over a corpus. All files are read and written here, whoever does the tagging."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Protocol

from meicore.atomic import replace_file
from meicore.corpus import receipts
from meicore.corpus.casts import Casts
from meicore.corpus.folder import Corpus, as_text
from meicore.corpus.summary import Row, State
from meicore.corpus.worker import Order, Outcome, Setup
from meicore.errors import MeiError
from meicore.formats.files import read_bytes
from meicore.model import Progress

Crew = Callable[[Setup, Iterable[Order], Progress], Iterable[Outcome]]
"""Takes orders as it has room for them, and gives back their outcomes in any order."""


class Diary(Protocol):
    def begun(self, story: str) -> None: ...

    def settled(self, row: Row, done: int, total: int) -> None: ...


class Run:
    def __init__(self, corpus: Corpus, casts: Casts, setup: Setup, progress: Progress, diary: Diary) -> None:
        self._corpus, self._casts, self._setup = corpus, casts, setup.pinned()
        self._progress, self._diary = progress, diary
        self._settled: dict[str, Row] = {}
        self._made_from: dict[str, str] = {}

    @property
    def rows(self) -> list[Row]:
        """One for every story, even if the run was cut short."""
        return [self._settled.get(story) or Row(story, State.WAITING) for story in self._corpus.stories]

    def tag(self, crew: Crew) -> None:
        self._show_progress()
        orders = self._orders()
        # With nothing to do, no cluster is started.
        if first := next(orders, None):
            for outcome in crew(self._setup, chain([first], orders), self._progress):
                self._settle(self._keep(outcome))

    def _orders(self) -> Iterator[Order]:
        for story, source in self._corpus.stories.items():
            try:
                order = Order(story, read_bytes(source.path), self._casts.of(story), self._casts.narrator)
            except MeiError as error:
                self._settle(Row(story, State.FAILED, error=str(error)))
                continue
            made_from = receipts.fingerprint(self._setup, order)
            if facts := receipts.finished(self._corpus.out, source.result, made_from):
                self._settle(Row(story, State.SKIPPED, as_text(source.result), facts))
            else:
                self._made_from[story] = made_from
                self._diary.begun(story)
                yield order

    def _keep(self, outcome: Outcome) -> Row:
        story, out = outcome.story, self._corpus.out
        result, made_from = self._corpus.stories[story].result, self._made_from.pop(story)
        if outcome.result is None or outcome.facts is None:
            return Row(story, State.FAILED, error=outcome.error)
        try:
            replace_file(out / result, outcome.result)
            if outcome.error:
                return Row(story, State.FAILED, as_text(result), outcome.facts, outcome.error)
            receipts.record(out, result, made_from, outcome.result, outcome.facts)
        except MeiError as error:
            return Row(story, State.FAILED, error=str(error))
        return Row(story, State.TAGGED, as_text(result), outcome.facts)

    def _settle(self, row: Row) -> None:
        self._settled[row.story] = row
        self._diary.settled(row, len(self._settled), len(self._corpus.stories))
        self._show_progress()

    def _show_progress(self) -> None:
        self._progress("Tagging the stories", len(self._settled), len(self._corpus.stories))
