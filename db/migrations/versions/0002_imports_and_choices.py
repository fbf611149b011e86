"""Remember which files were imported and how disagreements were settled, and close the desks of a corrected text."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create(
        "imports",
        sa.Column("story_id", sa.Integer, sa.ForeignKey("stories.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("changed_at", sa.DateTime),
        sa.Column("last_edit", sa.Integer),
    )
    _create(
        "choices",
        sa.Column(
            "revision_id", sa.Integer, sa.ForeignKey("revisions.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("versions", sa.Text, nullable=False),
        sa.Column("question", sa.JSON, nullable=False),
        sa.Column("answer", sa.JSON),
    )
    op.execute(
        "CREATE TRIGGER actions_need_the_current_text BEFORE INSERT ON actions WHEN EXISTS ("
        "SELECT 1 FROM desks JOIN revisions AS own ON own.id = desks.revision_id "
        "JOIN revisions AS later ON later.story_id = own.story_id AND later.id > own.id WHERE desks.id = NEW.desk_id"
        ") BEGIN SELECT RAISE(ABORT, 'superseded'); END"
    )


def _create(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("annotator_id", sa.Integer, sa.ForeignKey("annotators.id"), nullable=False),
        *columns,
        sqlite_autoincrement=True,
    )
