"""Read gold documents for a model under test, which is told nothing of who anyone is."""

import hashlib
from pathlib import Path

from meicore.evaluation.gold import gold_spans
from meicore.model import Model, Progress, Reading, no_progress
from meicore.story import Annotation


def read_for_scoring(
    model: Model,
    gold: Annotation,
    *,
    gold_mentions: bool = False,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> Reading:
    """With `gold_mentions`, the gold's spans replace the model's own. A reading in `cache` is never made again."""
    story, spans = gold.story, gold_spans(gold) if gold_mentions else None
    key = hashlib.sha256(ascii((model.reader, story.text, story.excluded, spans)).encode()).hexdigest()[:24]
    return model.read(story, progress, folder=cache and cache / key, spans=spans)
