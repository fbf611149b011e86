"""Error types, head words, kinds, intervals, caveats and the coreference metrics."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import meicore
from meicore.evaluation.bootstrap import averages
from meicore.evaluation.coreference import ConllScores, conll_scores
from meicore.evaluation.corpus import GoldDocument
from meicore.evaluation.errors import NOBODY, accuracy_by_kind, confusion, find_errors
from meicore.evaluation.gold import gold_spans
from meicore.evaluation.honesty import caveats, reviewed_share
from meicore.evaluation.kinds import kind_of
from meicore.evaluation.report import evaluate
from meicore.evaluation.scores import Counts, score
from meicore.samples import samples
from meicore.story import Annotation, Entity, Mention, Role, Span, Status, Story, Voice
from meicore.work import Origin, Work

TEXT = "Ada met the old cook of Hull. “You owe me,” she told him. Bea saw it."


def tagged(*tags, cast=("Ada", "cook")):
    places = [(Span(at := TEXT.index(words), at + len(words)), words, entity) for words, entity in tags]
    mentions = tuple(Mention(*span, words, entity, None, Status.CHECKED) for span, words, entity in places)
    return Annotation(Story(TEXT), tuple(map(Entity, cast)), mentions, (Span(0, len(TEXT)),))


GOLD = tagged(
    ("Ada", "Ada"), ("the old cook of Hull", "cook"), ("You", "cook"), ("she", "Ada"), ("him", "cook"), ("Bea", None)
)
PREDICTED = tagged(("Ada", "Ada"), ("old cook", "cook"), ("You", "Ada"), ("she", None), ("Bea", "Ada"))


def types(frame):
    return list(zip(frame["text"], frame["type"], frame["gold"], frame["predicted"], strict=True))


def test_each_error_has_one_of_the_papers_five_types():
    assert types(find_errors(GOLD, PREDICTED)) == [
        ("the old cook of Hull", "Missing Major", "cook", None),
        ("old cook", "Extra-Major", None, "cook"),
        ("You", "Major-Major", "cook", "Ada"),
        ("she", "Major-Other", "Ada", None),
        ("him", "Missing Major", "cook", None),
        ("Bea", "Other-Major", None, "Ada"),
    ]
    assert find_errors(GOLD, GOLD).empty


def test_a_mention_that_the_reading_proposed_was_not_missed_but_given_to_nobody(tagger):
    errors = find_errors(GOLD, tagged(), reading=tagger.model.read(GOLD.story))
    assert ("him", "Major-Other", "cook", None) in types(errors)


def test_by_head_word_the_edges_of_a_phrase_do_not_matter():
    assert score(GOLD, PREDICTED, by_head=True)["cook"] == Counts(tp=1, fn=2)
    assert score(GOLD, tagged(("Hull", "cook")), by_head=True)["cook"] == Counts(fp=1, fn=3)
    assert list(find_errors(GOLD, PREDICTED, by_head=True)["text"]) == ["You", "she", "him", "Bea"]


def test_two_tags_of_one_head_earn_one_hit():
    assert score(GOLD, tagged(("old cook", "cook"), ("the old cook", "cook")), by_head=True)["cook"] == Counts(1, 1, 2)


def test_an_entity_that_was_not_asked_for_is_someone_else():
    alone = tagged(("Ada", "Ada"), ("she", "Ada"), ("You", "Ada"), cast=["Ada"])
    assert types(find_errors(GOLD, alone)) == [("You", "Other-Major", "cook", "Ada")]


def test_the_confusion_matrix_has_gold_in_rows():
    matrix = confusion(GOLD, PREDICTED)
    assert list(matrix.index) == list(matrix.columns) == ["Ada", "cook", NOBODY]
    assert matrix.to_numpy().tolist() == [[1, 0, 1], [1, 0, 2], [1, 1, 0]]


@given(st.data(), st.booleans())
def test_errors_and_the_confusion_matrix_add_up_to_the_scores(data, by_head):
    tag = st.tuples(st.sampled_from(["Ada", "old cook", "cook", "she", "him"]), st.sampled_from(["Ada", "cook", None]))
    gold, predicted = (tagged(*data.draw(st.lists(tag, max_size=6))) for _ in range(2))
    errors, matrix = find_errors(gold, predicted, by_head=by_head), confusion(gold, predicted, by_head=by_head)
    for entity, counts in score(gold, predicted, by_head).items():
        assert (counts.fn, counts.fp) == ((errors["gold"] == entity).sum(), (errors["predicted"] == entity).sum())
        assert (counts.tp, counts.support) == (matrix.loc[entity, entity], matrix.loc[entity].sum())


def test_accuracy_is_split_by_kind_and_by_speech():
    frame = accuracy_by_kind(GOLD, tagged(("Ada", "Ada"), ("she", "Ada"), ("You", "Ada"))).dropna()
    assert frame.to_numpy().tolist() == [
        ["name", "narration", 1, 1, 1.0],
        ["nominal", "narration", 1, 0, 0.0],
        ["pronoun", "narration", 2, 1, 0.5],
        ["pronoun", "speech", 1, 0, 0.0],
    ]


def test_a_kind_goes_by_the_head_of_the_phrase():
    wordings = ["poor Mr. Vale", "Zoë’s", "Ada's aunt", "the man from Hull", "HERSELF", "_she_"]
    assert [kind_of(wording) for wording in wordings] == ["name", "name", "nominal", "nominal", "pronoun", "pronoun"]


def test_an_interval_narrows_with_more_documents_and_is_the_same_on_every_run():
    mixed = [(GOLD, GOLD), (GOLD, PREDICTED)]
    few, many = averages(mixed * 3), averages(mixed * 30)
    assert few == averages(mixed * 3)
    assert few.resampled == "documents"
    assert few.macro_f1.value == pytest.approx(many.macro_f1.value) == pytest.approx((1 + 0.2) / 2)
    assert few.macro_f1.low < many.macro_f1.low < many.macro_f1.value < many.macro_f1.high < few.macro_f1.high


def test_one_story_gets_an_interval_from_its_passages():
    gold = samples()[0]
    halved = averages([(gold, replace(gold, mentions=gold.mentions[::2]))])
    assert halved.resampled == "passages"
    assert 0 < halved.micro_f1.low < halved.micro_f1.value < halved.micro_f1.high < 1
    assert averages([(gold, gold)]).micro_f1 == (1, 1, 1)


def test_coreference_metrics_match_a_case_worked_by_hand():
    scores = conll_scores(["abcd", "ef"], ["ab", "cde", "g"])
    assert (scores.muc.recall, scores.muc.precision) == pytest.approx((2 / 4, 2 / 3))
    assert (scores.b_cubed.recall, scores.b_cubed.precision) == pytest.approx((2.5 / 6, (2 + 5 / 3) / 6))
    assert (scores.ceaf.recall, scores.ceaf.precision) == pytest.approx(((4 / 6 + 2 / 5) / 2, (4 / 6 + 2 / 5) / 3))
    assert scores.conll_f1 == pytest.approx((scores.muc.f1 + scores.b_cubed.f1 + scores.ceaf.f1) / 3)


def test_coreference_scores_add_up_over_documents_and_nothing_scores_zero():
    total = sum([conll_scores(["abc"], ["abc"]), conll_scores(["ab"], [])], ConllScores())
    assert (total.muc.recall, total.muc.precision) == pytest.approx((2 / 3, 1))
    assert conll_scores([], []).conll_f1 == 0


@pytest.mark.parametrize(
    ("began_as", "trained", "expected"),
    [((), False, []), (("m",), False, ["m itself"]), (("other",), True, ["suggestions of other", "trained on"])],
)
def test_caveats_say_where_the_gold_came_from_and_what_the_model_saw(began_as, trained, expected):
    model = SimpleNamespace(name="m", was_trained_on=lambda story: trained)
    said = caveats(model, Work(GOLD, Origin(began_as=began_as)))
    assert all(part in sentence for part, sentence in zip(expected, said, strict=True))


def test_the_reviewed_share_leaves_out_excluded_matter():
    story = Story("0123456789", excluded=(Span(0, 2),))
    assert reviewed_share(Annotation(story, (), (), (Span(0, 4),))) == 0.25


def test_the_model_under_test_sees_no_decision_pin_or_voice(monkeypatch):
    model, seen = meicore.load("names").model, []
    link = model.link
    monkeypatch.setattr(model, "link", lambda *given, progress: seen.append(given[1:]) or link(*given))
    cast = (Entity("Ada", pins=(GOLD.mentions[3].span,)), Entity("cook"))
    gold = replace(GOLD, entities=cast, voices=(Voice(Span(30, 43), Role.SPEAKER, "Ada", Status.CHECKED),))
    [(result, _)] = evaluate([model], [GoldDocument("own", gold)], pinned=False)
    assert seen == [((Entity("Ada"), Entity("cook")),)]
    assert result.counts["Ada"] == Counts(tp=1, fn=1)


def test_with_gold_mentions_a_model_tags_only_gold_spans(tagger):
    gold = samples()[0]
    [(result, _)] = evaluate([tagger.model], [GoldDocument("own", gold)], pinned=True, gold_mentions=True)
    assert {mention.span for mention in result.predicted.mentions} <= set(gold_spans(gold))
    assert len(result.predicted.mentions) > len(gold.mentions) / 2
