"""How each entity's score moves with the number of entities asked for, as in the paper's Figures 4 to 6."""

import pandas as pd

from meicore.errors import MeiError
from meicore.evaluation.gold import by_frequency, cast_for
from meicore.evaluation.scores import score
from meicore.model import Model, Progress, Reading, no_progress
from meicore.story import Annotation, Entity

_STAGE = "Linking each cast"
_COLUMNS = ["entity", "name", "rank", "targets", "precision", "recall", "f1", "support"]


def sweep(
    model: Model, reading: Reading, gold: Annotation, pinned: bool = False, progress: Progress = no_progress
) -> pd.DataFrame:
    """A row for each cell of the heatmap. Every cast is linked afresh over the one reading.

    `rank` orders entities by gold mentions, from 1. Where `targets` is 1 the entity was the whole cast; where it is k,
    the cast was the top k. Scores are fractions of 1. Entities with no gold mention have no rows.
    """
    ranked = _ranked_cast(gold, pinned=pinned)
    casts = [[entity] for entity in ranked] + [ranked[:size] for size in range(2, len(ranked) + 1)]
    rows = []
    for done, cast in enumerate(casts):
        progress(_STAGE, done, len(casts))
        counts = score(gold, model.link(reading, cast))
        for entity in cast:
            c = counts[entity.id]
            rank = ranked.index(entity) + 1
            rows.append((entity.id, entity.name, rank, len(cast), c.precision, c.recall, c.f1, c.support))
    progress(_STAGE, len(casts), len(casts))
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values(["rank", "targets"], ignore_index=True)


def _ranked_cast(gold: Annotation, *, pinned: bool) -> list[Entity]:
    cast = {entity.id: entity for entity in cast_for(gold, pinned=pinned)}
    ranked = [cast[entity.id] for entity, _ in by_frequency(gold)]
    if not ranked:
        raise MeiError("This gold has no mentions to score. Review a passage that mentions the cast.")
    return ranked
