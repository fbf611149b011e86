"""Move work onto a corrected text, and say what could not move."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from meicore.story import Entity, Mention, Span, Status, Story, Voice
from meicore.text import ranges
from meicore.text.alignment import Alignment
from meicore.text.context import window
from meicore.work import Work
from meicore.workspace.page import MAX_MENTION_CHARACTERS

_CONTEXT_CHARACTERS = 40


class Note(NamedTuple):
    """Something that did not move, or that did and is worth a look."""

    what: str
    words: str
    fate: str
    context: str
    annotator: str = ""

    def __str__(self) -> str:
        return f"{self.annotator and self.annotator + ': '}{self.what} “{self.words}” {self.fate}, in “{self.context}”"


def note(what: str, text: str, span: Span, fate: str) -> Note:
    shown = Span(span.start, min(span.end, span.start + 2 * _CONTEXT_CHARACTERS))
    words, context = (
        " ".join(text[slice(*part)].split()) for part in (shown, window(text, shown, _CONTEXT_CHARACTERS))
    )
    return Note(what, words, fate, context)


def carry(work: Work, story: Story, alignment: Alignment | None = None) -> tuple[Work, list[Note]]:
    """The same work on `story`, whose text is a correction of the work's own."""
    if work.annotation.text == story.text:
        return replace(work, annotation=replace(work.annotation, story=story)), []
    move = _Move(work, alignment or Alignment(work.annotation.text, story.text))
    return move.onto(story), move.notes


def fitting(mentions: Iterable[Mention]) -> tuple[list[Mention], list[Mention]]:
    """Those that a desk can hold, in reading order, and those that are too long, or repeat or cross another."""
    kept: dict[Span, Mention] = {}
    unfit: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: mention.status == Status.SUGGESTED):
        if mention.span in kept or len(mention.text) > MAX_MENTION_CHARACTERS:
            unfit.append(mention)
        else:
            kept[mention.span] = mention
    ordered = sorted(kept.values(), key=lambda mention: (mention.start, -mention.end))
    crossing = set(_crossing(ordered))
    return [m for m in ordered if m not in crossing], [*unfit, *(m for m in ordered if m in crossing)]


def _crossing(ordered: Sequence[Mention]) -> Iterator[Mention]:
    """Of two that cross, a suggestion gives way, or else the later."""
    unclosed: list[Mention] = []
    for mention in (mention for mention in ordered if mention.status != Status.REJECTED):
        unclosed = [earlier for earlier in unclosed if earlier.end > mention.start]
        rivals = [earlier for earlier in unclosed if earlier.span.crosses(mention.span)]
        if rivals and (mention.status == Status.SUGGESTED or any(r.status != Status.SUGGESTED for r in rivals)):
            yield mention
        else:
            yield from rivals
            unclosed = [*(earlier for earlier in unclosed if earlier not in rivals), mention]


class _Move:
    def __init__(self, work: Work, alignment: Alignment) -> None:
        self._work = work
        self._alignment = alignment
        self._names: dict[str | None, str] = {entity.id: entity.name for entity in work.annotation.entities}
        self.notes: list[Note] = []

    def onto(self, story: Story) -> Work:
        work, old = self._work, self._work.annotation
        annotation = replace(
            old,
            story=story,
            entities=tuple(map(self._entity, old.entities)),
            mentions=self._mentions(old.mentions),
            voices=tuple(filter(None, map(self._voice, old.voices))),
            reviewed=self._reviewed(old.reviewed),
        )
        self._note_new_writing(span for spans in (old.reviewed, *work.reviews.values()) for span in spans)
        return replace(
            work,
            annotation=annotation,
            reviews={entity: self._reviewed(spans) for entity, spans in work.reviews.items()},
            ruled_out={at: ids for span, ids in work.ruled_out.items() if (at := self._alignment.phrase(span))},
            dormant=self._mentions(work.dormant),
        )

    def _entity(self, entity: Entity) -> Entity:
        pins = {pin: self._alignment.phrase(pin) for pin in entity.pins}
        for pin in (pin for pin, moved in pins.items() if moved is None):
            self.notes.append(note(f"the pin of {entity.name}", self._alignment.old, pin, "could not move"))
        return replace(entity, pins=tuple(filter(None, pins.values())))

    def _mentions(self, mentions: Sequence[Mention]) -> tuple[Mention, ...]:
        # Where two land on one span, the one whose words are unchanged has it.
        moved = sorted(((m, self._mention(m)) for m in mentions), key=lambda pair: not _reads_the_same(*pair))
        kept = fitting(new for _, new in moved if new)[0]
        arrived = set(map(id, kept))
        for old, new in moved:
            if new is None or id(new) not in arrived:
                self.notes.append(note(self._described(old), self._alignment.old, old.span, "could not move"))
            elif old.status != Status.SUGGESTED and not _reads_the_same(old, new):
                fate = f"now reads “{' '.join(new.text.split())}”"
                self.notes.append(note(self._described(old), self._alignment.old, old.span, fate))
        return tuple(kept)

    def _mention(self, mention: Mention) -> Mention | None:
        at = self._alignment.phrase(mention.span)
        return (
            None if at is None else replace(mention, start=at.start, end=at.end, text=self._alignment.new[slice(*at)])
        )

    def _described(self, mention: Mention) -> str:
        if mention.status == Status.REJECTED:
            return "the decision that there is no mention at"
        kind = "suggested" if mention.status == Status.SUGGESTED else "checked"
        return f"the {kind} mention of {self._names.get(mention.entity, mention.entity or 'someone else')}"

    def _voice(self, voice: Voice) -> Voice | None:
        if span := self._alignment.passage(voice.span):
            return replace(voice, span=span)
        if voice.status != Status.SUGGESTED:
            self.notes.append(note(f"the {voice.role} of", self._alignment.old, voice.span, "could not move"))
        return None

    def _reviewed(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        """Nobody has reviewed new writing."""
        moved = ranges.merge(filter(None, map(self._alignment.passage, spans)))
        whole = Span(0, len(self._alignment.new))
        return tuple(ranges.common(whole, [moved, ranges.subtract(whole, self._alignment.added)]))

    def _note_new_writing(self, reviewed: Iterable[Span]) -> None:
        moved = ranges.merge(filter(None, map(self._alignment.passage, reviewed)))
        for added in self._alignment.added:
            if any(map(added.overlaps, moved)):
                self.notes.append(note("the new writing", self._alignment.new, added, "has yet to be reviewed"))


def _reads_the_same(old: Mention, new: Mention | None) -> bool:
    return new is not None and old.text.split() == new.text.split()
