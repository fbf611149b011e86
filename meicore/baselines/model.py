"""A baseline behind the model protocol. It reads, and suggests a cast, as MEIRa does: only the linking differs."""

from collections.abc import Callable, Sequence

import torch

from meicore.baselines.task import STAGE, Choices, Task, set_task
from meicore.meira.doubts import list_doubts
from meicore.meira.fixed import NOBODY
from meicore.meira.linker import WORTH_SHOWING, Links
from meicore.meira.mentions import choose_mentions, choose_speakers
from meicore.meira.model import Meira, Reader
from meicore.model import Doubt, Progress, Reading, no_progress
from meicore.story import Annotation, Entity, Mention, Span, Voice

Linker = Callable[[Task, Progress], Choices]


class Baseline(Meira):
    def __init__(self, name: str, reader: Reader, linker: Linker) -> None:
        super().__init__(name, reader, hybrid=True)
        self._linker = linker

    def link(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
        progress: Progress = no_progress,
    ) -> Annotation:
        task = self.task(reading, cast, decisions, voices, within)
        links, span = self._links(task, progress), within or Span(0, len(reading.story.text))
        placed = {*task.placed.tolist(), *links.columns.unique().tolist()}
        mentions = choose_mentions(task.reading, cast, decisions, links, placed, span)
        speakers = choose_speakers(task.reading, cast, links, span)
        return Annotation(reading.story, tuple(cast), mentions, (), self.name, self.version, speakers)

    def doubts(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        progress: Progress = no_progress,
    ) -> list[Doubt]:
        task = self.task(reading, cast, decisions, voices)
        return list_doubts(task.reading, cast, decisions, self._links(task, progress))

    def task(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
    ) -> Task:
        return set_task(self._reader.study(reading), self._reader.weights.network, cast, decisions, voices, within)

    def _links(self, task: Task, progress: Progress) -> Links:
        size = len(task.reading)
        columns, odds = torch.full((size,), NOBODY), torch.ones(size)
        progress(STAGE, task.rows.start, task.rows.stop)
        columns[task.rows], odds[task.rows] = self._linker(task, progress)
        progress(STAGE, task.rows.stop, task.rows.stop)
        fixed = list(task.fixed)
        columns[fixed], odds[fixed] = torch.tensor([*task.fixed.values()], dtype=torch.long), 1
        # As in the paper, every mention that is linked is a tag, however narrowly it was linked.
        least = (1.001 * WORTH_SHOWING / task.reading.mention_odds).clamp(max=1)
        return Links(columns, odds.maximum(least), 1 - odds)
