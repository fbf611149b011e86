"""Random edits, merges, splits, undos, runs, re-linking and restarts, against a desk that copies its whole state."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from meicore.story import Annotation, Entity, Mention, Span, Story
from meicore.workspace import Workspace
from meicore.workspace.guesses import difference, guesses_of, shown_in

TEXT = "aa bb cc dd"
SPANS = some.sampled_from([Span(3 * first, 3 * last + 2) for first in range(4) for last in range(first, 4)])
NAMES = some.sampled_from(["Ada", "Bea", "Cat"])
GUESSES = some.dictionaries(SPANS, NAMES).map(
    lambda guesses: {span: name for span, name in guesses.items() if not any(map(span.crosses, guesses))}
)
REJECTED = "rejected"


class DeskAndModel(RuleBasedStateMachine):
    """In the model, a decision is a name, REJECTED, or for someone else the set of names ruled out."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = Workspace(Path(self.folder.name))
        self.record = self.workspace.add_story(Story(TEXT))
        self.desk = self.workspace.desk(self.record)
        self.state = {"cast": set(), "decisions": {}, "reviewed": set(), "suggested": {}}
        self.past, self.future, self.golds = [], [], {}
        self.splits = 0
        self.add("Ada")
        self.add("Bea")

    def teardown(self):
        self.workspace.close()
        self.folder.cleanup()

    def edit(self, **changes):
        if (state := self.state | changes) != self.state:
            self.past.append(self.state)
            self.state, self.future = state, []

    def deciding(self, new):
        kept = [span for span, verdict in new.items() if verdict != REJECTED]
        old = self.state["decisions"].items()
        return {span: v for span, v in old if v == REJECTED or not any(map(span.crosses, kept))} | new

    def live(self):
        cast = self.state["cast"]
        return {s: v for s, v in self.state["decisions"].items() if isinstance(v, set) or v in {REJECTED, *cast}}

    def expected(self):
        live = self.live()
        shown = {s: (None if isinstance(v, set) else v, "checked") for s, v in live.items() if v != REJECTED}
        return shown | {s: (name, "suggested") for s, name in self.state["suggested"].items() if self.shows(s, name)}

    def shows(self, span, name):
        live = self.live()
        is_free = span not in live or (isinstance(live[span], set) and name not in live[span])
        is_crossed = any(span.crosses(other) for other, verdict in live.items() if verdict != REJECTED)
        return name in self.state["cast"] - self.state["reviewed"] and is_free and not is_crossed

    def result(self, guesses):
        mentions = tuple(Mention(*span, TEXT[slice(*span)], name) for span, name in guesses.items())
        return Annotation(self.desk.story, self.desk.sheet().cast, mentions)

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

    @rule(guesses=GUESSES)
    def run(self, guesses):
        """No undo takes a run back."""
        self.desk.show(self.result(guesses))
        self.state = self.state | {"suggested": guesses}
        self.past, self.future = ([s | {"suggested": guesses} for s in side] for side in (self.past, self.future))

    @precondition(lambda self: self.desk.sheet().run)
    @rule(guesses=GUESSES)
    def relink(self, guesses):
        """It changes the present state alone, and there only what can be seen."""
        sheet, old = self.desk.sheet(), self.state["suggested"]
        fresh = guesses_of(self.result(guesses), sheet.run_id)
        assert self.desk.relink(sheet, difference(shown_in(sheet, sheet.pages[0].span, sheet.run_id), fresh))
        seen = {s for s in old | guesses if self.shows(s, old.get(s)) or self.shows(s, guesses.get(s))}
        new = {span: name for span, name in guesses.items() if span in seen}
        hidden = {span: name for span, name in old.items() if span not in seen and not any(map(span.crosses, new))}
        self.state = self.state | {"suggested": hidden | new}

    @precondition(lambda self: len(self.state["cast"]) > 1)
    @rule(data=some.data())
    def merge(self, data):
        source, target = data.draw(some.permutations(sorted(self.state["cast"])))[:2]
        self.desk.merge_entities(source, target)

        def merged(verdict):
            if isinstance(verdict, set):
                return verdict if source in verdict else verdict - {target}
            return target if verdict == source else verdict

        reviewed = self.state["reviewed"]
        self.edit(
            cast=self.state["cast"] - {source},
            reviewed=reviewed - {source} if source in reviewed else reviewed - {target},
            **{part: {span: merged(v) for span, v in self.state[part].items()} for part in ("decisions", "suggested")},
        )

    @precondition(lambda self: any(name for name, _ in self.expected().values()))
    @rule(data=some.data())
    def split(self, data):
        span, source = data.draw(some.sampled_from(sorted((s, n) for s, (n, _) in self.expected().items() if n)))
        self.splits += 1
        name = f"Twin {self.splits}"
        self.desk.split_entity(source, [TEXT[slice(*span)]], name)
        self.edit(cast=self.state["cast"] | {name}, decisions=self.deciding({span: name}))

    @precondition(lambda self: self.state["cast"])
    @rule()
    def review_and_save(self):
        shown = {span: name for span, (name, _) in self.expected().items()}
        self.desk.review(None, self.desk.sheet())
        old = self.state["decisions"]
        decisions = self.deciding({span: name or old[span] | self.state["cast"] for span, name in shown.items()})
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
