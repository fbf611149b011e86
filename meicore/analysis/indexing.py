"""From an annotation to the book that the analyses read."""

from collections.abc import Sequence

import numpy as np

from meicore.analysis.book import KINDS, MENTION, NARRATION, NARRATOR, QUOTATION, SOMEONE_ELSE, Book, Character
from meicore.analysis.prose import Array, Section, read_prose
from meicore.analysis.voices import addressees, containing, quotation_spans, voiced
from meicore.evaluation.kinds import kind_of
from meicore.story import Annotation, Entity, Role, Span, Status
from meicore.text import ranges


def index(annotation: Annotation) -> Book:
    """Index a tagged story. Rejected spans, and mentions of anyone outside the cast, are left out."""
    prose, chapters = read_prose(annotation.story)
    numbers: dict[str | None, int] = {entity.id: number for number, entity in enumerate(annotation.entities)}
    mentions = _mentions(annotation, numbers)
    spans = quotation_spans(annotation)
    quotations = np.zeros(len(spans), QUOTATION)
    quotations["start"], quotations["end"] = np.array(spans, int).reshape(-1, 2).T
    for rows in (mentions, quotations):
        rows["chapter"] = _chapters_at(chapters, rows["start"])
    quotations["speaker"] = voiced(quotations, annotation.voices, Role.SPEAKER, numbers)
    derived = addressees(prose, quotations, mentions)
    quotations["addressee"] = voiced(quotations, annotation.voices, Role.ADDRESSEE, numbers, otherwise=derived)
    mentions["speaker"] = np.append(quotations["speaker"], NARRATION)[containing(quotations, mentions["start"])]
    unreviewed = ranges.subtract(Span(0, len(annotation.text)), [*annotation.reviewed, *annotation.story.excluded])
    is_checked = not any(map(prose.words_in, unreviewed))
    characters = characters_of(annotation.entities)
    return Book(annotation.story.title, characters, prose, chapters, mentions, quotations, is_checked)


def characters_of(entities: Sequence[Entity]) -> tuple[Character, ...]:
    """Namesakes get a number after their name."""
    taken, characters = {NARRATOR, SOMEONE_ELSE}, []
    for entity in entities:
        names = (entity.name if count == 1 else f"{entity.name} ({count})" for count in range(1, len(taken) + 2))
        taken.add(name := next(name for name in names if name not in taken))
        characters.append(Character(entity.id, name, entity.aliases))
    return tuple(characters)


def _mentions(annotation: Annotation, numbers: dict[str | None, int]) -> Array:
    kept = annotation.cast_mentions
    kinds = {text: KINDS.index(kind_of(text)) for text in {mention.text for mention in kept}}
    rows = np.zeros(len(kept), MENTION)
    rows["start"], rows["end"] = [m.start for m in kept], [m.end for m in kept]
    rows["character"], rows["kind"] = [numbers[m.entity] for m in kept], [kinds[m.text] for m in kept]
    rows["checked"] = [m.status != Status.SUGGESTED for m in kept]
    rows["confidence"] = np.where(rows["checked"], 1, np.array([m.confidence for m in kept], float))
    return rows


def _chapters_at(chapters: Sequence[Section], offsets: Array) -> Array:
    return np.searchsorted([chapter.start for chapter in chapters], offsets, side="right") - 1 + chapters[0].number
