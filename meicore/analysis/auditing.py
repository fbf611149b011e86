"""Measure a model's tags against a reader's, in passages drawn at random."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from meicore.analysis.indexing import characters_of
from meicore.analysis.intervals import Tally, estimate
from meicore.analysis.prose import Array, read_prose
from meicore.errors import MeiError
from meicore.story import Annotation, Mention, Span, Status, Story
from meicore.version import VERSION

SAMPLE_SIZE, FURTHER_SAMPLE = 40, 20
PASSAGE_CHARACTERS = 600
EVERYONE = "All characters"
_SENTENCE_END = re.compile(r"""(?<!\b[A-Z])(?<!\b[MDS][rst])(?<!\bMrs)[.!?][”’"')_]*\s+(?=[“‘"'(_]*[A-Z])""")
_ENDS = (_SENTENCE_END, re.compile(r"[;,.!?]\s+"), re.compile(r"\s+"))


def draw_passages(story: Story, seed: int) -> list[Span]:
    """Every passage, in a random order. An audit reads the first 40, or more, without skipping any."""
    random = Random(seed)
    return sorted(_passages(story), key=lambda _: random.random())


def audit(tagged: Annotation, checked: Annotation, sample: Sequence[Span]) -> pd.DataFrame:
    """A row for each character and one for all, with 95% intervals.

    `tagged` is the model's answer from before anyone looked at the sample, which is the start of `draw_passages`.
    `checked` is right and complete within the sample. A mention is right if both its span and its character are.
    """
    passages = _passages(tagged.story)
    if not sample or not set(passages).issuperset(sample) or len(set(sample)) < len(sample):
        raise MeiError("An audit needs passages drawn from this story. Take the first of those from `draw_passages`.")
    numbers: dict[str | None, int] = {entity.id: number for number, entity in enumerate(tagged.entities)}
    model, truth = (_keys(annotation.mentions, numbers) for annotation in (tagged, checked))
    rows = [bisect_right(passages, span) - 1 for span in sample]
    parts = (_per_passage(keys, passages, len(numbers)) for keys in (model & truth, model - truth, truth - model))
    tally, totals = Tally(*(part[rows] for part in parts)), _per_passage(model, passages, len(numbers))
    columns: dict[str, Any] = {
        "character": [*(character.name for character in characters_of(tagged.entities)), EVERYONE],
        "model_count": totals.sum(0),
    }
    for name, measure in zip(("corrected_count", "precision", "recall"), estimate(tally, totals), strict=True):
        rounded = np.round(measure).astype(int) if name == "corrected_count" else np.round(measure, 3)
        columns |= dict(zip((name, f"{name}_low", f"{name}_high"), rounded, strict=True))
    columns |= {f"sample_{name}": part.sum(0) for name, part in tally._asdict().items()}
    return pd.DataFrame(columns)


def methods_paragraph(tagged: Annotation, sample: Sequence[Span], table: pd.DataFrame, *, guided: bool = False) -> str:
    """`guided` says that the model was given corrections made before the sample was drawn."""
    prose, _ = read_prose(tagged.story)
    *characters, everyone = table.itertuples()
    model = f"the model {tagged.model}" if tagged.model else "a model of which no record was kept"
    model += f" (version {tagged.model_version})" if tagged.model_version else ""
    counts = "; ".join(f"{row.character}, {interval(row, 'corrected_count')}" for row in characters)
    return (
        f"References to the characters of {tagged.story.title or 'the story'} ({len(prose.starts):,} words), by name, "
        f"description and pronoun, were tagged in MEI Workbench {VERSION} by {model}"
        f"{', guided by earlier manual corrections' if guided else ''}. The text was cut into "
        f"{len(_passages(tagged.story)):,} short passages, of which {len(sample):,} "
        f"({sum(map(prose.words_in, sample)):,} words) were drawn at random. A reader corrected the tags in them, with "
        "the suggested tags in view. Against that reading, and counting a tag as right only if its words and its "
        f"character both were, the model’s precision was {interval(everyone, 'precision')} and its recall "
        f"{interval(everyone, 'recall')}. The corrected numbers of mentions are: {counts}. Brackets give 95% "
        "intervals, from a finite-population Bayesian bootstrap over passages with a weak prior."
    )


def interval(row: Any, measure: str) -> str:
    """A row's `corrected_count`, `precision` or `recall` in words, with its interval in brackets."""
    value, low, high = (getattr(row, measure + ending) for ending in ("", "_low", "_high"))
    if measure == "corrected_count":
        return f"{value:,} ({low:,}–{high:,})"
    return "not measured" if np.isnan(value) else f"{value:.0%} ({100 * low:.0f}–{100 * high:.0f})"


def _keys(mentions: Iterable[Mention], numbers: dict[str | None, int]) -> set[tuple[int, int, int]]:
    return {(*m.span, numbers[m.entity]) for m in mentions if m.entity in numbers and m.status != Status.REJECTED}


def _per_passage(keys: Iterable[tuple[int, int, int]], passages: Sequence[Span], characters: int) -> Array:
    """(passages, characters + 1), the last column being the sum. A mention counts where it starts."""
    starts, _, numbers = np.array(list(keys), int).reshape(-1, 3).T
    counts = np.zeros((len(passages), characters), int)
    rows = np.searchsorted([passage.start for passage in passages], starts, side="right") - 1
    np.add.at(counts, (rows.clip(min=0), numbers), 1)
    return np.column_stack([counts, counts.sum(1)])


@lru_cache(maxsize=4)
def _passages(story: Story) -> list[Span]:
    prose, chapters = read_prose(story)
    parts = (part for chapter in chapters for part in chapter.parts(story))
    return [passage for part in parts if prose.words_in(part) for passage in _cut(story.text, part)]


def _cut(text: str, part: Span) -> Iterator[Span]:
    start = part.start
    while part.end - start > 1.5 * PASSAGE_CHARACTERS:
        earliest = start + PASSAGE_CHARACTERS * 5 // 6
        latest = min(start + 2 * PASSAGE_CHARACTERS, part.end - PASSAGE_CHARACTERS // 4)
        end = next((match.end() for ending in _ENDS if (match := ending.search(text, earliest, latest))), latest)
        yield Span(start, end)
        start = end
    yield Span(start, part.end)
