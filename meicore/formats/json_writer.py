"""Write our JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from meicore.formats.json_records import FORMAT
from meicore.story import Annotation, Entity, Mention, Story, Voice
from meicore.work import Work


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
