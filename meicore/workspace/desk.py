"""One annotator's work on one story. Every edit is stored as it is made, and is one step to undo."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence

from meicore.errors import MeiError
from meicore.store import Changes, Decision, DeskRecord, GoldRecord, Member, Review, Stamp, Store
from meicore.story import Annotation, Entity, Mention, Role, Span, Status, Voice
from meicore.text import ranges
from meicore.workspace import cast, layout
from meicore.workspace.sheet import MAX_MENTION_CHARACTERS, Layers, Page, Sheet, as_mention, is_open, near


class Desk:
    def __init__(self, store: Store, record: DeskRecord) -> None:
        self._store = store
        self._log = store.log(record.id)
        self.record = record
        self.story = store.story(record.revision_id)
        self._whole = Span(0, len(self.story.text))
        self._spans = layout.paginate(self.story)
        self._suggestions: list[list[Mention]] = [[] for _ in self._spans]
        self._sheet: Sheet | None = None
        self._shown_action = 0

    def sheet(self) -> Sheet:
        """The desk as the database now has it."""
        with self._log.lock:
            self._log.refresh()
            run, old = self._store.latest_run(self.record.id), self._sheet
            if old and (old.run, self._shown_action) == (run, self._log.last_action):
                return old
            if run and (old is None or old.run != run):
                self._suggestions = self._by_page(self._store.suggestions(run.id, self.story.text))
            reviewed = {entity: self._reviewed_for(entity) for entity in self._log.cast}
            self._shown_action = self._log.last_action
            self._sheet = Sheet(
                self.story,
                tuple(sorted(self._log.cast.values(), key=lambda member: member.number)),
                run,
                tuple(self._pages(reviewed, old.pages if old else [None] * len(self._spans))),
                tuple(ranges.common(self._whole, reviewed.values())) if reviewed else (),
                self._log.undo_label,
                self._log.redo_label,
                tuple(v for _, v in sorted(self._log.voices.items()) if v.entity in (None, *self._log.cast)),
            )
            return self._sheet

    def fixed_points(self) -> tuple[tuple[Entity, ...], list[Mention]]:
        """The cast, and the decisions that still bind it, for the linker."""
        with self._log.lock:
            entities = self.sheet().cast
            return entities, [
                as_mention(self.story.text, span, decision)
                for span, decision in sorted(self._live_decisions().items())
                if not any(is_open(decision, entity.id) for entity in entities)
            ]

    def show(self, result: Annotation) -> None:
        """Replace the suggestions with a model's result."""
        self._log.refresh()
        self._store.add_run(self.record.id, result, self._log.basis)

    def bookmarked_page(self) -> int:
        return self._page_at(self._store.bookmark(self.record.id))

    def bookmark_page(self, page: int) -> None:
        self._store.set_bookmark(self.record.id, self._spans[page].start)

    def add_entities(self, entities: Sequence[Entity]) -> None:
        """Those that are in the cast already are skipped."""
        self._edit_cast("adding to the cast", lambda present: cast.adding(present, entities))

    def remove_entity(self, entity_id: str) -> None:
        """Its decisions lie dormant, and return with it."""
        self._edit_cast("removing from the cast", lambda present: [e for e in present if e.id != entity_id])

    def set_narrator(self, entity_id: str | None) -> None:
        self._edit_cast("choosing the narrator", lambda present: cast.narrated_by(present, entity_id))

    def set_voice(self, span: Span, role: Role, entity: str | None, stamp: Stamp | None = None) -> None:
        voices: dict[tuple[Span, Role], Voice | None] = {(span, role): Voice(span, role, entity, Status.CHECKED)}
        self._log.append(f"choosing the {role}", lambda: Changes(voices=voices), stamp)

    def assign(self, spans: Sequence[Span], entity: str | None, stamp: Stamp | None = None) -> None:
        """Decide that the spans mention this entity, or with None someone outside the cast."""
        self.decide(dict.fromkeys(spans, Decision(entity)), stamp)

    def reject(self, spans: Sequence[Span], stamp: Stamp | None = None) -> None:
        self.decide(dict.fromkeys(spans, Decision(None, Status.REJECTED)), stamp)

    def decide(self, decisions: Mapping[Span, Decision], stamp: Stamp | None = None) -> None:
        """Decide several spans in one step. Each withdraws the earlier decisions that it crosses."""
        trimmed = {self._trim(span): decision for span, decision in decisions.items()}
        kept = [span for span, decision in trimmed.items() if decision.status != Status.REJECTED]
        if any(span.crosses(other) for span in kept for other in kept):
            raise MeiError("Mentions may nest but not cross. Mark these one at a time.")
        self._log.append("a correction", lambda: Changes(self._deciding(trimmed)), stamp)

    def review(self, page: int | None, seen_run: int | None, stamp: Stamp | None = None) -> None:
        """Declare a page, or with None the whole story, complete as shown with the suggestions of `seen_run`."""
        label = "the review of the story" if page is None else f"the review of page {page + 1}"
        self._log.append(label, lambda: self._reviewing(page, seen_run), stamp)

    def undo(self, stamp: Stamp | None = None) -> None:
        self._log.undo(stamp)

    def redo(self, stamp: Stamp | None = None) -> None:
        self._log.redo(stamp)

    def golds(self) -> list[GoldRecord]:
        return self._store.golds(self.record.revision_id)

    def gold(self, gold_id: int) -> Annotation:
        return self._store.gold(gold_id)

    def save_gold(self, name: str) -> int:
        gold = self.sheet().gold()
        if not name.strip():
            raise MeiError("Give this gold a name, so that you can tell it from later versions.")
        if not gold.reviewed:
            raise MeiError("Gold holds only reviewed passages, and there are none yet. Review a page first.")
        return self._store.add_gold(self.record, name.strip(), gold)

    def restore_gold(self, gold_id: int) -> None:
        """Replace the cast, decisions and reviews with those of a saved gold."""
        gold = self.gold(gold_id)
        if gold.text != self.story.text:
            raise MeiError("That gold belongs to another text. Choose one that was saved for this story.")
        self._log.append("restoring gold", lambda: self._restoring(gold))

    def _pages(self, reviewed: Mapping[str, list[Span]], old_pages: Sequence[Page | None]) -> Iterable[Page]:
        decisions = self._live_decisions()
        decided = sorted(decisions)
        for span, suggestions, old in zip(self._spans, self._suggestions, old_pages, strict=True):
            layers = Layers(
                suggestions,
                {at: decisions[at] for at in near(decided, span)},
                {entity: [part for part in parts if part.overlaps(span)] for entity, parts in reviewed.items()},
            )
            yield old if old and old.layers == layers else Page(self.story.text, span, layers)

    def _live_decisions(self) -> dict[Span, Decision]:
        present = {None, *self._log.cast}
        return {span: decision for span, decision in self._log.decisions.items() if decision.entity in present}

    def _reviewed_for(self, entity: str) -> list[Span]:
        return ranges.merge(review.span for review in self._log.reviews if review.entity == entity)

    def _page_at(self, offset: int) -> int:
        return max(0, bisect_right(self._spans, offset, key=lambda span: span.start) - 1)

    def _by_page(self, mentions: Iterable[Mention]) -> list[list[Mention]]:
        pages: list[list[Mention]] = [[] for _ in self._spans]
        for mention in mentions:
            pages[self._page_at(mention.start)].append(mention)
        return pages

    def _trim(self, span: Span) -> Span:
        text = self.story.text[span.start : span.end]
        if not text.strip() or not self._spans[self._page_at(span.start)].overlaps(span) or span.end > self._whole.end:
            raise MeiError("There are no words of the story there. Select the words that make up the mention.")
        if len(text) > MAX_MENTION_CHARACTERS:
            raise MeiError(f"A mention is at most {MAX_MENTION_CHARACTERS:,} characters long. Select fewer words.")
        return Span(span.end - len(text.lstrip()), span.start + len(text.rstrip()))

    def _edit_cast(self, label: str, edit: Callable[[Sequence[Entity]], Sequence[Entity]]) -> None:
        self._log.append(label, lambda: Changes(cast=self._seating(edit(self.sheet().cast))))

    def _seating(self, entities: Sequence[Entity]) -> dict[str, Member | None]:
        return {**dict.fromkeys(self._log.cast), **cast.numbered(entities, self._log.cast)}

    def _deciding(self, decisions: Mapping[Span, Decision]) -> dict[Span, Decision | None]:
        if any(decision.entity not in (None, *self._log.cast) for decision in decisions.values()):
            raise MeiError("That entity is no longer in the cast. Add it again, or choose another.")
        earlier = sorted(span for span, old in self._log.decisions.items() if old.status != Status.REJECTED)
        kept = (span for span, decision in decisions.items() if decision.status != Status.REJECTED)
        crossed = (other for span in kept for other in near(earlier, span) if other.crosses(span))
        return {**dict.fromkeys(crossed), **_ruling_out(decisions, self._log.cast)}

    def _reviewing(self, page: int | None, seen_run: int | None) -> Changes:
        sheet = self.sheet()
        if not sheet.cast:
            raise MeiError("The cast is empty, so there is nothing to review. Add a name first.")
        if sheet.run_id != seen_run:
            raise MeiError("The suggestions changed just now, so nothing was marked as reviewed. Look again first.")
        span = self._whole if page is None else self._spans[page]
        shown = sheet.mentions() if page is None else sheet.pages[page].mentions
        decisions = {
            m.span: Decision(m.entity)
            for m in shown
            if m.status == Status.SUGGESTED or (m.status == Status.CHECKED and m.entity is None)
        }
        return Changes(self._deciding(decisions), reviews={Review(entity.id, span): True for entity in sheet.cast})

    def _restoring(self, gold: Annotation) -> Changes:
        decisions = {m.span: Decision(m.entity, m.status) for m in gold.mentions}
        ids = [entity.id for entity in gold.entities]
        reviews = {Review(entity, span): True for entity in ids for span in gold.reviewed}
        return Changes(
            {**dict.fromkeys(self._log.decisions), **_ruling_out(decisions, ids)},
            self._seating(gold.entities),
            {**dict.fromkeys(self._log.reviews), **reviews},
            {**dict.fromkeys(self._log.voices), **{(voice.span, voice.role): voice for voice in gold.voices}},
        )


def _ruling_out(decisions: Mapping[Span, Decision], ids: Iterable[str]) -> dict[Span, Decision]:
    present = frozenset(ids)
    return {
        span: d._replace(ruled_out=present) if d.entity is None and d.status != Status.REJECTED else d
        for span, d in decisions.items()
    }
