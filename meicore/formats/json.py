"""Our own JSON, which holds all of an Annotation, and all of an annotator's Work."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC
from itertools import pairwise
from typing import TypeVar

from pydantic import ValidationError

from meicore.errors import MeiError
from meicore.formats.files import decode
from meicore.formats.json_records import (
    FORMAT,
    CastRecord,
    DocumentRecord,
    MentionRecord,
    Record,
    VersionRecord,
    VoiceRecord,
)
from meicore.formats.json_writer import dumps
from meicore.story import Annotation, Chapter, Entity, Matter, Mention, Span, Status, Story, Voice
from meicore.work import Origin, Seat, Work

__all__ = ["dumps", "loads", "loads_cast", "loads_work"]

_R = TypeVar("_R", bound=Record)


def loads(data: str | bytes, filename: str = "The file") -> Annotation:
    return loads_work(data, filename).annotation


def loads_work(data: str | bytes, filename: str = "The file") -> Work:
    document = _parse(DocumentRecord, data, filename)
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
    cast = _parse(CastRecord, data, filename)
    return _entities(cast, filename), cast.text


def _parse(record: type[_R], data: str | bytes, filename: str) -> _R:
    text = decode(data, filename) if isinstance(data, bytes) else data
    try:
        # The version comes first: a newer file may differ in any other field.
        if (version := VersionRecord.model_validate_json(text).format) > FORMAT:
            raise MeiError(f"{filename} is in format {version}, and this version reads {FORMAT}. Update MEI Workbench.")
        return record.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"]).lstrip(".")
        where = f"{filename}, {place}" if place else filename
        raise MeiError(f"{where}: {problem['msg']}. It should be JSON as MEI Workbench writes it.") from None


def _annotation(document: DocumentRecord, filename: str) -> Annotation:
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


def _story(document: DocumentRecord, filename: str) -> Story:
    sections = tuple(Chapter(section.start, section.title) for section in document.sections)
    if any(a >= b for a, b in pairwise([-1, *(section.start for section in sections), len(document.text)])):
        raise MeiError(f"{filename}, sections: each must start in the text, and after the one before. Fix the starts.")
    matter = tuple(Matter(Span(m.start, m.end), m.kind) for m in document.matter)
    return Story(document.text, document.title or "", document.excluded, sections, matter)


def _origin(document: DocumentRecord) -> Origin:
    changed_at = document.changed_at and document.changed_at.replace(tzinfo=document.changed_at.tzinfo or UTC)
    return Origin(document.annotator, document.annotator_id, changed_at, document.gold, document.began_as)


def _entities(cast: CastRecord, filename: str) -> tuple[Entity, ...]:
    entities = tuple(Entity(e.name, e.id or "", e.aliases, e.narrator, e.pins) for e in cast.entities)
    for id_, count in Counter(entity.id for entity in entities).items():
        if count > 1:
            raise MeiError(f'{filename} has {count} entities with the id {id_!r}. Give each an "id" of its own.')
    for entity in entities:
        _check_ranges(entity.pins, cast.text or "", f"{filename}, a pin of {entity.name!r}")
    return entities


def _mentions(records: Iterable[MentionRecord], text: str, ids: set[str | None], where: str) -> tuple[Mention, ...]:
    return tuple(_mention(record, text, ids, f"{where}[{index}]") for index, record in enumerate(records))


def _mention(record: MentionRecord, text: str, ids: set[str | None], where: str) -> Mention:
    _check_place(record, text, ids, where)
    words = text[record.start : record.end]
    if record.text is not None and record.text != words:
        raise MeiError(
            f"{where}: the text at {record.start}:{record.end} is {words[:80]!r}, not {record.text[:80]!r}. "
            "Offsets count code points, and a CRLF is two."
        )
    return Mention(record.start, record.end, words, record.entity, record.confidence, record.status)


def _voice(record: VoiceRecord, text: str, ids: set[str | None], where: str) -> Voice:
    _check_place(record, text, ids, where)
    return Voice(Span(record.start, record.end), record.role, record.entity, record.status)


def _check_place(record: MentionRecord | VoiceRecord, text: str, ids: set[str | None], where: str) -> None:
    _check_ranges([Span(record.start, record.end)], text, where)
    if record.entity not in ids:
        raise MeiError(f'{where}: no entity has the id {record.entity!r}. Add it to "entities", or fix the spelling.')


def _check_ranges(spans: Iterable[Span], text: str, where: str) -> None:
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            raise MeiError(f"{where}: {start}:{end} is not in the text. It needs 0 <= start < end <= {len(text)}.")


def _reviewed(document: DocumentRecord) -> tuple[Span, ...]:
    if document.reviewed is not None:
        return document.reviewed
    has_suggestions = any(mention.status == Status.SUGGESTED for mention in document.mentions)
    return () if has_suggestions else (Span(0, len(document.text)),)
