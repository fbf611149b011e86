"""A story across its revisions: its texts, who has worked on it and when, and the files that were imported."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, insert, select, update

from meicore.store.database import Database
from meicore.store.records import Annotator, DeskRecord, story_to_row
from meicore.store.tables import actions, annotators, changes, desks, imports, revisions
from meicore.story import Story


class Revision(NamedTuple):
    id: int
    story_id: int


class Edit(NamedTuple):
    id: int
    created_at: datetime
    annotator_id: int


class Import(NamedTuple):
    annotator_id: int
    digest: str
    source: str | None
    """Who the file was from, if it said."""
    changed_at: datetime | None
    last_edit: int | None
    """The annotator's last edit once the file was on their desk. None for a file that left the desk alone."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revisions(self) -> list[Revision]:
        """Of all stories, the newest first."""
        query = select(revisions.c.id, revisions.c.story_id).order_by(revisions.c.id.desc())
        with self._database.reading() as connection:
            return [Revision(*row) for row in connection.execute(query)]

    def add_revision(self, story_id: int, story: Story) -> int:
        values = {"story_id": story_id, **story_to_row(story)}
        with self._database.writing() as connection:
            return int(connection.execute(insert(revisions).values(values).returning(revisions.c.id)).scalar_one())

    def move_desks(self, old_id: int, new_id: int) -> None:
        """To a revision with the very same text, where each desk's log holds as it stands."""
        with self._database.writing() as connection:
            connection.execute(update(desks).filter_by(revision_id=old_id).values(revision_id=new_id))

    def desks(self, revision_id: int) -> list[DeskRecord]:
        """Those that have work on them."""
        query = select(*desks.c[DeskRecord._fields]).filter_by(revision_id=revision_id).order_by(desks.c.id)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(exists().where(actions.c.desk_id == desks.c.id)))
            return [DeskRecord(*row) for row in rows]

    def has_reviewed(self, desk_id: int) -> bool:
        """Whether it ever did. This is quick, since it does not replay the log."""
        query = select(changes.c.id).join(actions).where(actions.c.desk_id == desk_id, changes.c.subject == "review")
        with self._database.reading() as connection:
            return connection.scalar(query.limit(1)) is not None

    def add_annotator(self, name: str) -> Annotator:
        """The one at work stays at work."""
        query = insert(annotators).values(name=name).returning(annotators.c.id)
        with self._database.writing() as connection:
            return Annotator(connection.execute(query).scalar_one(), name)

    def joined_at(self, annotator_id: int) -> datetime:
        with self._database.reading() as connection:
            return _in_utc(connection.execute(select(annotators.c.created_at).filter_by(id=annotator_id)).scalar_one())

    def last_edit(self, story_id: int, annotator_id: int) -> Edit | None:
        return self._edit(story_id, desks.c.annotator_id == annotator_id)

    def edit_at(self, story_id: int, moment: datetime) -> Edit | None:
        return self._edit(story_id, actions.c.created_at == moment.astimezone(UTC))

    def imports(self, story_id: int | None = None) -> list[Import]:
        """Into this story, or into any. The newest first."""
        query = select(*imports.c[Import._fields]).order_by(imports.c.id.desc())
        with self._database.reading() as connection:
            rows = connection.execute(query if story_id is None else query.filter_by(story_id=story_id))
            return [Import(*row)._replace(changed_at=row.changed_at and _in_utc(row.changed_at)) for row in rows]

    def add_import(self, story_id: int, record: Import) -> None:
        changed_at = record.changed_at and record.changed_at.astimezone(UTC)
        with self._database.writing() as connection:
            values = record._replace(changed_at=changed_at)._asdict()
            connection.execute(insert(imports).values(story_id=story_id, **values))

    def _edit(self, story_id: int, condition: ColumnElement[bool]) -> Edit | None:
        """Re-linking is the model's doing, and so is no edit."""
        query = (
            select(actions.c.id, actions.c.created_at, desks.c.annotator_id)
            .select_from(actions.join(desks).join(revisions))
            .where(revisions.c.story_id == story_id, actions.c.kind != "relink", condition)
            .where(exists().where(changes.c.action_id == actions.c.id))
        )
        with self._database.reading() as connection:
            row = connection.execute(query.order_by(actions.c.id.desc()).limit(1)).first()
        return None if row is None else Edit(row.id, _in_utc(row.created_at), row.annotator_id)


def _in_utc(moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC)
