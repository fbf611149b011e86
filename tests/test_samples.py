import re

import pytest

from meicore.evaluation.gold import gold_mentions
from meicore.samples import samples


def test_there_is_a_short_sample_and_a_long_one_with_a_large_cast():
    short, long = samples()
    assert len(short.text.split()) < 400
    assert len(long.text.split()) > 1800
    assert len(long.entities) >= 6


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.story.title)
def test_a_sample_is_gold_throughout_and_misses_no_name_or_speaker(sample):
    assert len(gold_mentions(sample)) == len(sample.mentions)
    assert not sample.unmatched
    names = "|".join(re.escape(entity.name) for entity in sample.entities)
    must_be_labelled = {match.span() for match in re.finditer(rf"\b({names}|I|me|my|you|she|her)\b", sample.text)}
    assert must_be_labelled <= {mention.span for mention in sample.mentions}
