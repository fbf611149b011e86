"""Random edits, undos, runs and restarts, checked against a desk that simply copies its whole state."""

import copy
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from meicore.story import Annotation, Entity, Mention, Span, Story
from meicore.workspace import Workspace

TEXT = "aa bb cc dd"
SPANS = some.sampled_from([Span(3 * first, 3 * last + 2) for first in range(4) for last in range(first, 4)])
NAMES = some.sampled_from(["Ada", "Bea", "Cat"])
REJECTED = "rejected"


class DeskAndModel(RuleBasedStateMachine):
    """In the model, a decision is a name, REJECTED, or for someone else the set of names ruled out."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = Workspace(Path(self.folder.name))
        self.record = self.workspace.add_story(Story(TEXT))
        self.desk = self.workspace.desk(self.record)
        self.state = {"cast": set(), "decisions": {}, "reviewed": set()}
        self.past, self.future, self.suggested, self.golds = [], [], {}, {}
        self.add("Ada")

    def teardown(self):
        self.workspace.close()
        self.folder.cleanup()

    def edit(self, **changes):
        if (state := self.state | changes) != self.state:
            self.past.append(copy.deepcopy(self.state))
            self.state, self.future = state, []

    def deciding(self, new):
        kept = [span for span, verdict in new.items() if verdict != REJECTED]
        old = self.state["decisions"].items()
        return {span: v for span, v in old if v == REJECTED or not any(map(span.crosses, kept))} | new

    def expected(self):
        cast = self.state["cast"]
        live = {s: v for s, v in self.state["decisions"].items() if isinstance(v, set) or v in {REJECTED, *cast}}
        shown = {s: (None if isinstance(v, set) else v, "checked") for s, v in live.items() if v != REJECTED}
        for span, name in self.suggested.items():
            is_free = span not in live or (isinstance(live[span], set) and name not in live[span])
            is_crossed = any(span.crosses(other) for other, verdict in live.items() if verdict != REJECTED)
            if name in cast - self.state["reviewed"] and is_free and not is_crossed:
                shown[span] = (name, "suggested")
        return shown

    @rule(name=NAMES)
    def add(self, name):
        self.desk.add_entities([Entity(name)])
        self.edit(cast=self.state["cast"] | {name})

    @rule(name=NAMES)
    def remove(self, name):
        self.desk.remove_entity(name)
        self.edit(cast=self.state["cast"] - {name})

    @rule(span=SPANS, name=NAMES)
    def assign(self, span, name):
        name = name if name in self.state["cast"] else None
        self.desk.assign([span], name)
        self.edit(decisions=self.deciding({span: name or set(self.state["cast"])}))

    @rule(span=SPANS)
    def reject(self, span):
        self.desk.reject([span])
        self.edit(decisions=self.deciding({span: REJECTED}))

    @rule(guesses=some.dictionaries(SPANS, NAMES))
    def run(self, guesses):
        self.suggested = {span: name for span, name in guesses.items() if not any(map(span.crosses, guesses))}
        mentions = tuple(Mention(*span, TEXT[slice(*span)], name) for span, name in self.suggested.items())
        self.desk.show(Annotation(self.desk.story, self.desk.sheet().cast, mentions))

    @precondition(lambda self: self.state["cast"])
    @rule()
    def review_and_save(self):
        shown = {span: name for span, (name, _) in self.expected().items()}
        self.desk.review(None, self.desk.sheet().run_id)
        decisions = self.deciding({span: name or set(self.state["cast"]) for span, name in shown.items()})
        self.edit(decisions=decisions, reviewed=self.state["reviewed"] | self.state["cast"])
        self.golds[self.desk.save_gold(f"Gold {len(self.golds)}")] = shown

    @rule()
    def undo(self):
        self.desk.undo()
        if self.past:
            self.future.append(self.state)
            self.state = self.past.pop()

    @rule()
    def redo(self):
        self.desk.redo()
        if self.future:
            self.past.append(self.state)
            self.state = self.future.pop()

    @rule()
    def restart(self):
        self.workspace.close()
        self.workspace = Workspace(Path(self.folder.name))
        self.desk = self.workspace.desk(self.record)

    @invariant()
    def desk_shows_what_the_model_does(self):
        sheet = self.desk.sheet()
        shown = {m.span: (m.entity, m.status) for m in sheet.mentions() if m.status != REJECTED}
        assert shown == self.expected()
        assert not any(one.crosses(other) for one in shown for other in shown)
        assert {entity.id for entity in sheet.cast} == self.state["cast"]
        assert bool(sheet.reviewed) == (bool(sheet.cast) and self.state["cast"] <= self.state["reviewed"])
        assert (bool(sheet.undo_label), bool(sheet.redo_label)) == (bool(self.past), bool(self.future))

    @invariant()
    def gold_never_changes(self):
        for gold_id, shown in self.golds.items():
            assert {m.span: m.entity for m in self.desk.gold(gold_id).mentions} == shown


TestDeskAgainstAModel = DeskAndModel.TestCase
TestDeskAgainstAModel.settings = settings(max_examples=30, stateful_step_count=30)
