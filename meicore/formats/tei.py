"""Write TEI P5: the cast as a list of persons, mentions as <rs>, and speech as <said>."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from meicore.errors import MeiError
from meicore.story import Annotation, Mention, Role, Span, Status
from meicore.text import ranges
from meicore.text.breaks import GAP

_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Mark(NamedTuple):
    span: Span
    tag: str
    attributes: dict[str, str]


def dumps(annotation: Annotation) -> str:
    ids: dict[str | None, str] = {entity.id: f"e{number}" for number, entity in enumerate(annotation.entities, 1)}
    mentions = annotation.cast_mentions
    paragraphs = _paragraphs(annotation, mentions)
    marks = [
        *(_Mark(paragraph, "p", {}) for paragraph in paragraphs),
        *_speeches(annotation, ids, paragraphs, mentions),
        *(_Mark(mention.span, "rs", _attributes(mention, ids)) for mention in mentions),
    ]
    root = Element("TEI", xmlns=_NAMESPACE)
    root.append(_header(annotation, ids))
    body = _path(root, "text", "body")
    indent(root)
    _fill(body, annotation.text, sorted(marks, key=lambda mark: (mark.span.start, -mark.span.end)))
    document = _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _header(annotation: Annotation, ids: Mapping[str | None, str]) -> Element:
    header = Element("teiHeader")
    description = SubElement(header, "fileDesc")
    titles = SubElement(description, "titleStmt")
    SubElement(titles, "title").text = annotation.story.title
    suggester = " ".join(filter(None, (annotation.model, annotation.model_version))) or "A model"
    for id_, did, who in (("model", "Suggested, and not checked", suggester), ("annotator", "Checked", "An annotator")):
        statement = SubElement(titles, "respStmt", {"xml:id": id_})
        SubElement(statement, "resp").text, SubElement(statement, "name").text = did, who
    _path(description, "publicationStmt", "p").text = "Exported from MEI Workbench."
    _path(description, "sourceDesc", "p").text = "The text as it was imported."
    if annotation.entities:
        people = _path(header, "profileDesc", "particDesc", "listPerson")
        for entity in annotation.entities:
            person = SubElement(people, "person", {"xml:id": ids[entity.id]})
            person.attrib |= {"role": "narrator"} if entity.narrator else {}
            SubElement(person, "persName").text = entity.name
            for alias in entity.aliases:
                SubElement(person, "persName", type="alias").text = alias
    return header


def _path(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent


def _attributes(mention: Mention, ids: Mapping[str | None, str]) -> dict[str, str]:
    certainty = {} if mention.confidence is None else {"cert": f"{mention.confidence:.3f}"}
    return {"ref": f"#{ids[mention.entity]}", "resp": _responsible(mention.status), **certainty}


def _responsible(status: Status) -> str:
    return "#model" if status == Status.SUGGESTED else "#annotator"


def _paragraphs(annotation: Annotation, mentions: Sequence[Mention]) -> list[Span]:
    """Excluded matter is left out, and no paragraph ends inside a mention."""
    text = annotation.text
    breaks = [*annotation.story.excluded, *(Span(*gap.span()) for gap in GAP.finditer(text))]
    told = [span for span in ranges.subtract(Span(0, len(text)), breaks) if text[slice(*span)].strip()]
    return ranges.merge([*told, *(mention.span for mention in mentions)])


def _speeches(
    annotation: Annotation, ids: Mapping[str | None, str], paragraphs: Sequence[Span], mentions: Sequence[Mention]
) -> Iterator[_Mark]:
    """A piece for each paragraph. XML must nest, so a piece is widened to hold any mention that it would cut."""
    held = ranges.merge(mention.span for mention in mentions)
    voices = (
        v for v in annotation.voices if v.role == Role.SPEAKER and v.entity in ids and v.status != Status.REJECTED
    )
    done = 0
    for voice in sorted(voices, key=lambda voice: (voice.span.start, -voice.span.end)):
        for paragraph in _overlapping(paragraphs, voice.span):
            piece = Span(max(voice.span.start, paragraph.start, done), min(voice.span.end, paragraph.end))
            if piece.start < piece.end:
                [piece] = ranges.merge([piece, *_overlapping(held, piece)])
                done = piece.end
                yield _Mark(piece, "said", {"who": f"#{ids[voice.entity]}", "resp": _responsible(voice.status)})


def _overlapping(spans: Sequence[Span], other: Span) -> Sequence[Span]:
    return spans[slice(*ranges.touched(spans, other))]


def _fill(body: Element, text: str, marks: Sequence[_Mark]) -> None:
    """`marks` come outer first. Only text inside a paragraph is written."""
    enclosing: list[tuple[Element, Span]] = []
    position = 0

    def write_to(end: int) -> None:
        nonlocal position
        if enclosing and len(parent := enclosing[-1][0]):
            parent[-1].tail = text[position:end]
        elif enclosing:
            enclosing[-1][0].text = text[position:end]
        position = end

    def close_before(start: int) -> None:
        while enclosing and enclosing[-1][1].end <= start:
            write_to(enclosing[-1][1].end)
            enclosing.pop()

    for span, tag, attributes in marks:
        close_before(span.start)
        if enclosing and not enclosing[-1][1].contains(span):
            raise MeiError(f"The mention at {span.start}:{span.end} crosses another, which TEI cannot hold. Resize it.")
        write_to(span.start)
        enclosing.append((SubElement(enclosing[-1][0] if enclosing else body, tag, attributes), span))
    close_before(len(text))
    for paragraph in body:
        body.text = paragraph.tail = "\n"
