"""Keep a desk's facts filed by page, so that an edit costs only the pages that it touches."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from meicore.store import Changes, Decision, Guess, Linked, Log, Run, Slot, Store
from meicore.story import Span, Story, Voice
from meicore.text import ranges
from meicore.workspace import layout
from meicore.workspace.page import MAX_MENTION_CHARACTERS, Layers, Page
from meicore.workspace.sheet import Sheet


class _Leaf:
    """What is filed for one page. `page` is None once any of it has changed."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.decided: set[Span] = set()
        self.suggested: dict[Slot, Guess] = {}
        self.relinked: set[Slot] = set()
        self.page: Page | None = None


class Binder:
    """Hold the log's lock to use it."""

    def __init__(self, store: Store, desk_id: int, log: Log, story: Story, spans: Sequence[Span]) -> None:
        self._store, self._desk_id, self._log, self._story, self._spans = store, desk_id, log, story, spans
        self._leaves = [_Leaf(span) for span in spans]
        self._run: Run | None = None
        self._reviewed: dict[str, list[Span]] = {}
        self._complete: tuple[Span, ...] = ()
        self._sheet: Sheet | None = None

    def sheet(self) -> Sheet:
        self._log.refresh()
        run, news = self._store.latest_run(self._desk_id), self._log.take_news()
        if self._sheet is None or run != self._run or any(news.parts()):
            self._sheet = None
            self._file(news)
            if run and run != self._run:
                self._file_run(run)
            self._sheet = self._bind()
        return self._sheet

    def decisions_near(self, spans: Iterable[Span]) -> dict[Span, Decision]:
        """At least those that overlap these mentions, dormant ones too, as of the last sheet."""
        leaves = {self._leaf_at(span.start) for span in spans}
        return {at: self._log.decisions[at] for leaf in leaves for at in leaf.decided}

    def _leaf_at(self, offset: int) -> _Leaf:
        return self._leaves[layout.page_at(self._spans, offset)]

    def _leaves_near(self, span: Span) -> list[_Leaf]:
        """Those on which a mention that overlaps the span may start."""
        first = layout.page_at(self._spans, span.start - MAX_MENTION_CHARACTERS)
        return self._leaves[first : layout.page_at(self._spans, span.end - 1) + 1]

    def _file(self, news: Changes) -> None:
        for span, decision in news.decisions.items():
            for leaf in self._leaves_near(span):
                (leaf.decided.add if decision else leaf.decided.discard)(span)
                leaf.page = None
        for slot in news.guesses:
            leaf = self._leaf_at(slot.span.start)
            leaf.relinked.add(slot)
            leaf.page = None
        is_recast = self._reviewed.keys() != self._log.cast.keys()
        passages = {Span(0, len(self._story.text))} if is_recast else {review.span for review in news.reviews}
        for leaf in (leaf for passage in passages for leaf in self._leaves_near(passage)):
            leaf.page = None
        if passages:
            self._file_reviews()

    def _file_reviews(self) -> None:
        passages: dict[str, list[Span]] = {entity: [] for entity in self._log.cast}
        for review in self._log.reviews:
            passages.get(review.entity, []).append(review.span)
        self._reviewed = {entity: ranges.merge(spans) for entity, spans in passages.items()}
        whole = Span(0, len(self._story.text))
        self._complete = tuple(ranges.common(whole, self._reviewed.values())) if passages else ()

    def _file_run(self, run: Run) -> None:
        mentions, voices = self._store.suggestions(run.id, self._story.text), self._store.suggested_voices(run.id)
        for leaf in self._leaves:
            leaf.suggested, leaf.page = {}, None
        for m in mentions:
            self._leaf_at(m.start).suggested[Slot(run.id, m.span)] = Guess(m.entity, m.confidence)
        for voice in voices:
            self._leaf_at(voice.span.start).suggested[Slot(run.id, voice.span, voice.role)] = Guess(voice.entity)
        self._run = run

    def _bind(self) -> Sheet:
        log, run = self._log, self._run
        return Sheet(
            self._story,
            tuple(sorted(log.cast.values(), key=lambda member: member.number)),
            run,
            tuple(leaf.page or self._make_page(leaf) for leaf in self._leaves),
            self._complete,
            log.undo_label,
            log.redo_label,
            tuple(voice for _, voice in sorted(log.voices.items()) if self._is_live(voice.entity)),
            log.basis,
            log.linked.get(run.id, Linked(run.basis, frozenset(e.id for e in run.entities))) if run else None,
        )

    def _make_page(self, leaf: _Leaf) -> Page:
        log, run_id = self._log, self._run.id if self._run else None
        relinked = {slot: log.guesses[slot] for slot in leaf.relinked if slot.run == run_id and slot in log.guesses}
        guesses = leaf.suggested | relinked
        speeches = [Voice(slot.span, slot.role, guess.entity) for slot, guess in guesses.items() if slot.role]
        layers = Layers(
            {slot.span: guess for slot, guess in guesses.items() if not slot.role},
            [voice if self._is_live(voice.entity) else replace(voice, entity=None) for voice in speeches],
            {span: log.decisions[span] for span in leaf.decided if self._is_live(log.decisions[span].entity)},
            {entity: [part for part in parts if part.overlaps(leaf.span)] for entity, parts in self._reviewed.items()},
        )
        leaf.page = Page(self._story.text, leaf.span, layers)
        return leaf.page

    def _is_live(self, entity: str | None) -> bool:
        return entity is None or entity in self._log.cast
