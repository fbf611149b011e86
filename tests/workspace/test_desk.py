import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from meicore.errors import MeiError
from meicore.evaluation.scores import score
from meicore.formats import json
from meicore.samples import samples
from meicore.story import Entity, Span, Story
from meicore.workspace.outbox import Batch, deliver
from meicore.workspace.workspace import DATABASE_FILE

TEXT = "Ada met Bea. She waved."
ADA, BEA, SHE = Span(0, 3), Span(8, 11), Span(13, 16)
GUESSES = [(*ADA, "Ada"), (*BEA, "Bea"), (*SHE, "Ada")]


def shown(desk):
    return [(m.text, m.entity, m.status) for m in desk.sheet().mentions() if m.status != "rejected"]


def batch(*edits):
    return Batch(token="t", edits=[{"client": "tab", "number": n, **edit} for n, edit in enumerate(edits, 1)])


def assigning(span, entity):
    return {"kind": "decide", "verdicts": [{"start": span.start, "end": span.end, "entity": entity}]}


@pytest.fixture
def desk(new_desk):
    return new_desk(TEXT, suggestions=GUESSES)


@pytest.fixture
def novel(new_desk):
    paragraph = "Ada ran. She hid. " * 50 + "\n\n"
    starts = [block * len(paragraph) + 18 * line for block in range(40) for line in range(50)]
    return new_desk(paragraph * 40, suggestions=[(start, start + 3, "Ada") for start in starts])


def test_choosing_another_entity_replaces_the_link(desk):
    desk.assign([SHE], "Ada")
    desk.assign([SHE], "Bea")
    assert shown(desk) == [("Ada", "Ada", "suggested"), ("Bea", "Bea", "suggested"), ("She", "Bea", "checked")]
    assert desk.sheet().counts == {"Ada": 1, "Bea": 2}


def test_a_deleted_mention_stays_deleted_after_a_restart_and_a_new_run(desk, reopen, suggest):
    desk.reject([SHE])
    workspace = reopen()
    desk = workspace.desk(workspace.stories()[0])
    suggest(desk, *GUESSES)
    assert [text for text, _, _ in shown(desk)] == ["Ada", "Bea"]


def test_a_rejection_stays_in_its_own_story(new_desk):
    first, second = (new_desk(text, suggestions=[(0, 3, "Ada")]) for text in ("Ada ran.", "Ada hid."))
    first.reject([ADA])
    assert (shown(first), shown(second)) == ([], [("Ada", "Ada", "suggested")])


def test_one_action_moves_several_mentions_and_one_undo_moves_them_back(new_desk):
    wrong = [(0, 8, "Mr. Vale"), (16, 25, "Mr. Vale"), (32, 35, "Mr. Vale")]
    desk = new_desk("Mr. Vale bowed. Mrs. Vale left. She ran.", ["Mr. Vale", "Mrs. Vale"], wrong)
    desk.assign([Span(16, 25), Span(32, 35)], "Mrs. Vale")
    assert desk.sheet().counts == {"Mr. Vale": 1, "Mrs. Vale": 2}
    desk.undo()
    assert desk.sheet().counts == {"Mr. Vale": 3}


def test_a_span_is_trimmed_of_white_space(new_desk):
    desk = new_desk("Go.  Ada ran.")
    desk.assign([Span(4, 8)], "Ada")
    assert [mention.span for mention in desk.sheet().mentions()] == [(5, 8)]


@pytest.mark.parametrize(
    ("text", "span", "words"), [("Ada ran.\r\nShe fell.", (10, 13), "She"), ("Ada\nVale ran.", (0, 8), "Ada\nVale")]
)
def test_line_ends_do_not_move_a_mention_through_an_export(new_desk, text, span, words):
    desk = new_desk(text)
    desk.assign([Span(*span)], "Ada")
    [mention] = json.loads(json.dumps(desk.sheet().annotation())).mentions
    assert (mention.span, mention.text) == (span, words)


@pytest.mark.parametrize("span", [Span(3, 4), Span(20, 99), Span(5, 2)])
def test_a_span_with_no_words_of_the_story_is_refused(desk, span):
    with pytest.raises(MeiError, match="Select the words"):
        desk.assign([span], "Ada")


def test_nested_mentions_are_both_kept_but_a_crossing_one_gives_way(new_desk):
    desk = new_desk("Her old aunt ran.", suggestions=[(0, 3, "Ada"), (0, 7, "Bea")])
    desk.assign([Span(4, 12)], "Bea")
    assert shown(desk) == [("Her", "Ada", "suggested"), ("old aunt", "Bea", "checked")]
    desk.assign([Span(0, 7)], "Bea")
    assert shown(desk) == [("Her old", "Bea", "checked"), ("Her", "Ada", "suggested")]


def test_decisions_return_with_an_entity_that_was_removed(desk):
    desk.assign([SHE], "Bea")
    desk.remove_entity("Bea")
    assert "Bea" not in desk.sheet().counts
    assert desk.sheet().fixed_points()[0] == []
    desk.add_entities([Entity("Bea")])
    assert ("She", "Bea", "checked") in shown(desk)


def test_someone_else_rules_out_only_the_cast_as_it_stood(desk, suggest):
    desk.assign([SHE], None)
    suggest(desk, (*SHE, "Bea"))
    assert shown(desk) == [("She", None, "checked")]
    assert [(m.span, m.entity) for m in desk.sheet().fixed_points()[0]] == [(SHE, None)]
    desk.add_entities([Entity("Cat")])
    suggest(desk, (*SHE, "Cat"))
    assert shown(desk) == [("She", "Cat", "suggested")]
    assert desk.sheet().fixed_points()[0] == []


def test_a_name_is_not_added_twice_and_numbers_stay_put(desk):
    desk.remove_entity("Ada")
    desk.add_entities([Entity("bea"), Entity("Cat"), Entity("Dot")])
    assert [(member.number, member.entity.name) for member in desk.sheet().members] == [
        (1, "Cat"),
        (2, "Bea"),
        (3, "Dot"),
    ]
    assert desk.sheet().needs_run


def test_there_is_one_narrator_at_most(desk):
    for chosen, names in [("Ada", ["Ada"]), ("I", ["I"]), ("Bea", ["Bea"]), (None, [])]:
        desk.set_narrator(chosen)
        assert [entity.name for entity in desk.sheet().cast if entity.narrator] == names


def test_a_name_is_called_unmatched_only_once_it_has_been_sought(desk, suggest):
    desk.add_entities([Entity("Zed")])
    assert desk.sheet().unmatched == []
    suggest(desk, *GUESSES)
    assert desk.sheet().unmatched == [Entity("Zed")]


def test_suggestions_that_nobody_reviewed_never_become_gold(novel):
    with pytest.raises(MeiError, match="Review a page"):
        novel.save_gold("Early")
    pages = novel.sheet().pages
    novel.assign([pages[0].mentions[0].span], "Bea")
    novel.review(1, novel.sheet())

    gold = novel.gold(novel.save_gold("Page two"))

    assert gold.reviewed == (pages[1].span,)
    assert [(m.span, m.status) for m in gold.mentions] == [(m.span, "checked") for m in pages[1].mentions]


def test_a_review_is_closed_to_later_runs_and_a_new_entity_reopens_it_for_itself(new_desk, suggest):
    desk = new_desk(TEXT, ["Ada"], [(*ADA, "Ada")])
    desk.review(None, desk.sheet())
    desk.add_entities([Entity("Bea")])
    suggest(desk, (*ADA, "Bea"), (*BEA, "Bea"), (*SHE, "Ada"))
    assert shown(desk) == [("Ada", "Ada", "checked"), ("Bea", "Bea", "suggested")]
    assert desk.sheet().reviewed == ()


def test_a_review_stores_what_was_seen_and_leaves_later_decisions_alone(desk, suggest):
    seen = desk.sheet()
    suggest(desk, (*SHE, "Bea"), (17, 22, "Bea"))
    desk.assign([ADA], "Bea")
    desk.review(0, seen)
    assert shown(desk) == [("Ada", "Bea", "checked"), ("Bea", "Bea", "checked"), ("She", "Ada", "checked")]


def test_gold_never_changes_and_can_be_restored_and_scored(desk):
    desk.assign([SHE], "Bea")
    desk.review(None, desk.sheet())
    first = desk.save_gold("First")
    saved = desk.gold(first)
    desk.reject([ADA])
    desk.remove_entity("Bea")
    with pytest.raises(MeiError, match="already has gold"):
        desk.save_gold("First")

    assert desk.gold(first) == saved
    assert [(gold.annotator, gold.began_as) for gold in desk.golds()] == [("Me", ["meira-h"])]
    desk.restore_gold(first)
    assert desk.sheet().gold() == saved
    assert {counts.f1 for counts in score(saved, desk.sheet().annotation()).values()} == {1}
    desk.undo()
    assert [entity.name for entity in desk.sheet().cast] == ["Ada"]


def test_annotators_do_not_see_each_other_and_keep_their_work_when_renamed(workspace, desk):
    [record] = workspace.stories()
    desk.assign([SHE], "Bea")
    workspace.rename_annotator("Noor")
    workspace.switch_annotator("Piet")
    assert (shown(workspace.desk(record)), workspace.desk(record).sheet().undo_label) == ([], None)
    with pytest.raises(MeiError, match="already an annotator"):
        workspace.rename_annotator("Noor")
    workspace.switch_annotator("Noor")
    assert ("She", "Bea", "checked") in shown(workspace.desk(record))


def test_a_sample_opens_once_with_its_gold_and_cast_but_no_answers(workspace):
    sample = samples()[0]
    desk = workspace.desk(workspace.open_sample(sample))
    assert [entity.name for entity in desk.sheet().cast] == [entity.name for entity in sample.entities]
    desk.remove_entity(sample.entities[0].id)
    workspace.open_sample(sample)

    [gold] = desk.golds()
    assert (len(workspace.stories()), len(desk.sheet().cast), shown(desk)) == (1, len(sample.entities) - 1, [])
    assert gold.annotator is None
    assert [m.span for m in desk.gold(gold.id).mentions] == [m.span for m in sample.mentions]


def test_a_pasted_story_is_named_after_its_first_words(workspace):
    assert workspace.add_story(Story("\n The Quay\n\nAda ran.")).title == "The Quay"


def test_an_edit_works_out_only_the_pages_near_it_and_the_bookmark_outlasts_a_restart(novel, reopen):
    before = novel.sheet().pages
    novel.reject([before[0].mentions[0].span])
    novel.set_bookmark(20_000)
    assert [old is new for old, new in zip(before, novel.sheet().pages, strict=True)] == [False, True, True, True]
    workspace = reopen()
    assert workspace.desk(workspace.stories()[0]).bookmark() == 20_000


def test_a_batch_delivered_by_many_threads_is_applied_once(desk):
    edits = batch(assigning(SHE, "Bea"), assigning(ADA, "Bea"), {"kind": "undo"}, {"kind": "redo"}, {"kind": "undo"})
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda _: deliver(desk, edits), range(6)))
    assert [receipt.settled for receipt in receipts] == [5] * 6
    assert shown(desk) == [("Ada", "Ada", "suggested"), ("Bea", "Bea", "suggested"), ("She", "Bea", "checked")]


def test_a_refused_edit_is_explained_and_does_not_block_the_rest(desk):
    receipt = deliver(desk, batch(assigning(ADA, "Gone"), assigning(SHE, "Bea")))
    assert (receipt.settled, receipt.failure) == (2, None)
    assert "no longer in the cast" in receipt.refusals[0]
    assert ("She", "Bea", "checked") in shown(desk)


def test_an_edit_that_cannot_be_written_is_neither_acknowledged_nor_shown(desk, tmp_path):
    edits = batch(assigning(SHE, "Bea"))
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        receipt = deliver(desk, edits)
        assert (receipt.settled, shown(desk)[-1]) == (0, ("She", "Ada", "suggested"))
        assert "locked" in receipt.failure
    assert deliver(desk, edits).settled == 1
