"""What exploring asks of the database, without replaying any desk's log."""

from typing import NamedTuple

from sqlalchemy import exists, select

from meicore.store.database import Database
from meicore.store.tables import actions, changes, desks, runs


class DeskState(NamedTuple):
    id: int
    revision_id: int
    annotator_id: int
    stamp: str
    """Changes whenever what the desk shows does. It has times in it, because a restored backup reuses ids."""


def desk_states(database: Database) -> list[DeskState]:
    latest = [
        select(column).where(table.c.desk_id == desks.c.id).order_by(table.c.id.desc()).limit(1).scalar_subquery()
        for table in (actions, runs)
        for column in (table.c.id, table.c.created_at)
    ]
    query = select(desks.c.id, desks.c.revision_id, desks.c.annotator_id, desks.c.created_at, *latest)
    with database.reading() as connection:
        return [DeskState(row[0], row[1], row[2], " ".join(map(str, row))) for row in connection.execute(query)]


def had_decisions(database: Database, desk_id: int, basis: int) -> bool:
    """Whether any mention had been decided by the time of that edit."""
    by_then = actions.c.desk_id == desk_id, actions.c.id <= basis, changes.c.action_id == actions.c.id
    with database.reading() as connection:
        return bool(connection.scalar(select(exists().where(*by_then, changes.c.subject == "decision"))))
