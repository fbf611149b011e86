from dataclasses import replace

import pytest
from conll_files import conll

from meicore.errors import MeiError
from meicore.evaluation.benchmark import find_benchmark, read_benchmark
from meicore.evaluation.corpus import read_gold
from meicore.evaluation.gold import cast_for
from meicore.evaluation.scores import Counts, macro_f1, micro_f1, score
from meicore.story import Annotation, Entity, Mention, Span, Status, Story

TEXT = "Ada met Bea. She took Ada’s hat. She ran."
ADA, BEA, SHE, ADAS, ADA_AGAIN, SHE_AGAIN = (0, 3), (8, 11), (13, 16), (22, 27), (22, 25), (33, 36)
WHOLE = (0, len(TEXT))
TABLE = "dataset,document,cluster,phrase\ntales,quay,2,the skipper\ntales,quay,0,i\n"


def tagged(*tags, status=Status.CHECKED, reviewed=(WHOLE,)):
    mentions = tuple(Mention(*span, TEXT[slice(*span)], entity, None, status) for span, entity in tags)
    return Annotation(Story(TEXT), (Entity("Ada"), Entity("Bea")), mentions, tuple(Span(*span) for span in reviewed))


def test_a_mention_counts_only_with_the_exact_span_and_the_right_entity():
    gold = tagged((ADA, "Ada"), (BEA, "Bea"), (SHE, "Bea"), (SHE_AGAIN, "Bea"))
    predicted = tagged((ADA, "Ada"), ((8, 12), "Bea"), (SHE, "Ada"), (SHE_AGAIN, "Bea"), status=Status.SUGGESTED)
    counts = score(gold, predicted)
    assert counts == {"Ada": Counts(tp=1, fp=1), "Bea": Counts(tp=1, fp=1, fn=2)}
    bea = counts["Bea"]
    assert (bea.precision, bea.recall, bea.f1, bea.support) == pytest.approx((1 / 2, 1 / 3, 0.4, 3))


def test_a_closing_possessive_is_cut_from_the_gold():
    assert score(tagged((ADAS, "Ada")), tagged((ADA_AGAIN, "Ada")))["Ada"] == Counts(tp=1)


def test_only_reviewed_ranges_count_and_ranges_that_touch_are_one():
    gold = tagged((ADA, "Ada"), (BEA, "Bea"), (SHE, "Bea"), reviewed=[(9, 14), (4, 9)])
    assert score(gold, tagged((BEA, "Bea"), (SHE, "Ada"), (SHE_AGAIN, "Ada"))) == {"Ada": Counts(), "Bea": Counts(tp=1)}


@pytest.mark.parametrize("status", [Status.REJECTED, Status.SUGGESTED])
def test_a_mention_that_nobody_accepted_is_not_gold(status):
    assert score(tagged((SHE, "Ada"), status=status), tagged((SHE, "Ada")))["Ada"] == Counts(fp=1)


def test_tags_of_another_text_cannot_be_scored():
    with pytest.raises(MeiError, match="different texts"):
        score(tagged(), replace(tagged(), story=Story("Bea hid.")))


def test_macro_averages_entities_and_micro_weights_them_within_each_document():
    documents = [[Counts(tp=9), Counts(fn=1), Counts(fp=4)], [Counts(tp=1, fp=1, fn=1)], []]
    assert macro_f1(documents) == pytest.approx((1 + 0 + 0.5) / 3)
    assert micro_f1(documents) == pytest.approx((0.9 + 0.5) / 2)
    with pytest.raises(MeiError, match="no gold"):
        macro_f1([[Counts(fp=1)]])


def test_a_typed_cast_has_no_pins_and_a_pinned_one_has_the_closest_wording():
    gold = tagged((SHE, "a"), (ADAS, "a"), (SHE_AGAIN, "b"), (BEA, "b"), (ADA, "b"))
    gold = replace(gold, entities=(Entity("miss ada", "a", pins=(Span(*SHE),)), Entity("Zzz", "b")))
    assert [entity.pins for entity in cast_for(gold, pinned=False)] == [(), ()]
    assert [entity.pins for entity in cast_for(gold, pinned=True)] == [(ADA_AGAIN,), (ADA,)]


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus" / "dev"
    folder.mkdir(parents=True)
    sentences = ["Ada/(0) " * 5, "Bea/(1) " * 7, "Cy/(2) " * 4, "Di/(3) " * 5]
    (folder / "gold.conll").write_text(conll("quay", *sentences) + conll("mill", *sentences))
    (folder / "notes.txt").write_text("Not gold.")
    return folder


def casts(documents):
    return [(document.dataset, [entity.name for entity in document.gold.entities]) for document in documents]


def test_major_entities_are_the_most_mentioned_with_five_mentions_or_more(corpus):
    assert casts(read_gold([corpus], {}, top=5)) == [("dev", ["Bea", "Ada", "Di"])] * 2
    assert casts(read_gold([corpus], {}, top=2)) == [("dev", ["Bea", "Ada"])] * 2


def test_a_file_given_twice_is_scored_once(corpus):
    assert len(read_gold([corpus, corpus / "gold.conll"], {}, top=5)) == 2


def test_a_benchmark_table_above_the_gold_sets_the_cast_of_the_documents_that_it_lists(corpus, tmp_path):
    (tmp_path / "paper-benchmark.csv").write_text(TABLE)
    documents = read_gold([corpus], read_benchmark(find_benchmark([corpus])), top=1)
    assert casts(documents) == [("tales", ["the skipper", "i"]), ("dev", ["Bea"])]
    assert [entity.narrator for entity in documents[0].gold.entities] == [False, True]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE + "tales,quay,9,Eve\n", "cluster 9"),
        (TABLE + "tales,quay,2,Cy\n", "line 4 repeats"),
        (TABLE + "tales,quay,3,\n", "line 4 has no phrase"),
        ("name\nAda\n", "needs the columns"),
    ],
)
def test_a_benchmark_table_that_does_not_fit_is_refused(corpus, tmp_path, table, cause):
    (tmp_path / "table.csv").write_text(table)
    with pytest.raises(MeiError, match=cause):
        read_gold([corpus], read_benchmark(tmp_path / "table.csv"), top=5)
