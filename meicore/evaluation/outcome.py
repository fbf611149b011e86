"""A model's finished runs over one gold, and all that can be told from them without the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import pandas as pd

from meicore.evaluation.bootstrap import Averages, averages
from meicore.evaluation.errors import ErrorType, find_errors
from meicore.evaluation.gold import by_frequency, cast_for, standing_mentions
from meicore.evaluation.sweep import Cast, casts, link_each, score_runs
from meicore.model import Model, Progress, Reading
from meicore.story import Annotation, Entity, Mention, Span

MOST_ROWS = 20
"""A heatmap of n entities takes 2n - 1 runs, and has about n²/2 cells."""


@dataclass(frozen=True)
class Findings:
    """Only what the model did, as numbers, which is what is stored."""

    tags: list[list[tuple[int, int, int]]]
    """For each cast, its tags in reviewed passages: start, end, and the entity's place in the cast."""
    detected: dict[bool, list[Span]]
    """The gold mentions that the model proposed, by head word (True) or by exact span."""
    untagged: list[Span]
    """Passages on which some run failed."""


def casts_to_link(gold: Annotation, *, pinned: bool) -> list[Cast]:
    """The heatmap's, and last the whole cast, each once."""
    return list(dict.fromkeys([*casts(gold, pinned=pinned, top=MOST_ROWS), cast_for(gold, pinned=pinned)]))


def find(model: Model, reading: Reading, gold: Annotation, progress: Progress, *, pinned: bool) -> Findings:
    runs = link_each(model, reading, casts_to_link(gold, pinned=pinned), progress)
    return Findings(
        [_numbered(gold, run) for run in runs],
        {by_head: _detected(gold, reading, by_head=by_head) for by_head in (False, True)},
        sorted({span for run in runs for span in run.untagged}),
    )


class Outcome:
    def __init__(self, gold: Annotation, findings: Findings, caveats: Sequence[str]) -> None:
        self.gold, self.caveats, self.untagged = gold, caveats, findings.untagged
        self.ranked = [entity for entity, _ in by_frequency(gold)]
        self._findings = findings
        self.cells = cache(self._cells)
        self.averages = cache(self._averages)

    @property
    def whole(self) -> Annotation:
        """The run with the gold's whole cast."""
        return self._runs[-1]

    def run(self, rank: int, targets: int) -> Annotation:
        """The run behind a cell of the heatmap."""
        return self._runs[rank - 1 if targets == 1 else self.rows + targets - 2]

    @property
    def rows(self) -> int:
        return min(len(self.ranked), MOST_ROWS)

    def errors(self, run: Annotation, by_head: bool) -> pd.DataFrame:
        """As `find_errors` gives them with the reading at hand."""
        errors = find_errors(self.gold, run, by_head=by_head)
        was_detected = pd.MultiIndex.from_frame(errors[["start", "end"]]).isin(self._findings.detected[by_head])
        errors.loc[was_detected & (errors["type"] == ErrorType.MISSING_MAJOR), "type"] = str(ErrorType.MAJOR_OTHER)
        return errors

    def cell_errors(self, rank: int, targets: int, by_head: bool) -> pd.DataFrame:
        """A row for each of the cell's false tags and missed mentions."""
        errors, entity = self.errors(self.run(rank, targets), by_head), self.ranked[rank - 1].id
        return errors[(errors["gold"] == entity) | (errors["predicted"] == entity)]

    def _cells(self, by_head: bool) -> pd.DataFrame:
        return score_runs(self.gold, self._runs[: 2 * self.rows - 1], by_head=by_head)

    def _averages(self, by_head: bool) -> Averages:
        return averages([(self.gold, self.whole)], by_head=by_head)

    @cached_property
    def _runs(self) -> list[Annotation]:
        linked = zip(casts_to_link(self.gold, pinned=False), self._findings.tags, strict=True)
        return [Annotation(self.gold.story, cast, self._mentions(cast, tags)) for cast, tags in linked]

    def _mentions(self, cast: Sequence[Entity], tags: Sequence[tuple[int, int, int]]) -> tuple[Mention, ...]:
        return tuple(Mention(start, end, self.gold.text[start:end], cast[place].id) for start, end, place in tags)


def _numbered(gold: Annotation, run: Annotation) -> list[tuple[int, int, int]]:
    places = {entity.id: place for place, entity in enumerate(run.entities)}
    return [(m.start, m.end, places[m.entity]) for m in standing_mentions(gold, run) if m.entity is not None]


def _detected(gold: Annotation, reading: Reading, *, by_head: bool) -> list[Span]:
    """Were nothing tagged, each detected mention would be an error of this type."""
    errors = find_errors(gold, replace(gold, mentions=()), by_head=by_head, reading=reading)
    return [Span(row.start, row.end) for row in errors[errors["type"] == ErrorType.MAJOR_OTHER].itertuples()]
