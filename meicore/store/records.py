"""What the store returns, and the JSON in which it keeps values. Released forms must stay readable."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from meicore.story import Chapter, Entity, Matter, Mention, Role, Span, Status, Story, Voice

Json = dict[str, Any]


class Annotator(NamedTuple):
    id: int
    name: str


class StoryRecord(NamedTuple):
    """A story as of its newest revision. Times are in UTC."""

    id: int
    title: str
    created_at: datetime
    is_sample: bool
    revision_id: int
    words: int
    golds: int


class DeskRecord(NamedTuple):
    id: int
    created_at: datetime
    revision_id: int
    annotator_id: int


class Run(NamedTuple):
    id: int
    model: str
    model_version: str
    entities: tuple[Entity, ...]
    basis: int
    """The state of the desk that was linked: see `Log.basis`."""


class GoldRecord(NamedTuple):
    id: int
    name: str
    created_at: datetime
    annotator: str | None
    """None for the model-labelled gold of a sample."""
    began_as: list[str]
    """The models whose suggestions the annotator had been shown."""
    revision_id: int


def spans_from_json(pairs: Iterable[list[int]]) -> tuple[Span, ...]:
    return tuple(Span(*pair) for pair in pairs)


def story_to_row(story: Story) -> Json:
    outline = {"excluded": story.excluded, "sections": story.sections, "matter": story.matter}
    return {"text": story.text, "words": len(story.text.split()), **outline}


def story_from_row(row: Any, title: str) -> Story:
    sections = tuple(Chapter(*section) for section in row.sections)
    matter = tuple(Matter(Span(*span), kind) for span, kind in row.matter)
    return Story(row.text, title, spans_from_json(row.excluded), sections, matter)


def entity_to_json(entity: Entity) -> Json:
    return {
        "id": entity.id,
        "name": entity.name,
        "aliases": entity.aliases,
        "narrator": entity.narrator,
        "pins": entity.pins,
    }


def entity_from_json(value: Json) -> Entity:
    return Entity(
        value["name"], value["id"], tuple(value["aliases"]), value["narrator"], spans_from_json(value["pins"])
    )


def voice_to_json(voice: Voice) -> Json:
    return {**voice.span._asdict(), "role": voice.role, "entity": voice.entity, "status": voice.status}


def voice_from_json(value: Json) -> Voice:
    return Voice(Span(value["start"], value["end"]), Role(value["role"]), value["entity"], Status(value["status"]))


def mention_to_json(mention: Mention) -> Json:
    return {"start": mention.start, "end": mention.end, "entity": mention.entity, "status": mention.status}


def mention_from_json(value: Json, text: str) -> Mention:
    start, end = value["start"], value["end"]
    return Mention(start, end, text[start:end], value["entity"], status=Status(value["status"]))
