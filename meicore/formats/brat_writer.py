"""Write brat's standoff format. Each entity is a type, so that brat gives it a colour and a place in its menu."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from meicore.formats.brat import pack
from meicore.formats.tokens import starting_in
from meicore.story import Annotation, Mention, Span

_ON_ONE_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_LONGEST_NAME = 60
_SETTINGS = "\n[relations]\n<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n\n[events]\n\n[attributes]\n"


def dumps(annotation: Annotation) -> str:
    """The .ann file alone, whose offsets point into the story's text."""
    return "".join(_lines(annotation, annotation.cast_mentions, 0))


def dump_archive(annotation: Annotation, passages: Sequence[Span] | None = None) -> bytes:
    """A collection that brat can open, with a document for each passage: by default, the whole text."""
    stem = re.sub(r"\W+", "_", annotation.story.title).strip("_")[:_LONGEST_NAME] or "story"
    files = {
        "annotation.conf": "".join(f"{line}\n" for line in ["[entities]", *_types(annotation).values()]) + _SETTINGS
    }
    mentions, text = annotation.cast_mentions, annotation.text
    for number, passage in enumerate(p for p in passages or [Span(0, len(text))] if text[slice(*p)].strip()):
        name = f"{stem}-{number + 1}" if number else stem
        inside = [mention for mention in starting_in(mentions, passage) if mention.end <= passage.end]
        files[f"{name}.txt"] = text[slice(*passage)]
        files[f"{name}.ann"] = "".join(_lines(annotation, inside, passage.start))
    return pack({name: content.encode() for name, content in files.items()})


def _lines(annotation: Annotation, mentions: Sequence[Mention], offset: int) -> Iterator[str]:
    """A type has only a few characters to choose from, so a note on each entity's first mention gives its name."""
    types = _types(annotation)
    unnoted: dict[str | None, str] = {entity.id: " ".join(entity.name.split()) for entity in annotation.entities}
    for number, mention in enumerate(mentions, start=1):
        if pieces := list(_ON_ONE_LINE.finditer(annotation.text, *mention.span)):
            places = ";".join(f"{piece.start() - offset} {piece.end() - offset}" for piece in pieces)
            yield f"T{number}\t{types[mention.entity]} {places}\t{' '.join(piece[0] for piece in pieces)}\n"
            if name := unnoted.pop(mention.entity, None):
                yield f"#{number}\tAnnotatorNotes T{number}\t{types[mention.entity]} = {name}\n"


def _types(annotation: Annotation) -> dict[str | None, str]:
    return {entity.id: f"{_plain(entity.name)}-{place}" for place, entity in enumerate(annotation.entities)}


def _plain(name: str) -> str:
    unaccented = normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[A-Za-z0-9]+", unaccented))[:_LONGEST_NAME] or "Entity"
