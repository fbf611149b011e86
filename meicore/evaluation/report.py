"""Score models on many documents, reading each document once, and sum up the results."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from meicore.evaluation.corpus import GoldDocument
from meicore.evaluation.gold import by_frequency, cast_for
from meicore.evaluation.scores import Counts, macro_f1, micro_f1, score
from meicore.model import Model, Progress, Reading, no_progress


class Result(NamedTuple):
    document: GoldDocument
    model: Model
    counts: dict[str, Counts]


def evaluate(
    models: Sequence[Model], documents: Sequence[GoldDocument], *, pinned: bool, progress: Progress = no_progress
) -> Iterator[tuple[Result, Reading]]:
    """Each model's result on each document. The reading comes too, for whoever would link it again."""
    for done, document in enumerate(documents):
        progress("Scoring documents", done, len(documents))
        cast = cast_for(document.gold, pinned=pinned)
        readings: dict[str, Reading] = {}
        for model in models:
            if model.reader not in readings:
                readings[model.reader] = model.read(document.gold.story, progress)
            reading = readings[model.reader]
            yield Result(document, model, score(document.gold, model.link(reading, cast))), reading
    progress("Scoring documents", len(documents), len(documents))


def summarise(results: Sequence[Result]) -> dict[str, Any]:
    """One model's results as plain data, overall, by dataset and by entity. Scores run from 0 to 100."""
    datasets = dict.fromkeys(result.document.dataset for result in results)
    return {
        "model": results[0].model.name,
        "model_version": results[0].model.version,
        **_averages(results),
        "datasets": {name: _averages([r for r in results if r.document.dataset == name]) for name in datasets},
        "entities": [row for result in results for row in _entity_rows(result)],
    }


def _averages(results: Sequence[Result]) -> dict[str, float]:
    counts = [result.counts.values() for result in results]
    return {"macro_f1": _percent(macro_f1(counts)), "micro_f1": _percent(micro_f1(counts)), "documents": len(results)}


def _entity_rows(result: Result) -> Iterator[dict[str, Any]]:
    for entity, _ in by_frequency(result.document.gold):
        counts = result.counts[entity.id]
        yield {
            "dataset": result.document.dataset,
            "document": result.document.gold.story.title,
            "entity": entity.id,
            "name": entity.name,
            **{metric: _percent(getattr(counts, metric)) for metric in ("precision", "recall", "f1")},
            **{count: getattr(counts, count) for count in ("support", "tp", "fp", "fn")},
        }


def _percent(fraction: float) -> float:
    return round(100 * fraction, 2)
