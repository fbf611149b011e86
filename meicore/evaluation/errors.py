"""Where a model goes wrong: the paper's five error types, who is taken for whom, and on what kind of mention.

The cast is the entities that both annotations have, so one gold serves for a model that was asked for a few of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from enum import StrEnum
from itertools import product
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from meicore.evaluation.kinds import Kind, Setting, head_of, kind_of, setting_of
from meicore.evaluation.scores import Pair, pair_mentions
from meicore.formats.naming import head_offset
from meicore.model import Reading
from meicore.story import Annotation, Span, Story

if TYPE_CHECKING:
    import pandas as pd

NOBODY = "(nobody)"
"""The confusion matrix's label for someone outside the cast, or no mention at all."""


class ErrorType(StrEnum):
    MISSING_MAJOR = "Missing Major"
    MAJOR_MAJOR = "Major-Major"
    MAJOR_OTHER = "Major-Other"
    OTHER_MAJOR = "Other-Major"
    EXTRA_MAJOR = "Extra-Major"


MEANINGS = {
    ErrorType.MISSING_MAJOR: "A mention of the cast was not detected",
    ErrorType.MAJOR_MAJOR: "A mention of the cast went to another of the cast",
    ErrorType.MAJOR_OTHER: "A mention of the cast was detected, but went to nobody in the cast",
    ErrorType.OTHER_MAJOR: "A mention of someone else went to one of the cast",
    ErrorType.EXTRA_MAJOR: "A span that the gold does not mark went to one of the cast",
}


@runtime_checkable
class _Proposing(Protocol):
    """A reading that detects mentions before it knows the cast."""

    @property
    def node_by_span(self) -> Mapping[Span, int]: ...


def find_errors(
    gold: Annotation, predicted: Annotation, *, by_head: bool = False, reading: Reading | None = None
) -> pd.DataFrame:
    """A row an error, in reading order: `start`, `end`, `text`, `type`, and the entity ids `gold` and `predicted`.

    An id is None where that side has no entity. A model's tags leave out the mentions that it detected and gave to
    nobody, so pass its `reading` to tell Major-Other from Missing Major.
    """
    import pandas as pd

    errors = classify(gold, predicted, by_head=by_head, reading=reading)
    rows = [(*pair.mention.span, pair.mention.text, str(type_), *pair.entities) for pair, type_ in errors]
    frame = pd.DataFrame(rows, columns=["start", "end", "text", "type", "gold", "predicted"], dtype=object)
    return frame.astype({"start": int, "end": int})


def classify(
    gold: Annotation, predicted: Annotation, *, by_head: bool = False, reading: Reading | None = None
) -> list[tuple[Pair, ErrorType]]:
    cast = set(_cast(gold, predicted))
    proposed: Mapping[Span, int] = reading.node_by_span if isinstance(reading, _Proposing) else {}
    heads = {start + head_offset(gold.text[start:end]) for start, end in proposed} if by_head else set()
    return [
        (pair, _error_type(pair, cast, detected=pair.mention.span in proposed or head_of(pair.mention) in heads))
        for pair in pair_mentions(gold, predicted, by_head=by_head)
        if len(set(pair.entities)) == 2 and not cast.isdisjoint(pair.entities)
    ]


def confusion(gold: Annotation, predicted: Annotation, *, by_head: bool = False) -> pd.DataFrame:
    """Counts of mentions, with a row for each gold entity id and a column for each predicted one. NOBODY is last."""
    import pandas as pd

    cast = _cast(gold, predicted)
    sides = [*cast, None]
    pairs = pair_mentions(gold, predicted, by_head=by_head)
    counts = Counter(tuple(entity if entity in cast else None for entity in pair.entities) for pair in pairs)
    del counts[None, None]
    labels = [*cast, NOBODY]
    cells = [[counts[truth, guess] for guess in sides] for truth in sides]
    return pd.DataFrame(cells, index=pd.Index(labels, name="gold"), columns=pd.Index(labels, name="predicted"))


def accuracy_by_kind(gold: Annotation, predicted: Annotation, *, by_head: bool = False) -> pd.DataFrame:
    """Six rows of `kind`, `setting`, `mentions`, `correct` and `accuracy`: the share of gold mentions tagged rightly.

    The accuracy is NaN where the gold has no such mention.
    """
    import pandas as pd

    tally = tally_kinds(gold, predicted, by_head=by_head)
    frame = pd.DataFrame(kind_rows([tally]), columns=["kind", "setting", "mentions", "correct"])
    return frame.assign(accuracy=frame["correct"] / frame["mentions"])


Tally = Counter[tuple[Kind, Setting, bool]]
"""Gold mentions by their kind, their setting, and whether they were tagged rightly."""


def tally_kinds(gold: Annotation, predicted: Annotation, *, by_head: bool = False) -> Tally:
    cast, pairs = set(_cast(gold, predicted)), pair_mentions(gold, predicted, by_head=by_head)
    return Counter(_outcome(gold.story, pair) for pair in pairs if pair.entities[0] in cast)


def kind_rows(tallies: Iterable[Tally]) -> list[tuple[str, str, int, int]]:
    """Each kind and setting, with its mentions and how many of them were right."""
    total = sum(tallies, Tally())
    return [
        (str(kind), str(setting), total[kind, setting, True] + total[kind, setting, False], total[kind, setting, True])
        for kind, setting in product(Kind, Setting)
    ]


def _outcome(story: Story, pair: Pair) -> tuple[Kind, Setting, bool]:
    truth, guess = pair.entities
    return kind_of(pair.mention.text), setting_of(story, pair.mention.start), truth == guess


def _cast(gold: Annotation, predicted: Annotation) -> list[str]:
    asked = {entity.id for entity in predicted.entities}
    return [entity.id for entity in gold.entities if entity.id in asked]


def _error_type(pair: Pair, cast: Container[str], *, detected: bool) -> ErrorType:
    truth, guess = pair.entities
    if truth not in cast:
        return ErrorType.OTHER_MAJOR if pair.gold else ErrorType.EXTRA_MAJOR
    if guess in cast:
        return ErrorType.MAJOR_MAJOR
    return ErrorType.MAJOR_OTHER if pair.predicted or detected else ErrorType.MISSING_MAJOR
