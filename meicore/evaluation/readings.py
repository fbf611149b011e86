"""Read gold documents for a model under test, which is told nothing of who anyone is."""

from pathlib import Path

from meicore.evaluation.gold import gold_spans
from meicore.model import Model, Progress, Reading, no_progress
from meicore.readings import read_once, reading_folder
from meicore.story import Annotation


def read_for_scoring(
    model: Model,
    gold: Annotation,
    *,
    gold_mentions: bool = False,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> Reading:
    """With `gold_mentions`, the gold's spans replace the model's own. Other readings are kept, in `cache` if given."""
    if gold_mentions:
        return model.read(gold.story, progress, spans=gold_spans(gold))
    if cache:
        return model.read(gold.story, progress, folder=reading_folder(cache, gold.story, model.reader))
    return read_once(model, gold.story, progress)
