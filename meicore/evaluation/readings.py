"""Read gold documents for a model under test, which is told nothing of who anyone is."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from meicore.evaluation.gold import gold_spans
from meicore.model import Model, Progress, Reading, no_progress
from meicore.readings import read_once
from meicore.story import Annotation, Span, Story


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
        return model.read(gold.story, progress, folder=reading_folder(cache, model, gold.story))
    return read_once(model, gold.story, progress)


def reading_folder(cache: Path, model: Model, story: Story, spans: Sequence[Span] | None = None) -> Path:
    """Named after all that a reading depends on, so that other weights or another text never meet a stale one."""
    return cache / hashlib.sha256(ascii((model.reader, story.text, story.excluded, spans)).encode()).hexdigest()[:24]
