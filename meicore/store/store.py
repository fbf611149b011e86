"""Operations on annotators, stories, desks, runs and gold. Each is one transaction."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, func, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from meicore.errors import MeiError
from meicore.store import records
from meicore.store.database import Database
from meicore.store.log import Log
from meicore.store.records import Annotator, DeskRecord, GoldRecord, Run, StoryRecord
from meicore.store.tables import annotators, desks, golds, now, revisions, runs, stories, suggestions
from meicore.story import Annotation, Mention, Story, Voice

SAMPLE_GOLD_NAME = "Sample gold"


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    def close(self) -> None:
        self.database.close()

    def annotators(self) -> list[Annotator]:
        """The one chosen last comes first."""
        query = select(annotators.c.id, annotators.c.name).order_by(annotators.c.chosen_at.desc())
        with self.database.reading() as connection:
            return [Annotator(*row) for row in connection.execute(query)]

    def choose_annotator(self, name: str) -> None:
        chosen = {"chosen_at": now()}
        with self.database.writing() as connection:
            connection.execute(
                upsert(annotators).values(name=name, **chosen).on_conflict_do_update(["name"], set_=chosen)
            )

    def rename_annotator(self, annotator_id: int, name: str) -> None:
        with self.database.writing() as connection:
            if connection.scalar(select(annotators.c.id).filter_by(name=name)) not in (None, annotator_id):
                raise MeiError(f"There is already an annotator called “{name}”. Switch to them, or use another name.")
            connection.execute(update(annotators).filter_by(id=annotator_id).values(name=name))

    def add_story(self, story: Story) -> int:
        with self.database.writing() as connection:
            return _add_story(connection, story, sample=None)[0]

    def add_sample(self, gold: Annotation) -> int:
        """Add the story with its gold, unless it is there already."""
        with self.database.writing() as connection:
            story_id: int | None = connection.scalar(select(stories.c.id).filter_by(sample=gold.story.title))
            if story_id is None:
                story_id, revision_id = _add_story(connection, gold.story, sample=gold.story.title)
                _add_gold(connection, gold, revision_id=revision_id, name=SAMPLE_GOLD_NAME, began_as=[])
            return story_id

    def stories(self) -> list[StoryRecord]:
        """The newest first."""
        newest = select(func.max(revisions.c.id)).group_by(revisions.c.story_id)
        gold_count = select(func.count()).where(_of_story(revisions.c.id)).scalar_subquery()
        story = (stories.c.id, stories.c.title, stories.c.created_at, stories.c.sample.is_not(None))
        query = select(*story, revisions.c.id, revisions.c.words, gold_count).join_from(stories, revisions)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(revisions.c.id.in_(newest)).order_by(stories.c.id.desc()))
            return [StoryRecord(*row) for row in rows]

    def story(self, revision_id: int) -> Story:
        with self.database.reading() as connection:
            revision = _get(connection, revisions, revision_id)
            title = _get(connection, stories, revision.story_id).title
        return records.story_from_row(revision, title)

    def delete_story(self, story_id: int) -> None:
        with self.database.writing() as connection:
            connection.execute(delete(stories).filter_by(id=story_id))

    def desk(self, revision_id: int, annotator_id: int) -> DeskRecord:
        """The annotator's desk for that text, made on first use."""
        owners = {"revision_id": revision_id, "annotator_id": annotator_id}
        query = select(*desks.c[DeskRecord._fields]).filter_by(**owners)
        with self.database.reading() as connection:
            if found := connection.execute(query).first():
                return DeskRecord(*found)
        with self.database.writing() as connection:
            _get(connection, revisions, revision_id)
            connection.execute(upsert(desks).values(owners).on_conflict_do_nothing())
            return DeskRecord(*connection.execute(query).one())

    def log(self, desk_id: int) -> Log:
        return Log(self.database, desk_id)

    def bookmark(self, desk_id: int) -> int:
        with self.database.reading() as connection:
            return int(_get(connection, desks, desk_id).bookmark)

    def set_bookmark(self, desk_id: int, offset: int) -> None:
        with self.database.writing() as connection:
            connection.execute(update(desks).filter_by(id=desk_id).values(bookmark=offset))

    def add_run(self, desk_id: int, result: Annotation, basis: int) -> None:
        """Its suggestions replace those of the desk's earlier runs."""
        earlier = select(runs.c.id).filter_by(desk_id=desk_id)
        run = {"model": result.model or "", "model_version": result.model_version or "", "basis": basis}
        rows = [
            {"span_start": m.start, "span_end": m.end, "entity": m.entity, "confidence": m.confidence}
            for m in result.mentions
        ]
        with self.database.writing() as connection:
            _get(connection, desks, desk_id)
            connection.execute(delete(suggestions).where(suggestions.c.run_id.in_(earlier)))
            run_id = _add(connection, runs, desk_id=desk_id, entities=_entities(result), voices=_voices(result), **run)
            if rows:
                connection.execute(insert(suggestions).values(run_id=run_id), rows)

    def latest_run(self, desk_id: int) -> Run | None:
        query = select(*runs.c[Run._fields]).filter_by(desk_id=desk_id).order_by(runs.c.id.desc()).limit(1)
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            return None
        return Run(row.id, row.model, row.model_version, tuple(map(records.entity_from_json, row.entities)), row.basis)

    def suggested_voices(self, run_id: int) -> list[Voice]:
        with self.database.reading() as connection:
            voices = connection.scalar(select(runs.c.voices).filter_by(id=run_id))
        return [records.voice_from_json(voice) for voice in voices or ()]

    def suggestions(self, run_id: int, text: str) -> list[Mention]:
        """In order of start, then end."""
        query = select(suggestions).filter_by(run_id=run_id).order_by(suggestions.c.span_start, suggestions.c.span_end)
        with self.database.reading() as connection:
            rows = connection.execute(query).all()
        return [Mention(start, end, text[start:end], entity, confidence) for _, start, end, entity, confidence in rows]

    def add_gold(self, desk: DeskRecord, name: str, gold: Annotation, began_as: Sequence[str] | None = None) -> int:
        if not (name := name.strip()):
            raise MeiError("Give this gold a name, so that you can tell it from later versions.")
        with self.database.writing() as connection:
            _get(connection, desks, desk.id)
            if connection.scalar(select(golds.c.id).filter_by(name=name).where(_of_story(desk.revision_id))):
                raise MeiError(f"This story already has gold called “{name}”, and gold never changes. Use a new name.")
            models = sorted(connection.scalars(select(runs.c.model).filter_by(desk_id=desk.id).distinct()))
            owners = {"revision_id": desk.revision_id, "annotator_id": desk.annotator_id}
            return _add_gold(connection, gold, name=name, began_as=models if began_as is None else began_as, **owners)

    def golds(self, revision_id: int) -> list[GoldRecord]:
        """Of every revision of its story, the newest first."""
        columns = (golds.c.id, golds.c.name, golds.c.created_at, annotators.c.name, golds.c.began_as)
        query = select(*columns, golds.c.revision_id).outerjoin_from(golds, annotators).where(_of_story(revision_id))
        with self.database.reading() as connection:
            return [GoldRecord(*row) for row in connection.execute(query.order_by(golds.c.id.desc()))]

    def gold(self, gold_id: int) -> Annotation:
        with self.database.reading() as connection:
            row = _get(connection, golds, gold_id)
        story = self.story(row.revision_id)
        mentions = tuple(records.mention_from_json(mention, story.text) for mention in row.mentions)
        entities = tuple(map(records.entity_from_json, row.entities))
        voices = tuple(map(records.voice_from_json, row.voices))
        return Annotation(story, entities, mentions, records.spans_from_json(row.reviewed), voices=voices)


def _get(connection: Connection, table: Table, row_id: int) -> Row[*tuple[Any, ...]]:
    row = connection.execute(select(table).filter_by(id=row_id)).first()
    if row is None:
        raise MeiError("This story has been deleted. Choose another in the Library.")
    return row


def _of_story(revision_id: object) -> ColumnElement[bool]:
    """Whether a gold is for any revision of this one's story."""
    this, any_ = revisions.alias(), revisions.alias()
    siblings = select(any_.c.id).where(any_.c.story_id == this.c.story_id, this.c.id == revision_id)
    return golds.c.revision_id.in_(siblings.correlate(revisions))


def _add(connection: Connection, table: Table, **values: object) -> int:
    return int(connection.execute(insert(table).values(values).returning(table.c.id)).scalar_one())


def _add_story(connection: Connection, story: Story, sample: str | None) -> tuple[int, int]:
    story_id = _add(connection, stories, title=story.title, sample=sample)
    return story_id, _add(connection, revisions, story_id=story_id, **records.story_to_row(story))


def _add_gold(connection: Connection, gold: Annotation, **values: object) -> int:
    mentions = [records.mention_to_json(mention) for mention in gold.mentions]
    content = {"entities": _entities(gold), "mentions": mentions, "voices": _voices(gold), "reviewed": gold.reviewed}
    return _add(connection, golds, **content, **values)


def _voices(annotation: Annotation) -> Sequence[records.Json]:
    return [records.voice_to_json(voice) for voice in annotation.voices]


def _entities(annotation: Annotation) -> Sequence[records.Json]:
    return [records.entity_to_json(entity) for entity in annotation.entities]
