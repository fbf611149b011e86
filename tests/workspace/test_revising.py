import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.evaluation.scores import score
from meicore.formats.text import story_from_text
from meicore.paths import DATABASE_FILE
from meicore.store import StorageError
from meicore.story import Entity, Role, Span, Story
from meicore.workspace.revising import occurrences, replaced

TEXT = "Teh end came. Ada met Bea. “I won,” she said. Tom left. It rained."


def at(words, text=TEXT):
    return occurrences(text, words)[0]


def fix(workspace, wrong, right):
    record = workspace.stories()[0]
    text = workspace.desk(record).story.text
    notes = workspace.revise(record, Story(replaced(text, occurrences(text, wrong), right)))
    return workspace.desk(workspace.stories()[0]), notes


def in_words(desk):
    sheet, text = desk.sheet(), desk.story.text
    return {
        "cast": [(m.entity.name, m.number, [text[slice(*pin)] for pin in m.entity.pins]) for m in sheet.members],
        "mentions": [(m.text, m.entity, m.status, m.confidence) for m in sheet.mentions()],
        "voices": [(text[slice(*voice.span)], voice.role, voice.entity) for voice in sheet.decided_voices],
        "reviewed": [text[slice(*span)] for span in sheet.reviewed],
    }


@pytest.fixture
def desk(new_desk, suggest):
    desk = new_desk(TEXT)
    desk.add_entities([Entity("the rain", pins=(at("It"),))])
    suggest(desk, (*at("she"), "Ada"), (*at("It"), "the rain"))
    desk.review_passage(at("Ada met Bea."), {at("Ada"): "Ada", at("Bea"): "Bea"}, ["Ada", "Bea", "the rain"])
    desk.assign([at("Tom")], None)
    desk.reject([at("end")])
    desk.set_voice(at("“I won,”"), Role.SPEAKER, "Bea")
    desk.set_bookmark(at("Tom").start)
    return desk


def test_every_annotators_work_is_carried_over_and_undo_cannot_wipe_it(workspace, desk):
    workspace.switch_annotator("Bob")
    bobs = workspace.desk(workspace.stories()[0])
    bobs.add_entities([Entity("Tom")])
    bobs.assign([at("Tom")], "Tom")

    new_bobs, notes = fix(workspace, "Teh", "At last the")

    workspace.switch_annotator("Me")
    mine = workspace.desk(workspace.stories()[0])
    mine.undo()
    assert mine.story.text.startswith("At last the end")
    assert (in_words(mine), in_words(new_bobs), notes) == (in_words(desk), in_words(bobs), [])
    assert mine.story.text[mine.bookmark() :].startswith("Tom")
    assert len(in_words(mine)["mentions"]) == 6


def test_what_could_not_move_or_reads_differently_is_listed(workspace, desk):
    notes = [*fix(workspace, "“I won,” she said. Tom left. It", "Snow")[1], *fix(workspace, "Bea", "Bee")[1]]
    assert {(note.annotator, note.what, note.words, note.fate) for note in notes} >= {
        ("Me", "the pin of the rain", "It", "could not move"),
        ("Me", "the checked mention of someone else", "Tom", "could not move"),
        ("Me", "the suggested mention of Ada", "she", "could not move"),
        ("Me", "the checked mention of Bea", "Bea", "now reads “Bee”"),
        ("Me", "the speaker of", "“I won,”", "could not move"),
    }


def test_new_writing_is_not_taken_as_reviewed(workspace, desk):
    new, [note] = fix(workspace, "met", "met a friend of hers and then")
    assert in_words(new)["reviewed"] == ["Ada met ", " Bea."]
    assert (note.words, note.fate) == ("a friend of hers and then", "has yet to be reviewed")


def test_old_gold_keeps_its_text_and_is_still_listed_scored_compared_and_restored(workspace, desk):
    gold_id = desk.save_gold("First")
    new, _ = fix(workspace, "Teh", "At last the")
    record = workspace.stories()[0]
    assert (record.golds, [gold.name for gold in new.golds()], new.gold(gold_id).text) == (1, ["First"], TEXT)
    assert score(new.gold(gold_id), desk.sheet().annotation())["Ada"].f1 == 1
    with pytest.raises(MeiError, match="already has gold"):
        new.save_gold("First")
    pair = *workspace.versions.desks(record), *workspace.versions.golds(record)
    assert workspace.adjudication(record, *pair).comparison.f1 == 1
    assert new.restore_gold(gold_id) == []
    assert [(m.text, m.entity) for m in new.sheet().mentions() if m.status == "checked"] == [
        ("Ada", "Ada"),
        ("Bea", "Bea"),
    ]


def test_a_correction_is_all_or_nothing_and_closes_the_old_text_to_edits(workspace, desk, tmp_path):
    record = workspace.stories()[0]
    with pytest.raises(MeiError, match="same as before"):
        workspace.revise(record, Story(TEXT))
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as connection:
        connection.execute("CREATE TRIGGER full BEFORE INSERT ON runs BEGIN SELECT RAISE(ABORT, 'disk is full'); END")
        with pytest.raises(MeiError, match="disk is full"):
            fix(workspace, "Teh", "The")
        assert workspace.stories() == [record]
        connection.execute("DROP TRIGGER full")
    fix(workspace, "Teh", "The")
    with pytest.raises(StorageError, match="has been corrected"):
        desk.assign([at("she")], "Bea")
    with pytest.raises(MeiError, match="corrected or deleted just now"):
        workspace.revise(record, Story(TEXT.replace("rained", "poured")))


def test_matter_that_is_not_story_stays_excluded(workspace):
    text = "Title: Ada\n*** START OF THE PROJECT GUTENBERG EBOOK ADA ***\nAda rann."
    workspace.add_story(story_from_text(text))
    story = fix(workspace, "Title", "The title")[0].story
    assert story.text[story.excluded[0].end :] == "\nAda rann."


def test_words_are_found_across_lines_and_whole_words_come_first():
    assert occurrences("the old\r\nwoman", "old woman") == [(4, 14)]
    assert (occurrences("he and she", "he"), occurrences("she", "he"), occurrences("she", " ")) == (
        [(0, 2)],
        [(1, 3)],
        [],
    )


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(TEXT)), st.integers(0, 12), st.sampled_from(["", "x", " Ada ", "\r\n", "🦊 she"]))
def test_after_any_edit_each_decision_is_either_carried_or_listed(workspace, new_desk, start, length, words):
    desk = new_desk(TEXT)
    spans = [at(wording) for wording in ("Teh end", "end", "Ada", "Ada met Bea", "Bea", "I", "she", "Tom")]
    desk.assign(spans, "Ada")
    notes = workspace.revise(workspace.stories()[0], Story(TEXT[:start] + words + TEXT[start + length :] + "!"))
    carried = list(workspace.desk(workspace.stories()[0]).sheet().mentions())
    assert len(carried) + sum(note.fate == "could not move" for note in notes) == len(spans)
    assert not any(one.span.crosses(other.span) for one in carried for other in carried)
    before = {span for span in spans if span.end < start}
    assert before <= {Span(mention.start, mention.end) for mention in carried}
