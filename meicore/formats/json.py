"""Our own JSON, which holds all of an Annotation, and all of an annotator's Work."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from meicore.errors import MeiError
from meicore.formats.files import decode
from meicore.story import Annotation, Chapter, Entity, Matter, Mention, Role, Span, Status, Story, Voice
from meicore.work import Origin, Seat, Work

FORMAT = 1


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Version(_Record):
    format: int = FORMAT


class _Entity(_Record):
    name: str
    id: str | None = None
    aliases: tuple[str, ...] = ()
    narrator: bool = False
    pins: tuple[Span, ...] = ()
    number: Annotated[PositiveInt, Field(lt=10_000)] | None = None
    colour: Annotated[NonNegativeInt, Field(lt=10_000)] | None = None
    reviewed: tuple[Span, ...] | None = None


class _Mention(_Record):
    start: int
    end: int
    text: str | None = None
    entity: str | None
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    status: Status = Status.CHECKED
    ruled_out: frozenset[str] | None = None


class _Voice(_Record):
    start: int
    end: int
    role: Role
    entity: str | None
    status: Status = Status.CHECKED


class _Section(_Record):
    start: int
    title: str = ""


class _Matter(_Record):
    start: int
    end: int
    kind: str


class _Cast(_Record):
    text: str | None = None
    entities: tuple[_Entity, ...]


class _Document(_Cast):
    title: str | None = None
    text: str
    excluded: tuple[Span, ...] = ()
    sections: tuple[_Section, ...] = ()
    matter: tuple[_Matter, ...] = ()
    reviewed: tuple[Span, ...] | None = None
    untagged: tuple[Span, ...] = ()
    model: str | None = None
    model_version: str | None = None
    annotator: str | None = None
    annotator_id: str | None = None
    changed_at: datetime | None = None
    gold: str | None = None
    began_as: tuple[str, ...] = ()
    mentions: tuple[_Mention, ...]
    voices: tuple[_Voice, ...] = ()
    dormant: tuple[_Mention, ...] = ()


_R = TypeVar("_R", bound=_Record)


def dumps(content: Annotation | Work) -> str:
    """One entity, mention or voice a line, so that a file can be read, edited and compared."""
    work = content if isinstance(content, Work) else Work(content)
    annotation = work.annotation
    fields = {
        "format": _compact(FORMAT),
        "title": _compact(annotation.story.title),
        **{key: _compact(value) for key, value in work.origin._asdict().items() if value},
        "model": _compact(annotation.model),
        "model_version": _compact(annotation.model_version),
        "text": _compact(annotation.text),
        "excluded": _compact(annotation.story.excluded),
        **_outline_fields(annotation.story),
        "reviewed": _compact(annotation.reviewed),
        **({"untagged": _compact(annotation.untagged)} if annotation.untagged else {}),
        "entities": _one_a_line(_entity_fields(entity, work) for entity in annotation.entities),
        "mentions": _one_a_line(_mention_fields(mention, work) for mention in annotation.mentions),
        "voices": _one_a_line(map(_voice_fields, annotation.voices)),
    }
    if work.dormant:
        fields["dormant"] = _one_a_line(_mention_fields(mention, work) for mention in work.dormant)
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in fields.items()) + "\n}\n"


def loads(data: str | bytes, filename: str = "The file") -> Annotation:
    return loads_work(data, filename).annotation


def loads_work(data: str | bytes, filename: str = "The file") -> Work:
    document = _parse(_Document, data, filename)
    annotation = _annotation(document, filename)
    entities = list(zip((entity.id for entity in annotation.entities), document.entities, strict=True))
    return Work(
        annotation,
        _origin(document),
        seats={id_: Seat(e.number, e.colour) for id_, e in entities if e.number},
        reviews={id_: e.reviewed for id_, e in entities if e.reviewed is not None},
        ruled_out={Span(m.start, m.end): m.ruled_out for m in document.mentions if m.ruled_out is not None},
        dormant=_mentions(
            document.dormant, document.text, {m.entity for m in document.dormant}, f"{filename}, dormant"
        ),
    )


def loads_cast(data: str | bytes, filename: str) -> tuple[tuple[Entity, ...], str | None]:
    """Only the entities, and the text that their pins point into if the file has one."""
    cast = _parse(_Cast, data, filename)
    return _entities(cast, filename), cast.text


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=datetime.isoformat)


def _one_a_line(records: Iterable[object]) -> str:
    lines = ",\n".join(f"    {_compact(record)}" for record in records)
    return f"[\n{lines}\n  ]" if lines else "[]"


def _outline_fields(story: Story) -> dict[str, str]:
    sections = [section._asdict() for section in story.sections]
    matter = [{**span._asdict(), "kind": kind} for span, kind in story.matter]
    return {key: _one_a_line(records) for key, records in [("sections", sections), ("matter", matter)] if records}


def _entity_fields(entity: Entity, work: Work) -> dict[str, Any]:
    seat = work.seats[entity.id]._asdict() if entity.id in work.seats else {}
    return asdict(entity) | _given(**seat, reviewed=work.reviews.get(entity.id))


def _mention_fields(mention: Mention, work: Work) -> dict[str, Any]:
    ruled_out = work.ruled_out.get(mention.span)
    return {
        "start": mention.start,
        "end": mention.end,
        "text": mention.text,
        "entity": mention.entity,
        **_given(confidence=mention.confidence, status=mention.status),
        **_given(ruled_out=None if ruled_out is None else sorted(ruled_out)),
    }


def _voice_fields(voice: Voice) -> dict[str, Any]:
    return {**voice.span._asdict(), "role": voice.role, "entity": voice.entity, "status": voice.status}


def _given(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value is not None}


def _parse(record: type[_R], data: str | bytes, filename: str) -> _R:
    text = decode(data, filename) if isinstance(data, bytes) else data
    try:
        # The version comes first: a newer file may differ in any other field.
        if (version := _Version.model_validate_json(text).format) > FORMAT:
            raise MeiError(f"{filename} is in format {version}, and this version reads {FORMAT}. Update MEI Workbench.")
        return record.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"]).lstrip(".")
        where = f"{filename}, {place}" if place else filename
        raise MeiError(f"{where}: {problem['msg']}. It should be JSON as MEI Workbench writes it.") from None


def _annotation(document: _Document, filename: str) -> Annotation:
    story = _story(document, filename)
    entities = _entities(document, filename)
    reviews = (span for spans in (document.reviewed, *(e.reviewed for e in document.entities)) for span in spans or ())
    _check_ranges(
        [*story.excluded, *document.untagged, *(m.span for m in story.matter), *reviews],
        story.text,
        f"{filename}, a range",
    )
    ids = {None, *(entity.id for entity in entities)}
    mentions = _mentions(document.mentions, story.text, ids, f"{filename}, mentions")
    voices = tuple(_voice(v, story.text, ids, f"{filename}, voices[{at}]") for at, v in enumerate(document.voices))
    made_by = document.model, document.model_version
    return Annotation(story, entities, mentions, _reviewed(document), *made_by, voices, document.untagged)


def _story(document: _Document, filename: str) -> Story:
    sections = tuple(Chapter(section.start, section.title) for section in document.sections)
    if any(a >= b for a, b in pairwise([-1, *(section.start for section in sections), len(document.text)])):
        raise MeiError(f"{filename}, sections: each must start in the text, and after the one before. Fix the starts.")
    matter = tuple(Matter(Span(m.start, m.end), m.kind) for m in document.matter)
    return Story(document.text, document.title or "", document.excluded, sections, matter)


def _origin(document: _Document) -> Origin:
    changed_at = document.changed_at and document.changed_at.replace(tzinfo=document.changed_at.tzinfo or UTC)
    return Origin(document.annotator, document.annotator_id, changed_at, document.gold, document.began_as)


def _entities(cast: _Cast, filename: str) -> tuple[Entity, ...]:
    entities = tuple(Entity(e.name, e.id or "", e.aliases, e.narrator, e.pins) for e in cast.entities)
    for id_, count in Counter(entity.id for entity in entities).items():
        if count > 1:
            raise MeiError(f'{filename} has {count} entities with the id {id_!r}. Give each an "id" of its own.')
    for entity in entities:
        _check_ranges(entity.pins, cast.text or "", f"{filename}, a pin of {entity.name!r}")
    return entities


def _mentions(records: Iterable[_Mention], text: str, ids: set[str | None], where: str) -> tuple[Mention, ...]:
    return tuple(_mention(record, text, ids, f"{where}[{index}]") for index, record in enumerate(records))


def _mention(record: _Mention, text: str, ids: set[str | None], where: str) -> Mention:
    _check_place(record, text, ids, where)
    words = text[record.start : record.end]
    if record.text is not None and record.text != words:
        raise MeiError(
            f"{where}: the text at {record.start}:{record.end} is {words[:80]!r}, not {record.text[:80]!r}. "
            "Offsets count code points, and a CRLF is two."
        )
    return Mention(record.start, record.end, words, record.entity, record.confidence, record.status)


def _voice(record: _Voice, text: str, ids: set[str | None], where: str) -> Voice:
    _check_place(record, text, ids, where)
    return Voice(Span(record.start, record.end), record.role, record.entity, record.status)


def _check_place(record: _Mention | _Voice, text: str, ids: set[str | None], where: str) -> None:
    _check_ranges([Span(record.start, record.end)], text, where)
    if record.entity not in ids:
        raise MeiError(f'{where}: no entity has the id {record.entity!r}. Add it to "entities", or fix the spelling.')


def _check_ranges(spans: Iterable[Span], text: str, where: str) -> None:
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            raise MeiError(f"{where}: {start}:{end} is not in the text. It needs 0 <= start < end <= {len(text)}.")


def _reviewed(document: _Document) -> tuple[Span, ...]:
    if document.reviewed is not None:
        return document.reviewed
    has_suggestions = any(mention.status == Status.SUGGESTED for mention in document.mentions)
    return () if has_suggestions else (Span(0, len(document.text)),)
