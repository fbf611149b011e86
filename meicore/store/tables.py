"""The tables as the newest migration leaves them. Changing one needs a new migration in `db/migrations`."""

from datetime import UTC, datetime

from sqlalchemy import JSON, Column, DateTime, Float, ForeignKey, Integer, MetaData, Table, Text, UniqueConstraint
from sqlalchemy.schema import SchemaItem

metadata = MetaData(naming_convention={"ix": "ix_%(column_0_label)s", "uq": "uq_%(table_name)s_%(column_0_name)s"})


def now() -> datetime:
    return datetime.now(UTC)


def _dated(name: str, *columns: SchemaItem) -> Table:
    """Ids are never reused, so a late edit or result cannot land on another story."""
    return Table(
        name,
        metadata,
        Column("id", Integer, primary_key=True),
        Column("created_at", DateTime, nullable=False, default=now),
        *columns,
        sqlite_autoincrement=True,
    )


def _owner(name: str, table: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)


annotators = _dated(
    "annotators",
    Column("name", Text, nullable=False, unique=True),
    Column("chosen_at", DateTime),
)

stories = _dated(
    "stories",
    Column("title", Text, nullable=False),
    Column("sample", Text, unique=True),
)

revisions = _dated(
    "revisions",
    _owner("story_id", "stories"),
    Column("words", Integer, nullable=False),
    Column("excluded", JSON, nullable=False),
    Column("text", Text, nullable=False),
    Column("sections", JSON, nullable=False, server_default="[]"),
    Column("matter", JSON, nullable=False, server_default="[]"),
)

desks = _dated(
    "desks",
    _owner("revision_id", "revisions"),
    Column("annotator_id", Integer, ForeignKey("annotators.id"), nullable=False),
    Column("bookmark", Integer, nullable=False, default=0),
    UniqueConstraint("revision_id", "annotator_id"),
)

runs = _dated(
    "runs",
    _owner("desk_id", "desks"),
    Column("model", Text, nullable=False),
    Column("model_version", Text, nullable=False),
    Column("basis", Integer, nullable=False),
    Column("voices", JSON, nullable=False),
    Column("entities", JSON, nullable=False),
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("span_start", Integer, primary_key=True),
    Column("span_end", Integer, primary_key=True),
    Column("entity", Text),
    Column("confidence", Float),
    sqlite_with_rowid=False,
)

actions = _dated(
    "actions",
    _owner("desk_id", "desks"),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("client", Text),
    Column("number", Integer),
    UniqueConstraint("client", "number"),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("action_id", "actions"),
    Column("subject", Text, nullable=False),
    Column("span_start", Integer),
    Column("span_end", Integer),
    Column("entity", Text),
    Column("value", JSON(none_as_null=True)),
)

golds = _dated(
    "golds",
    _owner("revision_id", "revisions"),
    Column("annotator_id", Integer, ForeignKey("annotators.id")),
    Column("name", Text, nullable=False),
    Column("began_as", JSON, nullable=False),
    Column("entities", JSON, nullable=False),
    Column("reviewed", JSON, nullable=False),
    Column("mentions", JSON, nullable=False),
    Column("voices", JSON, nullable=False),
    UniqueConstraint("revision_id", "name"),
)

imports = _dated(
    "imports",
    Column("annotator_id", Integer, ForeignKey("annotators.id"), nullable=False),
    _owner("story_id", "stories"),
    Column("digest", Text, nullable=False),
    Column("source", Text),
    Column("changed_at", DateTime),
    Column("last_edit", Integer),
)

choices = _dated(
    "choices",
    Column("annotator_id", Integer, ForeignKey("annotators.id"), nullable=False),
    _owner("revision_id", "revisions"),
    Column("versions", Text, nullable=False),
    Column("question", JSON, nullable=False),
    Column("answer", JSON(none_as_null=True)),
)
