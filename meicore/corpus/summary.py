"""The table of a run: a row a story."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from pathlib import Path

from meicore.atomic import replace_file
from meicore.corpus.worker import Facts

SUFFIXES = (".csv", ".parquet")


class State(StrEnum):
    TAGGED = "tagged"
    SKIPPED = "skipped"
    FAILED = "failed"
    WAITING = "waiting"


@dataclass(frozen=True)
class Row:
    story: str
    status: State
    result: str | None = None
    facts: Facts | None = None
    error: str | None = None


def write_summary(rows: Iterable[Row], path: Path) -> None:
    import pandas as pd

    from meicore.formats.tables import table_bytes

    columns = ["story", "status", "result", *(field.name for field in fields(Facts)), "error"]
    records = [vars(row) | {"status": row.status.value} | (asdict(row.facts) if row.facts else {}) for row in rows]
    types = dict.fromkeys(columns, "string") | {"words": "Int64", "mentions": "Int64", "seconds": "Float64"}
    frame = pd.DataFrame(records, columns=columns).astype(types)
    replace_file(path, frame.to_parquet() if path.suffix.lower() == ".parquet" else table_bytes(frame, "csv"))
