"""One annotator's work on one story. Every edit is stored as it is made, and is one step to undo."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from textwrap import shorten

from meicore.errors import MeiError
from meicore.store import Changes, Decision, DeskRecord, GoldRecord, Linked, Stamp, Store
from meicore.story import Annotation, Entity, Role, Span, Status, Voice
from meicore.text.chapters import find_chapters
from meicore.work import Work
from meicore.workspace import cast, layout
from meicore.workspace.binder import Binder
from meicore.workspace.carrying import Note, carry
from meicore.workspace.guesses import Guesses, visible_changes
from meicore.workspace.page import MAX_MENTION_CHARACTERS, Edges
from meicore.workspace.plans import Planner
from meicore.workspace.replacing import replacing
from meicore.workspace.sheet import Sheet

_LABEL_CHARACTERS = 40


class Desk:
    def __init__(self, store: Store, record: DeskRecord) -> None:
        self._store = store
        self._log = store.log(record.id)
        self.record = record
        self.story = store.story(record.revision_id)
        self.chapters = find_chapters(self.story)
        self._whole = Span(0, len(self.story.text))
        self._spans = layout.paginate(self.story, self.chapters)
        self._binder = Binder(store, record.id, self._log, self.story, self._spans)

    def sheet(self) -> Sheet:
        """The desk as the database now has it."""
        with self._log.lock:
            return self._binder.sheet()

    def bookmark(self) -> int:
        return self._store.bookmark(self.record.id)

    def set_bookmark(self, offset: int) -> None:
        self._store.set_bookmark(self.record.id, offset)

    # Suggestions

    def show(self, result: Annotation, basis: int | None = None) -> None:
        """Replace the suggestions with what a model made of that basis, or with None of the present one."""
        self._store.add_run(self.record.id, result, self.sheet().basis if basis is None else basis)

    def relink(self, linked: Sheet, proposed: Guesses, *, is_complete: bool = False) -> bool:
        """Change suggestions, as part of the last edit. It is refused if the desk has moved on from `linked`."""
        is_current = False

        def plan() -> Changes:
            nonlocal is_current
            sheet = self.sheet()
            is_current = (sheet.run, sheet.basis) == (linked.run, linked.basis)
            if not (is_current and sheet.run):
                return Changes()
            caught_up = Linked(sheet.basis, frozenset(self._log.cast))
            return Changes(
                guesses=visible_changes(sheet, proposed), linked={sheet.run.id: caught_up} if is_complete else {}
            )

        self._log.amend(plan)
        return is_current

    def stands(self, basis: int) -> bool:
        with self._log.lock:
            return self._log.stands(basis)

    # The cast

    def add_entities(self, entities: Sequence[Entity]) -> None:
        """Those that are in the cast already are skipped."""
        self._edit("adding to the cast", lambda plan: plan.adding(entities))

    def found_entity(self, name: str, spans: Sequence[Span], stamp: Stamp | None = None) -> None:
        """Make a new entity of these mentions."""
        mentions = self._checked(dict.fromkeys(spans, Decision(name)))
        self._edit("making an entity", lambda plan: plan.founding(name, mentions), stamp)

    def edit_entity(
        self, entity_id: str, name: str, aliases: Sequence[str], colour: int | None, stamp: Stamp | None = None
    ) -> None:
        self._edit("editing an entity", lambda plan: plan.editing(entity_id, name, aliases, colour), stamp)

    def merge_entities(self, source: str, target: str, stamp: Stamp | None = None) -> None:
        self._edit("the merge", lambda plan: plan.merging(source, target), stamp)

    def split_entity(self, source: str, wordings: Collection[str], name: str, stamp: Stamp | None = None) -> None:
        if not wordings:
            raise MeiError("Nothing was split off. Tick at least one wording, or select mentions and press E.")
        self._edit("the split", lambda plan: plan.splitting(source, wordings, name), stamp)

    def remove_entity(self, entity_id: str, stamp: Stamp | None = None) -> None:
        """Its decisions lie dormant, and return with it."""
        label = "removing from the cast"
        self._edit(label, lambda plan: plan.seating([e for e in plan.sheet.cast if e.id != entity_id]), stamp)

    def set_narrator(self, entity_id: str | None) -> None:
        self._edit("choosing the narrator", lambda plan: plan.seating(cast.narrated_by(plan.sheet.cast, entity_id)))

    # Decisions

    def assign(self, spans: Sequence[Span], entity: str | None, stamp: Stamp | None = None) -> None:
        """Decide that the spans mention this entity, or with None someone outside the cast."""
        self.decide(dict.fromkeys(spans, Decision(entity)), stamp)

    def reject(self, spans: Sequence[Span], stamp: Stamp | None = None) -> None:
        self.decide(dict.fromkeys(spans, Decision(None, Status.REJECTED)), stamp)

    def decide(
        self, decisions: Mapping[Span, Decision], stamp: Stamp | None = None, voice: Voice | None = None
    ) -> None:
        """Decide several spans, and perhaps a voice, in one step. Each withdraws the decisions that it crosses."""
        checked = self._checked(decisions)
        if voice and not (self._whole.contains(voice.span) and voice.span.start < voice.span.end):
            raise MeiError("That range is not in the story. Select the passage again.")
        label = f"choosing the {voice.role}" if voice else f"the decision on {self._in_words(checked)}"
        decided = voice and replace(voice, status=Status.CHECKED)
        self._edit(label, lambda plan: plan.deciding(checked, decided), stamp)

    def set_voice(self, span: Span, role: Role, entity: str | None, stamp: Stamp | None = None) -> None:
        self.decide({}, stamp, Voice(span, role, entity))

    def clear_voice(self, span: Span, role: Role, stamp: Stamp | None = None) -> None:
        self._edit(f"clearing the {role}", lambda _: Changes(voices={(span, role): None}), stamp)

    def review(self, page: int | None, seen: Sheet) -> None:
        """Declare a page, or with None the whole story, complete as that sheet showed it."""
        passage = self._whole if page is None else seen.pages[page].span
        shown = seen.mentions() if page is None else seen.pages[page].mentions
        suggestions = {m.span: m.entity for m in shown if m.status == Status.SUGGESTED and m.entity}
        self.review_passage(passage, suggestions, [entity.id for entity in seen.cast])

    def review_passage(
        self, passage: Span, suggestions: Mapping[Span, str], cast_ids: Collection[str], stamp: Stamp | None = None
    ) -> None:
        """Declare a passage complete for these entities, with the suggestions that the annotator saw in it."""
        if not cast_ids:
            raise MeiError("The cast is empty, so there is nothing to review. Add a name first.")
        self._edit("the review", lambda plan: plan.reviewing(passage, suggestions, cast_ids), stamp)

    def undo(self, stamp: Stamp | None = None) -> None:
        self._log.undo(stamp)

    def redo(self, stamp: Stamp | None = None) -> None:
        self._log.redo(stamp)

    # Gold

    def golds(self) -> list[GoldRecord]:
        return self._store.golds(self.record.revision_id)

    def gold(self, gold_id: int) -> Annotation:
        return self._store.gold(gold_id)

    def save_gold(self, name: str) -> int:
        gold = self.sheet().gold()
        if not gold.reviewed:
            raise MeiError("Gold holds only reviewed passages, and there are none yet. Review a page first.")
        return self._store.add_gold(self.record, name, gold)

    def restore_gold(self, gold_id: int) -> list[Note]:
        """Replace the cast, decisions, voices and reviews with a saved gold's. Returns what a later typo fix cost."""
        if gold_id not in (gold.id for gold in self.golds()):
            raise MeiError("That gold belongs to another text. Choose one that was saved for this story.")
        work, notes = carry(Work(self.gold(gold_id)), self.story)
        self._log.append("restoring gold", lambda: replacing(self._log, work))
        return notes

    def _edit(self, label: str, change: Callable[[Planner], Changes], stamp: Stamp | None = None) -> None:
        self._log.append(label, lambda: change(Planner(self._log, self._binder)), stamp)

    def _in_words(self, spans: Collection[Span]) -> str:
        if len(spans) != 1:
            return f"{len(spans):,} mentions"
        [(start, end)] = spans
        return f"“{shorten(self.story.text[start:end], _LABEL_CHARACTERS, placeholder='…')}”"

    def _checked(self, decisions: Mapping[Span, Decision]) -> dict[Span, Decision]:
        trimmed = {self._trim(span): decision for span, decision in decisions.items()}
        kept = [span for span, decision in trimmed.items() if decision.status != Status.REJECTED]
        edges = Edges(kept)
        if any(any(edges.crossing(span)) for span in kept):
            raise MeiError("Mentions may nest but not cross. Mark these one at a time.")
        return trimmed

    def _trim(self, span: Span) -> Span:
        text, page = self.story.text[span.start : span.end], self._spans[layout.page_at(self._spans, span.start)]
        if not text.strip() or not page.overlaps(span) or span.end > self._whole.end:
            raise MeiError("There are no words of the story there. Select the words that make up the mention.")
        if len(text) > MAX_MENTION_CHARACTERS:
            raise MeiError(f"A mention is at most {MAX_MENTION_CHARACTERS:,} characters long. Select fewer words.")
        return Span(span.end - len(text.lstrip()), span.start + len(text.rstrip()))
