from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from salt_house import long_tagged

from benchmarks.audit_coverage import simulate
from meicore import MeiError, Span, Story, analysis

TRUTH = long_tagged()
# The model gives Ruth's pronouns to Nell.
TAGGED = replace(
    TRUTH, mentions=tuple(replace(m, entity="Nell") if m.entity == "Ruth" != m.text else m for m in TRUTH.mentions)
)


def count(annotation, name):
    return sum(mention.entity == name for mention in annotation.mentions)


def test_the_intervals_cover_the_truth_95_times_in_100():
    results = simulate(Path(__file__).parents[1] / "labels", books=30, repeats=2, seed=7, draws=1_000)

    assert len(results) > 2_500
    for measure in ("count", "precision", "recall"):
        assert 0.93 <= results[measure].mean() <= 0.97


@given(st.lists(st.sampled_from(["Ada ran. " * 40, "x" * 700, "so " * 300, "\n\n"]), max_size=8), st.integers(0, 9))
def test_the_passages_are_short_and_cover_the_story_once(pieces, seed):
    story = Story("Licence. " + "".join(pieces) + "End.", excluded=(Span(0, 9),))
    passages = sorted(analysis.draw_passages(story, seed))

    assert (passages[0].start, passages[-1].end) == (9, len(story.text))
    assert all(one.end == other.start for one, other in pairwise(passages))
    assert all(0 < end - start <= 1_200 for start, end in passages)


def test_a_sample_corrects_the_counts_and_is_described():
    sample = analysis.draw_passages(TRUTH.story, seed=1)[:40]
    table = analysis.audit(TAGGED, TRUTH, sample)
    ruth, nell, prue = (table.set_index("character").loc[name] for name in ("Ruth", "Nell", "Prue"))

    assert sample != analysis.draw_passages(TRUTH.story, seed=2)[:40]
    assert ruth.model_count < ruth.corrected_count_low <= count(TRUTH, "Ruth") <= ruth.corrected_count_high
    assert (ruth.precision, nell.recall) == (1, 1)
    assert nell.sample_wrong == ruth.sample_missed > 0
    assert prue.corrected_count_low < prue.model_count < prue.corrected_count_high
    paragraph = analysis.methods_paragraph(TAGGED, sample, table)
    assert "the model meira-h (version 1)" in paragraph
    assert "of which 40 " in paragraph
    assert f"Ruth, {ruth.corrected_count:.0f} ({ruth.corrected_count_low:.0f}–" in paragraph


def test_reading_every_passage_leaves_no_doubt():
    ruth = analysis.audit(TAGGED, TRUTH, analysis.draw_passages(TRUTH.story, seed=1)).set_index("character").loc["Ruth"]

    assert ruth.corrected_count_low == ruth.corrected_count_high == count(TRUTH, "Ruth")


def test_passages_picked_by_hand_are_refused():
    with pytest.raises(MeiError, match="draw_passages"):
        analysis.audit(TAGGED, TRUTH, [Span(5, 500)])
