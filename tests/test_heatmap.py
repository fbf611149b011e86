from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import meicore
from meicore import Annotation, Entity, Mention, Span, Status, Story
from meicore.errors import MeiError
from meicore.evaluation.errors import find_errors
from meicore.evaluation.gold import cast_for
from meicore.evaluation.outcome import MOST_ROWS, Findings, Outcome, casts_to_link, find
from meicore.evaluation.scores import score
from meicore.evaluation.sweep import column_means, sweep, swing, total_cost
from meicore.model import Cost, no_progress
from meicore.samples import samples

GOLD = samples()[0]
BY_FREQUENCY = ["Pip", "Mr. Quill", "Nora Quill", "the lighthouse"]


@pytest.fixture(scope="module")
def reading(tagger):
    return tagger.model.read(GOLD.story)


def test_a_sweep_scores_each_entity_alone_and_in_every_top_k_that_holds_it(tagger, reading):
    frame = sweep(tagger.model, reading, GOLD)
    sizes = frame.groupby("name", sort=False)["targets"].apply(list)
    assert list(sizes.items()) == list(zip(BY_FREQUENCY, [[1, 2, 3, 4], [1, 2, 3, 4], [1, 3, 4], [1, 4]], strict=True))

    for cell in frame.itertuples():
        names = [cell.name] if cell.targets == 1 else BY_FREQUENCY[: cell.targets]
        counts = score(GOLD, tagger.model.link(reading, [e for e in GOLD.entities if e.name in names]))[cell.entity]
        assert (cell.f1, cell.support) == (counts.f1, counts.support)


def test_a_sweep_shows_the_model_a_gold_mention_only_when_pinned(tagger, reading):
    last = GOLD.mentions[-1]
    misnamed = replace(GOLD, entities=(replace(GOLD.entities[0], name="Xyzzy", pins=(last.span,)),))
    assert sweep(tagger.model, reading, misnamed)["recall"].tolist() == [0]
    assert sweep(tagger.model, reading, misnamed, pinned=True)["recall"].item() > 0


def test_a_sweep_needs_something_reviewed(tagger, reading):
    with pytest.raises(MeiError, match="Review a passage"):
        sweep(tagger.model, reading, replace(GOLD, reviewed=()))


def roll_call(names):
    """A gold in which each word is a name, and a mention of the entity so named."""
    mentions = [Mention(4 * n, 4 * n + 3, name, name, status=Status.CHECKED) for n, name in enumerate(names)]
    text = " ".join(names)
    return Annotation(Story(text), tuple(map(Entity, sorted(set(names)))), tuple(mentions), (Span(0, len(text)),))


@pytest.mark.parametrize("by_head", [False, True])
def test_stored_findings_give_the_scores_and_error_types_of_the_model_itself(tagger, reading, by_head):
    misnamed = replace(GOLD, entities=(replace(GOLD.entities[0], name="Xyzzy", aliases=()), *GOLD.entities[1:]))
    outcome = Outcome(misnamed, find(tagger.model, reading, misnamed, no_progress, pinned=False), [])
    tagged = tagger.model.link(reading, cast_for(misnamed, pinned=False))
    expected = find_errors(misnamed, tagged, by_head=by_head, reading=reading)
    assert "Major-Other" in set(expected["type"])
    pd.testing.assert_frame_equal(outcome.errors(outcome.whole, by_head), expected)
    pd.testing.assert_frame_equal(outcome.cells(by_head), sweep(tagger.model, reading, misnamed, by_head=by_head))


@given(st.lists(st.sampled_from(["Ada", "Bea", "Cyd"]), min_size=1, max_size=6), st.randoms())
def test_a_cell_lists_exactly_the_errors_that_it_counts(names, random):
    gold = roll_call(names)
    tags = [
        [
            (m.start, m.end - random.randrange(2), random.randrange(len(cast)))
            for m in gold.mentions[random.randrange(2) :]
        ]
        for cast in casts_to_link(gold, pinned=False)
    ]
    outcome = Outcome(gold, Findings(tags, {False: [], True: []}, []), [])
    for cell in outcome.cells(False).itertuples():
        errors = outcome.cell_errors(cell.rank, cell.targets, False)
        assert ((errors["predicted"] == cell.entity).sum(), len(errors)) == (cell.fp, cell.fp + cell.fn)


def test_a_large_cast_has_a_grid_of_its_top_and_averages_over_all():
    gold = roll_call([f"N{a}{b}" for a in "aeiou" for b in "bcdfg"])
    misnamed = replace(gold, entities=(*gold.entities[:-1], replace(gold.entities[-1], name="Xyzzy")))
    model = meicore.load("names").model
    outcome = Outcome(misnamed, find(model, model.read(gold.story), misnamed, no_progress, pinned=False), [])
    assert outcome.cells(False)["rank"].max() == MOST_ROWS
    assert set(outcome.cells(False)["f1"]) == {1}
    assert outcome.averages(False).macro_f1.value == pytest.approx(24 / 25)


def test_swing_and_column_means_weigh_every_entity_alike():
    columns = ["entity", "rank", "targets", "f1", "support"]
    two = pd.DataFrame(
        [("a", 1, 1, 1, 9), ("a", 1, 2, 0.5, 9), ("b", 2, 1, 0.2, 3), ("b", 2, 2, 0.3, 3)], None, columns
    )
    one = pd.DataFrame([("c", 1, 1, 0.9, 1)], None, columns)
    assert swing(two) == pytest.approx(0.3)
    means = column_means([frame.assign(precision=0, recall=0) for frame in (two, one)])
    assert means["f1"].tolist() == pytest.approx([0.7, 0.4])
    assert means["entities"].tolist() == [3, 2]


def test_costs_add_up_and_name_the_host():
    assert total_cost([None, None]) is None
    assert total_cost([Cost(1, 2, None), None, Cost(10, 20, "llm.test")]) == Cost(11, 22, "llm.test")
