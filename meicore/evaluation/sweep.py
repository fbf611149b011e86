"""How each entity's score moves with the number of entities asked for, as in the paper's Figures 4 to 6."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from meicore.errors import MeiError
from meicore.evaluation.gold import by_frequency, cast_for
from meicore.evaluation.scores import score
from meicore.model import Cost, Model, Progress, Reading, no_progress
from meicore.story import Annotation, Entity

Cast = tuple[Entity, ...]
Metric = Literal["f1", "precision", "recall"]
METRICS: dict[Metric, str] = {"f1": "F1", "precision": "Precision", "recall": "Recall"}

_STAGE = "Linking each cast"
_SCORES = ["precision", "recall", "f1", "support", "tp", "fp", "fn"]


def sweep(
    model: Model,
    reading: Reading,
    gold: Annotation,
    pinned: bool = False,
    progress: Progress = no_progress,
    *,
    by_head: bool = False,
) -> pd.DataFrame:
    """A row for each cell of the heatmap. Every cast is linked afresh over the one reading.

    `rank` orders entities by gold mentions, from 1. Where `targets` is 1 the entity was the whole cast; where it is k,
    the cast was the top k. Scores are fractions of 1. Entities with no gold mention have no rows.
    """
    return score_runs(gold, link_each(model, reading, casts(gold, pinned=pinned), progress), by_head=by_head)


def casts(gold: Annotation, *, pinned: bool = False, top: int | None = None) -> list[Cast]:
    """Each of the `top` entities alone, then the top 2, 3 and so on. A cast keeps the gold's order, not the ranking."""
    ranked = [entity.id for entity, _ in by_frequency(gold)][:top]
    if not ranked:
        raise MeiError("This gold has no mentions to score. Review a passage that mentions the cast.")
    everyone = cast_for(gold, pinned=pinned)
    choices = [{id_} for id_ in ranked] + [set(ranked[:size]) for size in range(2, len(ranked) + 1)]
    return [tuple(entity for entity in everyone if entity.id in chosen) for chosen in choices]


def link_each(model: Model, reading: Reading, casts: Sequence[Cast], progress: Progress) -> list[Annotation]:
    """The model is given each cast, and nothing else of the gold."""
    runs: list[Annotation] = []

    def report(stage: str, done: int, total: int) -> None:
        progress(_STAGE, len(runs), len(casts))

    for cast in casts:
        report(_STAGE, 0, 0)
        runs.append(model.link(reading, cast, progress=report))
    report(_STAGE, 0, 0)
    return runs


def total_cost(costs: Sequence[Cost | None]) -> Cost | None:
    """None if every linking is cheap."""
    if not (dear := [cost for cost in costs if cost]):
        return None
    host = " and ".join(dict.fromkeys(cost.host for cost in dear if cost.host)) or None
    return Cost(sum(cost.input_tokens for cost in dear), sum(cost.output_tokens for cost in dear), host)


def score_runs(gold: Annotation, runs: Sequence[Annotation], *, by_head: bool = False) -> pd.DataFrame:
    ranks = {entity.id: rank for rank, (entity, _) in enumerate(by_frequency(gold), 1)}
    rows = []
    for run in runs:
        counts = score(gold, run, by_head)
        rows += [
            (e.id, e.name, ranks[e.id], len(run.entities), *(getattr(counts[e.id], name) for name in _SCORES))
            for e in run.entities
        ]
    frame = pd.DataFrame(rows, columns=["entity", "name", "rank", "targets", *_SCORES])
    return frame.sort_values(["rank", "targets"], ignore_index=True)


def swing(frame: pd.DataFrame, metric: Metric = "f1") -> float:
    """The gap between an entity's best cell and its worst, averaged over entities."""
    rows = frame.groupby("rank")[metric]
    return float((rows.max() - rows.min()).mean())


def column_means(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """For each number of `targets`, the mean scores of its cells in all these sweeps, and how many cells it has."""
    means = {metric: (metric, "mean") for metric in METRICS}
    columns = pd.concat(frames).groupby("targets", as_index=False)
    return columns.agg(**means, entities=("entity", "size"), support=("support", "sum"))
