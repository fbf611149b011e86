from dataclasses import replace

import pytest

from meicore.errors import MeiError
from meicore.evaluation.scores import score
from meicore.evaluation.sweep import sweep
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

    entities = {entity.name: entity for entity in GOLD.entities}
    for cell in frame.itertuples():
        names = [cell.name] if cell.targets == 1 else BY_FREQUENCY[: cell.targets]
        counts = score(GOLD, tagger.model.link(reading, [entities[name] for name in names]))[cell.entity]
        assert (cell.f1, cell.support) == (counts.f1, counts.support)


def test_a_sweep_shows_the_model_a_gold_mention_only_when_pinned(tagger, reading):
    last = GOLD.mentions[-1]
    misnamed = replace(GOLD, entities=(replace(GOLD.entities[0], name="Xyzzy", pins=(last.span,)),))
    assert sweep(tagger.model, reading, misnamed)["recall"].tolist() == [0]
    assert sweep(tagger.model, reading, misnamed, pinned=True)["recall"].item() > 0


def test_a_sweep_needs_something_reviewed(tagger, reading):
    with pytest.raises(MeiError, match="Review a passage"):
        sweep(tagger.model, reading, replace(GOLD, reviewed=()))
