"""The table of the paper's test entities: which clusters of which documents are scored, and by what phrase."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.evaluation.gold import with_cast
from meicore.formats import csv
from meicore.formats.files import decode, read_bytes
from meicore.story import Annotation, Entity

TABLE_NAME = "paper-benchmark.csv"
_COLUMNS = ("dataset", "document", "cluster", "phrase")


class Listing(NamedTuple):
    dataset: str
    entity: Entity


Benchmark = Mapping[str, Sequence[Listing]]
"""Each document's entities, by its title."""


def find_benchmark(gold_paths: Sequence[Path]) -> Path | None:
    """The table in a gold folder, or in the nearest folder above one."""
    folders = (folder for path in gold_paths for folder in (path.resolve(), *path.resolve().parents))
    return next((folder / TABLE_NAME for folder in folders if (folder / TABLE_NAME).is_file()), None)


def read_benchmark(path: Path) -> Benchmark:
    rows = csv.load_table(decode(read_bytes(path), path.name), set(_COLUMNS), path.name)
    if rows is None:
        raise MeiError(f"{path.name} is not a benchmark table. It needs the columns {', '.join(_COLUMNS)}.")
    documents: dict[str, list[Listing]] = defaultdict(list)
    for line, row in rows:
        if blank := [column for column in _COLUMNS if not row[column]]:
            raise MeiError(f"{path.name}, line {line} has no {blank[0]}. Fill it in, or remove the row.")
        if any(listing.entity.id == row["cluster"] for listing in documents[row["document"]]):
            raise MeiError(f"{path.name}, line {line} repeats cluster {row['cluster']}. Remove the row.")
        documents[row["document"]].append(Listing(row["dataset"], Entity(row["phrase"], row["cluster"])))
    return dict(documents)


def as_listed(gold: Annotation, listings: Sequence[Listing]) -> Annotation:
    """The gold for the table's entities alone, under the table's names."""
    clusters = {entity.id for entity in gold.entities}
    for _, entity in listings:
        if entity.id not in clusters:
            raise MeiError(
                f"The benchmark table lists cluster {entity.id} ({entity.name!r}), which {gold.story.title} lacks. "
                "Use the edition of the corpus that the table was made from."
            )
    return with_cast(gold, [listing.entity for listing in listings])
