"""What each kind of edit changes in a desk's log. A plan is made while nobody else can write."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from meicore.store import Changes, Decision, Guess, Log, Review, Slot
from meicore.story import Entity, Role, Span, Status, Voice
from meicore.text import ranges
from meicore.workspace import cast
from meicore.workspace.binder import Binder
from meicore.workspace.finding import wording
from meicore.workspace.guesses import shown_in
from meicore.workspace.page import Edges


class Planner:
    def __init__(self, log: Log, binder: Binder) -> None:
        self._log = log
        self._binder = binder
        self.sheet = binder.sheet()

    def seating(self, entities: Sequence[Entity]) -> Changes:
        return Changes(cast=cast.seating(entities, self._log.cast))

    def adding(self, newcomers: Sequence[Entity]) -> Changes:
        """One that was renamed and removed comes back under that name with its id, and so with its decisions."""
        ids = {name: id_ for name, id_ in self._log.departed.items() if id_ not in self._log.cast}
        absent = (e for e in newcomers if not any(cast.is_same(e, member) for member in self.sheet.cast))
        returning = [replace(e, id=ids.get(e.name, e.id)) if e.id == e.name else e for e in absent]
        return self.seating(cast.adding(self.sheet.cast, returning))

    def deciding(self, decisions: Mapping[Span, Decision], voice: Voice | None = None) -> Changes:
        for entity in {decision.entity for decision in decisions.values()} | {voice.entity if voice else None}:
            if entity is not None:
                cast.member_of(self.sheet.cast, entity)
        return Changes(self._laying(decisions), voices=self._voicing(voice) if voice else {})

    def founding(self, name: str, spans: Iterable[Span], entities: Sequence[Entity] | None = None) -> Changes:
        """A new entity, with these mentions. It may be a namesake, so its id is one that has never been used."""
        present = self.sheet.cast if entities is None else entities
        used = {*self._log.cast, *(decision.entity or "" for decision in self._log.decisions.values())}
        newcomer = cast.founded(present, name, cast.free_id(" ".join(name.split()), used))
        changes = self.seating([*present, newcomer])
        changes.decisions = self._laying(dict.fromkeys(spans, Decision(newcomer.id)))
        return changes

    def editing(self, entity_id: str, name: str, aliases: Sequence[str], colour: int | None) -> Changes:
        changes = self.seating(cast.renaming(self.sheet.cast, entity_id, name, aliases))
        member = changes.cast[entity_id]
        changes.cast[entity_id] = member and member._replace(colour=colour)
        return changes

    def merging(self, source: str, target: str) -> Changes:
        changes = self.seating(cast.merging(self.sheet.cast, source, target))
        for span, decision in self._log.decisions.items():
            if decision.entity == source:
                changes.decisions[span] = decision._replace(entity=target)
            elif target in decision.ruled_out and source not in decision.ruled_out:
                changes.decisions[span] = decision._replace(ruled_out=decision.ruled_out - {target})
        changes.voices = {at: replace(v, entity=target) for at, v in self._log.voices.items() if v.entity == source}
        changes.reviews = self._merged_reviews(source, target)
        changes.guesses = self._moved_guesses(source, target)
        return changes

    def splitting(self, source: str, wordings: Collection[str], name: str) -> Changes:
        """The source's mentions, aliases and pins with these wordings go to a new entity."""
        moving, text = set(map(wording, wordings)), self.sheet.story.text
        old = cast.member_of(self.sheet.cast, source)
        aliases = tuple(alias for alias in old.aliases if wording(alias) not in moving)
        pins = tuple(pin for pin in old.pins if wording(text[pin.start : pin.end]) not in moving)
        entities = [replace(e, aliases=aliases, pins=pins) if e == old else e for e in self.sheet.cast]
        spans = [m.span for m in self.sheet.mentions() if m.entity == source and wording(m.text) in moving]
        return self.founding(name, spans, entities)

    def reviewing(self, passage: Span, seen: Mapping[Span, str], seen_cast: Collection[str]) -> Changes:
        """`seen` are the suggestions that were on show. Whatever has been decided since then stands."""
        entities = frozenset(entity for entity in seen_cast if entity in self._log.cast)
        accepted = {at: Decision(e) for at, e in seen.items() if self.sheet.page_at(at.start).shows(at, e)}
        pages = [page for page in self.sheet.pages if page.span.overlaps(passage)]
        outsiders: dict[Span, Decision | None] = {
            at: decision._replace(ruled_out=decision.ruled_out | entities)
            for page in pages
            for at, decision in page.layers.decisions.items()
            if decision.entity is None and decision.status != Status.REJECTED and passage.overlaps(at)
        }
        return Changes(outsiders | self._laying(accepted), reviews={Review(e, passage): True for e in entities})

    def _laying(self, decisions: Mapping[Span, Decision]) -> dict[Span, Decision | None]:
        """Each decision withdraws the earlier ones that it crosses."""
        nearby = self._binder.decisions_near(decisions)
        earlier = Edges(span for span, old in nearby.items() if old.status != Status.REJECTED)
        kept = (span for span, decision in decisions.items() if decision.status != Status.REJECTED)
        crossed = (other for span in kept for other in earlier.crossing(span))
        return {**dict.fromkeys(crossed), **_ruling_out(decisions, self._log.cast)}

    def _voicing(self, voice: Voice) -> dict[tuple[Span, Role], Voice | None]:
        """Ranges may nest. An earlier one that this crosses is cut back to make room."""
        changes: dict[tuple[Span, Role], Voice | None] = {}
        for (span, role), old in self._log.voices.items():
            if role == voice.role and span.crosses(voice.span):
                is_first = span.start < voice.span.start
                rest = Span(span.start, voice.span.start) if is_first else Span(voice.span.end, span.end)
                changes |= {(span, role): None, (rest, role): replace(old, span=rest)}
        return changes | {(voice.span, voice.role): voice}

    def _merged_reviews(self, source: str, target: str) -> dict[Review, bool | None]:
        """A passage stays complete only if it was so for both."""
        both = [[review.span for review in self._log.reviews if review.entity == e] for e in (source, target)]
        shared = ranges.common(Span(0, len(self.sheet.story.text)), both)
        withdrawn = dict.fromkeys(review for review in self._log.reviews if review.entity in (source, target))
        return withdrawn | {Review(target, span): True for span in shared}

    def _moved_guesses(self, source: str, target: str) -> dict[Slot, Guess | None]:
        run = self.sheet.run
        shown = shown_in(self.sheet, Span(0, len(self.sheet.story.text)), run.id).items() if run else ()
        return {slot: guess._replace(entity=target) for slot, guess in shown if guess.entity == source}


def _ruling_out(decisions: Mapping[Span, Decision], ids: Iterable[str]) -> dict[Span, Decision]:
    present = frozenset(ids)
    return {
        span: d._replace(ruled_out=present) if d.entity is None and d.status != Status.REJECTED else d
        for span, d in decisions.items()
    }
