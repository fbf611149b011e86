"""The gold that a command scores against, and what the user is told of it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from meicore.cli.output import notice
from meicore.errors import MeiError
from meicore.evaluation.benchmark import read_benchmark
from meicore.evaluation.gold import MAJOR_ENTITIES, MIN_MENTIONS, gold_mentions

if TYPE_CHECKING:
    from meicore.evaluation.corpus import GoldDocument

_NEEDED = (
    'JSON needs "checked" mentions inside its "reviewed" ranges, as when gold is saved in the app; '
    f"other formats need an entity with {MIN_MENTIONS} mentions."
)


def scorable_gold(
    paths: list[Path], table: Path | None, top: int = MAJOR_ENTITIES, *, is_asked: bool = False
) -> list[GoldDocument]:
    """A benchmark `table` that lists none of the documents is spoken of only if it `is_asked` for."""
    from meicore.evaluation.corpus import read_gold

    documents = read_gold(paths, read_benchmark(table) if table else {}, top)
    known = sum(document.in_benchmark for document in documents)
    if known or is_asked:
        notice(f"Using the entities and phrases of {table} for {known} of {len(documents)} documents.")
    empty = [document for document in documents if not gold_mentions(document.gold)]
    if len(empty) == len(documents):
        raise MeiError(f"There is no gold to score. {_NEEDED}")
    if empty:
        notice(f"Left out, having no gold: {', '.join(document.gold.story.title for document in empty)}. {_NEEDED}")
    return [document for document in documents if document not in empty]
