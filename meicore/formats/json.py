"""Our own JSON, which holds all of an Annotation."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from meicore.errors import MeiError
from meicore.formats.files import decode
from meicore.story import Annotation, Entity, Mention, Span, Status, Story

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


class _Mention(_Record):
    start: int
    end: int
    text: str | None = None
    entity: str | None
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    status: Status = Status.CHECKED


class _Cast(_Record):
    text: str | None = None
    entities: tuple[_Entity, ...]


class _Document(_Cast):
    title: str | None = None
    text: str
    excluded: tuple[Span, ...] = ()
    reviewed: tuple[Span, ...] | None = None
    model: str | None = None
    model_version: str | None = None
    mentions: tuple[_Mention, ...]


_R = TypeVar("_R", bound=_Record)


def dumps(annotation: Annotation) -> str:
    """One entity or mention a line, so that a file can be read, edited and compared."""
    fields = {
        "format": _compact(FORMAT),
        "title": _compact(annotation.story.title),
        "model": _compact(annotation.model),
        "model_version": _compact(annotation.model_version),
        "text": _compact(annotation.text),
        "excluded": _compact(annotation.story.excluded),
        "reviewed": _compact(annotation.reviewed),
        "entities": _one_a_line(_entity_fields(entity) for entity in annotation.entities),
        "mentions": _one_a_line(_mention_fields(mention) for mention in annotation.mentions),
    }
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in fields.items()) + "\n}\n"


def loads(data: str | bytes, filename: str = "The file") -> Annotation:
    document = _parse(_Document, data, filename)
    story = Story(document.text, document.title or "", document.excluded)
    entities = _entities(document, filename)
    _check_ranges([*story.excluded, *(document.reviewed or ())], story.text, f"{filename}, a range")
    ids = {entity.id for entity in entities}
    mentions = tuple(
        _mention(record, story.text, ids, f"{filename}, mentions[{index}]")
        for index, record in enumerate(document.mentions)
    )
    _check_nesting(mentions, filename)
    return Annotation(story, entities, mentions, _reviewed(document), document.model, document.model_version)


def loads_cast(data: str | bytes, filename: str) -> tuple[tuple[Entity, ...], str | None]:
    """Only the entities, and the text that their pins point into if the file has one."""
    cast = _parse(_Cast, data, filename)
    return _entities(cast, filename), cast.text


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _one_a_line(records: Iterable[object]) -> str:
    lines = ",\n".join(f"    {_compact(record)}" for record in records)
    return f"[\n{lines}\n  ]" if lines else "[]"


def _entity_fields(entity: Entity) -> dict[str, Any]:
    return {field: getattr(entity, field) for field in _Entity.model_fields}


def _mention_fields(mention: Mention) -> dict[str, Any]:
    fields = {field: getattr(mention, field) for field in _Mention.model_fields}
    if mention.confidence is None:
        del fields["confidence"]
    return fields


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
        raise MeiError(f"{where}: {problem['msg']}. It should be JSON like that which `mei tag` writes.") from None


def _entities(cast: _Cast, filename: str) -> tuple[Entity, ...]:
    entities = tuple(Entity(e.name, e.id or "", e.aliases, e.narrator, e.pins) for e in cast.entities)
    for id_, count in Counter(entity.id for entity in entities).items():
        if count > 1:
            raise MeiError(f'{filename} has {count} entities with the id {id_!r}. Give each an "id" of its own.')
    for entity in entities:
        _check_ranges(entity.pins, cast.text or "", f"{filename}, a pin of {entity.name!r}")
    return entities


def _mention(record: _Mention, text: str, ids: set[str], where: str) -> Mention:
    _check_ranges([Span(record.start, record.end)], text, where)
    words = text[record.start : record.end]
    if record.text is not None and record.text != words:
        raise MeiError(
            f"{where}: the text at {record.start}:{record.end} is {words[:80]!r}, not {record.text[:80]!r}. "
            "Offsets count code points, and a CRLF is two."
        )
    if record.entity is not None and record.entity not in ids:
        raise MeiError(f'{where}: no entity has the id {record.entity!r}. Add it to "entities", or fix the spelling.')
    return Mention(record.start, record.end, words, record.entity, record.confidence, record.status)


def _check_ranges(spans: Iterable[Span], text: str, where: str) -> None:
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            raise MeiError(f"{where}: {start}:{end} is not in the text. It needs 0 <= start < end <= {len(text)}.")


def _check_nesting(mentions: Iterable[Mention], filename: str) -> None:
    enclosing: list[Span] = []
    standing = (mention.span for mention in mentions if mention.status != Status.REJECTED)
    for span in sorted(standing, key=lambda span: (span.start, -span.end)):
        while enclosing and enclosing[-1].end <= span.start:
            enclosing.pop()
        if enclosing and (outer := enclosing[-1]).crosses(span):
            raise MeiError(
                f"{filename}: the mentions at {outer.start}:{outer.end} and {span.start}:{span.end} cross. "
                "Resize one so that they nest or stand apart."
            )
        enclosing.append(span)


def _reviewed(document: _Document) -> tuple[Span, ...]:
    if document.reviewed is not None:
        return document.reviewed
    has_suggestions = any(mention.status == Status.SUGGESTED for mention in document.mentions)
    return () if has_suggestions else (Span(0, len(document.text)),)
