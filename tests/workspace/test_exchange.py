"""Annotators with a data folder each, who send one another files."""

import json as stdlib_json
import sqlite3
from contextlib import ExitStack, closing

import pytest

from meicore.errors import MeiError
from meicore.formats import conll, json
from meicore.formats.outgoing import dumps
from meicore.paths import DATABASE_FILE
from meicore.story import Entity, Role, Span, Story
from meicore.workspace import Workspace

TEXT = "Ada met Bea. She waved.\r\n\r\n“I won,” said Tom. It rained."
ADA, BEA, SHE, SPEECH, TOM, IT = Span(0, 3), Span(8, 11), Span(13, 16), Span(27, 35), Span(41, 44), Span(46, 48)


class Person:
    def __init__(self, workspace):
        self.workspace = workspace

    @property
    def record(self):
        [record] = self.workspace.stories()
        return record

    @property
    def desk(self):
        return self.workspace.desk(self.record)

    def works(self, she):
        if not self.workspace.stories():
            self.workspace.add_story(Story(TEXT, "Quay"))
        self.desk.add_entities([Entity("Ada"), Entity("Bea")])
        self.desk.assign([SHE], she)
        return self

    def work(self, name=None):
        versions = self.workspace.versions
        version = next(
            v for v in (*versions.desks(self.record), *versions.golds(self.record)) if name in (None, v.name)
        )
        return versions.work(self.record, version)

    def sends(self, name=None):
        return json.dumps(self.work(name)).encode()

    def receives(self, data, filename="quay.json", **options):
        [outcome] = self.workspace.importer().add(data, filename, **options)
        return outcome

    def answers(self):
        """Whom each annotator here takes “She” for."""
        names = [version.name for version in self.workspace.versions.desks(self.record)]
        return {name: next(m.entity for m in self.work(name).annotation.mentions if m.span == SHE) for name in names}

    def rows(self):
        with closing(sqlite3.connect(self.workspace.home / DATABASE_FILE)) as connection:
            return list(connection.iterdump())


@pytest.fixture
def person(tmp_path_factory):
    with ExitStack() as stack:

        def make(name="Me"):
            workspace = stack.enter_context(closing(Workspace(tmp_path_factory.mktemp("home"))))
            workspace.rename_annotator(name)
            return Person(workspace)

        yield make


def test_a_desk_arrives_with_all_that_it_knew(person, suggest):
    ann, lead = person("Ann").works("Bea"), person()
    desk = ann.desk
    desk.add_entities([Entity("Ned"), Entity("Gone")])
    desk.assign([BEA], "Gone")
    desk.assign([TOM], None)
    desk.reject([IT])
    desk.set_voice(SPEECH, Role.SPEAKER, "Ned")
    desk.review_passage(Span(0, 23), {}, ["Ada", "Bea"])
    desk.add_entities([Entity("Tom", pins=(TOM,))])
    desk.remove_entity("Gone")
    desk.edit_entity("Ada", "Ada Vale", ["Miss Vale"], 7)
    suggest(desk, (*TOM, "Tom"), (*ADA, "Ned"))

    lead.receives(ann.sends())

    assert lead.work("Ann") == ann.work()
    sent = ann.work()
    assert (sent.ruled_out[TOM], sent.reviews["Ada"]) == ({"Ada", "Bea", "Ned", "Gone"}, (Span(0, 23),))
    assert (sent.seats["Tom"].number, sent.seats["Ada"].colour, sent.dormant[0].text) == (5, 7, "Bea")
    assert (sent.origin.annotator, sent.annotation.voices[0].entity) == ("Ann", "Ned")
    assert lead.desk.sheet().cast == ()


def test_importing_twice_adds_nothing_under_any_file_name_or_layout(person):
    ann, lead = person("Ann").works("Bea"), person()
    lead.receives(ann.sends())
    before = lead.rows()
    relaid = stdlib_json.dumps(stdlib_json.loads(ann.sends()), indent=1).encode("utf-16")
    for data, name in [(ann.sends(), "quay.json"), (relaid, "copy.JSON"), (TEXT.encode(), "other title.txt")]:
        assert "already" in lead.receives(data, name).summary
    assert lead.rows() == before


def test_a_newer_file_updates_its_authors_desk_and_an_older_one_does_not(person):
    ann, lead = person("Ann").works("Ada"), person()
    first, second = ann.sends(), ann.works(None).sends()
    ann.workspace.rename_annotator("Ann Lee")
    third = ann.works("Bea").sends()
    lead.receives(first)
    assert "updated" in lead.receives(third).summary
    assert "a newer file" in lead.receives(second).summary
    assert lead.answers() == {"Ann": "Bea"}
    lead.workspace.switch_annotator("Ann")
    lead.desk.undo()
    assert lead.answers() == {"Ann": "Ada"}


@pytest.mark.parametrize("name", ["Me", "Ann"])
def test_people_of_one_name_each_keep_their_own_desk(person, name):
    lead, one, other = person(name).works("Ada"), person(name).works("Bea"), person(name).works(None)
    lead.receives(one.sends())
    lead.receives(other.sends())
    lead.receives(one.works("Ada").sends())
    assert lead.answers() == {name: "Ada", f"{name} (2)": "Ada", f"{name} (3)": None}


def test_a_strangers_me_is_not_put_on_an_empty_desk_unless_asked(person):
    sent, lead = person().works("Bea").sends(), person()
    lead.receives(sent)
    assert lead.desk.sheet().cast == ()
    lead.receives(sent, annotator="Me")
    assert lead.answers() == {"Me": "Bea", "Me (2)": "Bea"}


def test_work_done_here_on_an_imported_desk_is_never_replaced(person):
    ann, lead = person("Ann").works("Ada"), person()
    lead.receives(ann.sends())
    lead.workspace.switch_annotator("Ann")
    lead.desk.assign([SHE], None)
    newer, before = ann.works("Bea").sends(), lead.rows()
    with pytest.raises(MeiError, match="never replaces"):
        lead.receives(newer, annotator="Ann")
    assert lead.rows() == before
    lead.receives(newer)
    assert lead.answers() == {"Ann": None, "Ann (2)": "Bea"}


def test_ones_own_file_adds_nothing_unless_it_was_edited_or_the_story_is_gone(person):
    me = person().works("Ada")
    earlier, latest = me.sends(), me.works("Bea").sends()
    assert "earlier copy" in me.receives(earlier).summary
    assert "a copy of" in me.receives(latest).summary
    me.receives(latest.replace(b'"entity": "Bea"', b'"entity": null'))
    assert me.answers() == {"Me": "Bea", "Me (2)": None}
    me.workspace.delete_story(me.record)
    me.receives(latest)
    assert me.answers() == {"Me": "Bea"}


def test_gold_arrives_as_gold_once_and_beside_gold_of_the_same_name(person):
    ann, lead = person("Ann").works("Bea"), person().works("Ada")
    for annotator in (ann, lead):
        annotator.desk.review(None, annotator.desk.sheet())
        annotator.desk.save_gold("Gold 1")
    for data in (ann.sends("Gold 1"), ann.sends("Gold 1"), lead.sends("Gold 1")):
        lead.receives(data)
    assert [(gold.name, gold.annotator) for gold in lead.desk.golds()] == [("Gold 1 by Ann", "Ann"), ("Gold 1", "Me")]
    assert lead.work("Gold 1 by Ann").annotation == ann.work("Gold 1").annotation


def test_a_file_for_the_text_before_a_typo_was_fixed_joins_the_story(person):
    ann, lead = person("Ann").works("Bea"), person().works("Ada")
    lead.workspace.revise(lead.record, Story(TEXT.replace("met", "greeted")))
    lead.receives(ann.sends())
    assert [(m.start, m.text, m.entity) for m in lead.work("Ann").annotation.mentions] == [(17, "She", "Bea")]


def test_a_correction_exported_as_conll_can_be_scored_against_another_persons_tags(person, suggest):
    ann, bob = person("Ann"), person("Bob")
    for annotator in (ann, bob):
        annotator.workspace.add_story(Story("Ada ran.\n\nShe hid."))
        annotator.desk.add_entities([Entity("Ada"), Entity("Bea")])
        suggest(annotator.desk, (0, 3, "Ada"), (10, 13, "Bea"))
    ann.desk.assign([Span(10, 13)], "Ada")
    bob.desk.review(None, bob.desk.sheet())

    bob.receives(dumps(ann.work(), "conll").encode(), "ann.conll")

    assert [(m.start, m.entity) for m in bob.work("ann").annotation.mentions] == [(0, "0"), (10, "0")]
    comparison = bob.workspace.adjudication(bob.record, *bob.workspace.versions.desks(bob.record)).comparison
    assert comparison.f1 == pytest.approx(2 / 3)


def test_a_selection_that_began_in_white_space_exports_well_formed_conll(new_desk):
    desk = new_desk("Go.  Ada ran.")
    desk.assign([Span(4, 8)], "Ada")
    [read] = conll.loads(conll.dumps(desk.sheet().annotation()).encode(), "go.conll")
    assert [mention.text for mention in read.mentions] == ["Ada"]


def test_a_corpus_file_becomes_gold_with_its_major_entities_and_says_what_it_left_out(person):
    marks = ["(0)", "(0)|(3)", "(1)", "(1)", "(1)", "(2)"]
    rows = [
        f"q 0 {at} {word} {mark}"
        for at, (word, mark) in enumerate(zip("he he he he he it".split(), marks, strict=True))
    ]
    lead = person()
    data = "\n".join(["#begin document (q); part 0", *rows, "#end document"]).encode()
    outcome = lead.receives(data, "q.gold_conll", top=2)
    assert [(entity.id, entity.name) for entity in lead.desk.sheet().cast] == [("1", "he"), ("0", "he (2)")]
    assert [m.entity for m in lead.work("q").annotation.mentions] == ["0", "0", "1", "1", "1", None]
    assert ["4 clusters" in outcome.remarks[0], "repeats" in outcome.remarks[1]] == [True, True]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"title": "x" * 300}, "200 characters"),
        ({"entities": [{"name": str(number)} for number in range(201)]}, "at most 200"),
        ({"entities": [{"name": "x" * 101}]}, "100 characters"),
        ({"entities": [{"name": "I"}, {"name": "Ada", "narrator": True}]}, "several narrators"),
    ],
)
def test_a_refused_file_leaves_nothing_behind(person, fields, cause):
    lead = person()
    before = lead.rows()
    with pytest.raises(MeiError, match=cause):
        lead.receives(stdlib_json.dumps({"text": TEXT, "entities": [], "mentions": []} | fields).encode())
    assert lead.rows() == before
