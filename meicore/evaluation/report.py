"""Score models on many documents, reading each document once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from meicore.evaluation.coreference import ConllScores
from meicore.evaluation.corpus import GoldDocument
from meicore.evaluation.errors import ErrorType, classify
from meicore.evaluation.gold import cast_for
from meicore.evaluation.honesty import caveats
from meicore.evaluation.readings import read_for_scoring
from meicore.evaluation.scores import Counts, Pair, score
from meicore.model import Model, Progress, Reading, about, no_progress
from meicore.story import Annotation

_STAGE = "Scoring documents"


class System(Protocol):
    """A model, or another tool's output."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str | None: ...


class Result(NamedTuple):
    document: GoldDocument
    model: System
    predicted: Annotation
    by_head: bool
    errors: list[tuple[Pair, ErrorType]]
    caveats: list[str]
    coreference: ConllScores | None = None
    """Where both sides have full coreference."""

    @property
    def counts(self) -> dict[str, Counts]:
        return score(self.document.gold, self.predicted, self.by_head)


def evaluate(
    models: Sequence[Model],
    documents: Sequence[GoldDocument],
    *,
    pinned: bool,
    gold_mentions: bool = False,
    by_head: bool = False,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> Iterator[tuple[Result, Reading]]:
    """For each document, each model's result in turn. The reading comes too, for whoever would link it again."""
    for done, document in enumerate(documents):
        progress(_STAGE, done, len(documents))
        readings: dict[str, Reading] = {}
        own = about(document.gold.story.title, progress)
        for model in models:
            if model.reader not in readings:
                readings[model.reader] = read_for_scoring(
                    model, document.gold, gold_mentions=gold_mentions, cache=cache, progress=own
                )
            reading = readings[model.reader]
            yield run(model, reading, document, pinned=pinned, by_head=by_head, progress=own), reading
    progress(_STAGE, len(documents), len(documents))


def run(
    model: Model,
    reading: Reading,
    document: GoldDocument,
    *,
    pinned: bool,
    by_head: bool = False,
    progress: Progress = no_progress,
) -> Result:
    """The model is given the cast, and none of the gold's decisions or voices."""
    cast = cast_for(document.gold, pinned=pinned)
    predicted = model.link(reading, cast, progress=no_progress if model.cheap_linking else progress)
    errors = classify(document.gold, predicted, by_head=by_head, reading=reading)
    return Result(document, model, predicted, by_head, errors, caveats(model, document.work))
