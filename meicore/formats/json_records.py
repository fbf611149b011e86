"""The fields of our JSON, as they are checked on the way in."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from meicore.story import Role, Span, Status

FORMAT = 1


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class VersionRecord(Record):
    format: int = FORMAT


class EntityRecord(Record):
    name: str
    id: str | None = None
    aliases: tuple[str, ...] = ()
    narrator: bool = False
    pins: tuple[Span, ...] = ()
    number: Annotated[PositiveInt, Field(lt=10_000)] | None = None
    colour: Annotated[NonNegativeInt, Field(lt=10_000)] | None = None
    reviewed: tuple[Span, ...] | None = None


class MentionRecord(Record):
    start: int
    end: int
    text: str | None = None
    entity: str | None
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    status: Status = Status.CHECKED
    ruled_out: frozenset[str] | None = None


class VoiceRecord(Record):
    start: int
    end: int
    role: Role
    entity: str | None
    status: Status = Status.CHECKED


class SectionRecord(Record):
    start: int
    title: str = ""


class MatterRecord(Record):
    start: int
    end: int
    kind: str


class CastRecord(Record):
    text: str | None = None
    entities: tuple[EntityRecord, ...]


class DocumentRecord(CastRecord):
    title: str | None = None
    text: str
    excluded: tuple[Span, ...] = ()
    sections: tuple[SectionRecord, ...] = ()
    matter: tuple[MatterRecord, ...] = ()
    reviewed: tuple[Span, ...] | None = None
    untagged: tuple[Span, ...] = ()
    model: str | None = None
    model_version: str | None = None
    annotator: str | None = None
    annotator_id: str | None = None
    changed_at: datetime | None = None
    gold: str | None = None
    began_as: tuple[str, ...] = ()
    mentions: tuple[MentionRecord, ...]
    voices: tuple[VoiceRecord, ...] = ()
    dormant: tuple[MentionRecord, ...] = ()
