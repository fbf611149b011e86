"""Hold whole stories or chapters of a user's gold out of training, and score a model on them."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from meicore.errors import MeiError
from meicore.evaluation.scores import Counts, macro_f1, micro_f1, score
from meicore.meira.familiar import fingerprint, is_familiar
from meicore.model import Model, Progress
from meicore.readings import reading_folder
from meicore.story import Annotation, Chapter, Span, Story
from meicore.text.chapters import chapter_spans, find_chapters
from meicore.training.gold import Reviewed

FEWEST_TO_LEARN, FEWEST_TO_SCORE = 100, 50
_SHARE_WANTED, _SHARE_ENOUGH, _SHARE_LARGE = 1 / 5, 1 / 10, 1 / 3

Unit = list[Reviewed]
"""The gold of one story or chapter. It may come from several versions, and is held out whole or not at all."""


class Split(NamedTuple):
    training: list[Reviewed]
    held_out: list[Reviewed]


class Scores(NamedTuple):
    """From 0 to 100."""

    macro_f1: float
    micro_f1: float


def count_mentions(golds: Iterable[Reviewed]) -> int:
    return sum(len(gold.mentions) for gold in golds)


def split_gold(golds: Sequence[Reviewed], was_trained_on: Callable[[Story], bool] = lambda _: False) -> Split:
    """About a fifth of the mentions are held out: as whole stories if those come close, or else as whole chapters."""
    total = count_mentions(golds)
    if total < FEWEST_TO_LEARN + FEWEST_TO_SCORE:
        raise MeiError(
            f"There is too little gold: {total} reviewed mentions. Training needs {FEWEST_TO_LEARN} to learn from, and "
            f"{FEWEST_TO_SCORE} more in another story or chapter to test on. Review more, and save it as gold."
        )
    split = _split(_units(golds, by_chapter=False), total, was_trained_on)
    if count_mentions(split.held_out) < max(FEWEST_TO_SCORE, _SHARE_ENOUGH * total):
        by_chapter = _split(_units(golds, by_chapter=True), total, was_trained_on)
        split = max(split, by_chapter, key=lambda option: count_mentions(option.held_out))
    if count_mentions(split.held_out) < FEWEST_TO_SCORE:
        raise MeiError(
            f"None of the gold can be held out to test on. That takes whole stories or chapters with {FEWEST_TO_SCORE} "
            f"reviewed mentions, at most half of the {total:,} that there are, in text that the model was not trained "
            "on and that the other gold does not repeat. Review another story or chapter, and save it as gold."
        )
    return split


def score_on(model: Model, held_out: Sequence[Reviewed], readings: Path, progress: Progress) -> Scores:
    """The model is given typed names. Each entity is scored where it was reviewed."""
    documents = []
    for gold in held_out:
        folder = reading_folder(readings, gold.story, model.reader)
        tagged = model.link(model.read(gold.story, progress, folder=folder), tuple(gold.ranges), progress=progress)
        documents.append(_counts(gold, tagged))
    return Scores(round(100 * macro_f1(documents), 1), round(100 * micro_f1(documents), 1))


def _counts(gold: Reviewed, tagged: Annotation) -> list[Counts]:
    counts = []
    for entity, ranges in gold.ranges.items():
        own = tuple(mention for mention in gold.decisions if mention.entity == entity.id)
        counts.append(score(Annotation(gold.story, (entity,), own, tuple(ranges)), tagged)[entity.id])
    return counts


def _units(golds: Sequence[Reviewed], *, by_chapter: bool) -> list[Unit]:
    units: dict[str, Unit] = defaultdict(list)
    for gold in golds:
        title, chapters = gold.story.title, _reviewed_chapters(gold)
        if by_chapter:
            for span, heading in chapters:
                part = gold.cut(span, f"{title}, {heading}" if heading else title)
                units[part.story.text].append(part)
        elif chapters:  # there is no need to read the chapters before and after the gold
            units[gold.story.text].append(gold.cut(Span(chapters[0][0].start, chapters[-1][0].end), title))
    return list(units.values())


def _reviewed_chapters(gold: Reviewed) -> list[tuple[Span, str]]:
    """A story with no chapters is one, and so is whatever comes before the first."""
    chapters = [Chapter(0, ""), *find_chapters(gold.story)]
    spans = chapter_spans(gold.story, chapters)
    return [
        (span, chapter.title)
        for span, chapter in zip(spans, chapters, strict=True)
        if any(mention.entity is not None for mention in gold.within(span))
    ]


def _split(units: list[Unit], total: int, was_trained_on: Callable[[Story], bool]) -> Split:
    texts = ["\n\n".join(gold.text for gold in unit) for unit in units]
    sizes = [count_mentions(unit) for unit in units]
    phrases, uses = np.unique(np.concatenate([fingerprint([text]) for text in texts]), return_counts=True)
    repeated, most = phrases[uses > 1], min(total // 2, total - FEWEST_TO_LEARN)
    held: set[int] = set()
    size = 0
    # A checksum shuffles them in the same way each time, so that a stopped run resumes with the same split.
    for at in sorted(range(len(units)), key=lambda at: (sizes[at] > _SHARE_LARGE * total, _checksum(texts[at]))):
        is_wanted = size < max(FEWEST_TO_SCORE, _SHARE_WANTED * total) and size + sizes[at] <= most
        if is_wanted and not is_familiar(texts[at], repeated) and not was_trained_on(Story(texts[at])):
            held.add(at)
            size += sizes[at]
    return Split(*([gold for at, unit in enumerate(units) if (at in held) == side for gold in unit] for side in (0, 1)))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
