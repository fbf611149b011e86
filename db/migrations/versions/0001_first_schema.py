"""The first schema. It is released, so it never changes: add a migration instead."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_stories()
    _create_desks()
    _create_log()
    _create_golds()
    for table in ("revisions", "actions", "changes", "golds"):
        op.execute(
            f"CREATE TRIGGER {table}_never_change BEFORE UPDATE ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{table} never change'); END"
        )


def _create_stories() -> None:
    _create_dated(
        "stories",
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("sample", sa.Text),
        sa.UniqueConstraint("sample", name="uq_stories_sample"),
    )
    _create_dated(
        "revisions",
        _owner("story_id", "stories"),
        sa.Column("words", sa.Integer, nullable=False),
        sa.Column("excluded", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )


def _create_desks() -> None:
    _create_dated(
        "annotators",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("chosen_at", sa.DateTime),
        sa.UniqueConstraint("name", name="uq_annotators_name"),
    )
    _create_dated(
        "desks",
        _owner("revision_id", "revisions"),
        sa.Column("annotator_id", sa.Integer, sa.ForeignKey("annotators.id"), nullable=False),
        sa.Column("bookmark", sa.Integer, nullable=False),
        sa.UniqueConstraint("revision_id", "annotator_id", name="uq_desks_revision_id"),
    )
    _create_dated(
        "runs",
        _owner("desk_id", "desks"),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("model_version", sa.Text, nullable=False),
        sa.Column("basis", sa.Integer, nullable=False),
        sa.Column("voices", sa.JSON, nullable=False),
        sa.Column("entities", sa.JSON, nullable=False),
    )
    op.create_table(
        "suggestions",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("span_start", sa.Integer, primary_key=True),
        sa.Column("span_end", sa.Integer, primary_key=True),
        sa.Column("entity", sa.Text),
        sa.Column("confidence", sa.Float),
        sqlite_with_rowid=False,
    )


def _create_log() -> None:
    _create_dated(
        "actions",
        _owner("desk_id", "desks"),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("client", sa.Text),
        sa.Column("number", sa.Integer),
        sa.UniqueConstraint("client", "number", name="uq_actions_client"),
    )
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("action_id", "actions"),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("span_start", sa.Integer),
        sa.Column("span_end", sa.Integer),
        sa.Column("entity", sa.Text),
        sa.Column("value", sa.JSON),
    )


def _create_golds() -> None:
    _create_dated(
        "golds",
        _owner("revision_id", "revisions"),
        sa.Column("annotator_id", sa.Integer, sa.ForeignKey("annotators.id")),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("began_as", sa.JSON, nullable=False),
        sa.Column("entities", sa.JSON, nullable=False),
        sa.Column("reviewed", sa.JSON, nullable=False),
        sa.Column("mentions", sa.JSON, nullable=False),
        sa.Column("voices", sa.JSON, nullable=False),
        sa.UniqueConstraint("revision_id", "name", name="uq_golds_revision_id"),
    )


def _create_dated(name: str, *columns: SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        *columns,
        sqlite_autoincrement=True,
    )


def _owner(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)
