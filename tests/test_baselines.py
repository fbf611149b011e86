from dataclasses import replace
from itertools import combinations

import pytest
import torch

import meicore
from meicore.baselines import LINKERS
from meicore.baselines.clustering import mention_clusters
from meicore.baselines.plain import link_hybrid
from meicore.baselines.task import detected
from meicore.evaluation.coreference import clusters_of, conll_scores
from meicore.evaluation.gold import cast_for, gold_spans
from meicore.evaluation.scores import micro_f1, score
from meicore.meira.fixed import NOBODY
from meicore.meira.memory import Memory, hybrid_scores
from meicore.meira.pairs import REACH
from meicore.samples import samples
from meicore.story import Entity, Mention, Span, Status, Story

GOLD = samples()[1]
CAST = cast_for(GOLD, pinned=False)
KINDS = [*LINKERS, "names"]


def load(kind):
    return meicore.load(kind, fast=True).model


@pytest.fixture(scope="module")
def reading(tagger):
    return tagger.model.read(GOLD.story)


def tags(result):
    return {mention.span: mention.entity for mention in result.mentions}


@pytest.mark.parametrize("kind", LINKERS)
def test_a_baseline_links_meiras_reading_and_beats_the_floor(kind, reading, tagger):
    model = load(kind)
    result = model.link(reading, CAST)
    assert (model.reader, result.model) == (tagger.model.reader, f"{kind}-fast")
    assert micro_f1([score(GOLD, result).values()]) > micro_f1(
        [score(GOLD, load("names").link(reading, CAST)).values()]
    )
    assert not any(one.crosses(other) for one, other in combinations(tags(result), 2))
    assert any(voice.entity for voice in result.voices)


@pytest.mark.parametrize("kind", KINDS)
def test_decisions_are_honoured(kind, reading):
    model = load(kind)
    moved, dropped, disowned = [m for m in model.link(reading, CAST).mentions if m.entity == CAST[0].id][1:4]
    decisions = [
        replace(moved, entity=CAST[1].id, status=Status.CHECKED),
        replace(dropped, status=Status.REJECTED),
        replace(disowned, entity=None, status=Status.CHECKED),
    ]
    after = tags(model.link(reading, CAST, decisions))
    assert [after.get(decision.span) for decision in decisions] == [CAST[1].id, None, None]
    assert not {doubt.mention.span for doubt in model.doubts(reading, CAST, decisions)} & {d.span for d in decisions}


@pytest.mark.parametrize("kind", LINKERS)
def test_an_entity_that_is_not_in_the_story_gets_nothing_until_a_decision_places_it(kind, reading):
    model, cast = load(kind), [Entity("Xyzzy")]
    assert model.link(reading, cast).mentions == ()
    name = next(m for m in GOLD.mentions if m.text == CAST[0].name)
    assert len(model.link(reading, cast, [replace(name, entity="Xyzzy")]).mentions) > 1


@pytest.mark.parametrize("kind", KINDS)
def test_within_gives_just_that_range(kind, reading):
    model, within = load(kind), Span(len(GOLD.text) * 3 // 4, len(GOLD.text) * 7 // 8)
    part = tags(model.link(reading, CAST, within=within))
    whole = {
        span: entity
        for span, entity in tags(model.link(reading, CAST)).items()
        if within.start <= span.start < within.end
    }
    assert part == whole != {}


@pytest.mark.parametrize("kind", KINDS)
def test_a_story_with_nobody_in_it_is_no_error(kind):
    assert meicore.load(kind, fast=True).tag("Oh.", ["Ada"]).mentions == ()


def test_the_plain_hybrid_linker_agrees_with_the_memory_as_it_was_trained(reading):
    """Each choice depends only on earlier ones, so just one assignment is consistent with its own scores."""
    task = load("meira-h-plain").task(reading, CAST)
    columns = link_hybrid(task).columns
    assigned, start = (columns[:, None] == task.placed).float(), Memory(task.vectors, torch.ones(len(task.placed)))
    with torch.no_grad():
        best, places = hybrid_scores(
            task.network.hybrid, reading.identities.float(), task.vectors, start, assigned
        ).max(1)
    expected = task.placed[places].where((best > 0) & detected(reading, task.rows), NOBODY)
    assert columns.tolist() == expected.tolist()


def test_the_clusterer_finds_the_storys_chains(tagger):
    clusters = mention_clusters(tagger.model.read(GOLD.story, spans=gold_spans(GOLD)))
    assert conll_scores(clusters_of(GOLD.mentions), clusters).muc.f1 > 0.8


def test_a_name_rejoins_its_cluster_from_beyond_the_band(tagger):
    away = "He sat and he ate, and he thought that he was glad. " * (REACH // 4 + 5)
    text = f"Mrs. Dunmore opened the gate. Tom came home. {away}Mrs. Dunmore opened the gate."
    clusters = mention_clusters(tagger.model.read(Story(text)))
    assert Span(text.rindex("Mrs."), text.rindex(" opened")) in next(
        cluster for cluster in clusters if Span(0, 12) in cluster
    )


def test_names_is_a_plain_search():
    text = "Will said he will. Mr.\nVale met Mrs. Vale’s _cook_, the Cook. Valerie left Vale."
    result = meicore.load("names").tag(text, ["Will", Entity("mr vale", aliases=("Vale",)), "Mrs. Vale", "cook"])
    assert [(m.text, m.entity) for m in result.mentions] == [
        ("Will", "Will"),
        ("Mr.\nVale", "mr vale"),
        ("Mrs. Vale", "Mrs. Vale"),
        ("cook", "cook"),
        ("Cook", "cook"),
        ("Vale", "mr vale"),
    ]


def test_names_needs_no_encoder_skips_excluded_matter_and_suggests_a_cast(tmp_path):
    tagger = meicore.load("names", encoder=tmp_path / "nowhere")
    story = Story("By Ada. Then Bea met Ada. Ada ran.", excluded=(Span(0, 7),))
    assert [m.start for m in tagger.tag(story, ["Ada"]).mentions] == [21, 26]
    assert [entity.name for entity in tagger.tag(story).entities] == ["Ada"]


def test_names_never_crosses_a_decision():
    model = load("names")
    decision = Mention(4, 14, "Vale House", "b", status=Status.CHECKED)
    result = model.link(model.read(Story("Ada Vale House")), [Entity("Ada Vale"), Entity("house", "b")], [decision])
    assert [m.text for m in result.mentions] == ["Vale House", "House"]
