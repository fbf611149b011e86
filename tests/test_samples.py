import re

import pytest

import meicore
from meicore.evaluation.gold import gold_mentions
from meicore.samples import readings, samples

STALE = "The samples' readings are stale. Run: python -m meicore.samples.readings"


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


def shipped(model, sample):
    return model.recall(sample.story, readings.shipped_folder(model.reader, sample.story))


@pytest.mark.parametrize("fast", [False, True])
def test_every_sample_ships_read_to_its_end_by_the_shipped_weights(fast):
    model = meicore.load(fast=fast).model
    for sample in samples():
        reading = shipped(model, sample)
        assert reading is not None, STALE
        assert reading.read_to == len(sample.text), STALE


def test_a_shipped_reading_links_as_a_fresh_one_does(tagger):
    """Not to the last tag, since processors round differently."""
    model, sample = tagger.model, samples()[0]
    old, new = (
        {(m.span, m.entity): m.confidence for m in model.link(reading, sample.entities).mentions}
        for reading in (shipped(model, sample), model.read(sample.story))
    )
    alike = [tag for tag in old.keys() & new.keys() if abs(old[tag] - new[tag]) < 0.05]
    assert len(alike) >= 0.9 * len(old | new), STALE
