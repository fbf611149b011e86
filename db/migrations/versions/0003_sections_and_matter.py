"""Keep a text's chapters, and what each stretch that is not story was taken for."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("sections", "matter"):
        op.add_column("revisions", sa.Column(name, sa.JSON, nullable=False, server_default="[]"))
