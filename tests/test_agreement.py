from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.evaluation.agreement import Comparison, cohens_kappa
from meicore.evaluation.scores import Counts
from meicore.story import Annotation, Entity, Mention, Role, Span, Status, Story, Voice

TEXT = "a b c d e f g h i j"


def tagged(*tags, cast=None, reviewed=((0, 19),), voices=()):
    """A tag such as `c-e:Ada` runs from one letter to another."""
    mentions = []
    for tag in tags:
        place, entity = tag.split(":")
        start, end = TEXT.index(place[0]), TEXT.index(place[-1]) + 1
        mentions.append(Mention(start, end, TEXT[start:end], entity or None, status=Status.CHECKED))
    names = cast or dict.fromkeys(mention.entity for mention in mentions if mention.entity)
    entities = tuple(Entity(name) if isinstance(name, str) else name for name in names)
    return Annotation(Story(TEXT), entities, tuple(mentions), tuple(Span(*span) for span in reviewed), voices=voices)


def pairs(comparison):
    return [(match.first.id, match.second.id) for match in comparison.matches]


def test_kappa_is_agreement_beyond_chance():
    table = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert cohens_kappa(table) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert cohens_kappa([("y", "n"), ("n", "y")]) == -1
    assert cohens_kappa([]) is cohens_kappa([("y", "y")]) is None


def test_f1_and_kappa_count_wrong_entities_and_missed_spans():
    comparison = Comparison(
        tagged("a:Ada", "b:Ada", "c:Bea", "d:Ada", "e:Bea"), tagged("a:Ada", "b:Ada", "c:Bea", "d:Bea")
    )
    assert comparison.counts == {"Ada": Counts(tp=2, fn=1), "Bea": Counts(tp=1, fp=1, fn=1)}
    assert comparison.f1 == pytest.approx(2 * 3 / (5 + 4))
    by_chance = (3 * 2 + 2 * 2) / 25
    assert comparison.kappa == pytest.approx((3 / 5 - by_chance) / (1 - by_chance))


def test_only_passages_that_both_reviewed_count():
    comparison = Comparison(tagged("a:Ada", "e:Ada", reviewed=[(0, 11)]), tagged("e:Ada", "j:Ada", reviewed=[(6, 19)]))
    assert (comparison.passages, comparison.f1, comparison.disagreements) == ((Span(6, 11),), 1, [])
    assert Comparison(tagged("a:Ada"), tagged("a:Ada", reviewed=[])).f1 is None


def test_entities_are_matched_by_name_then_by_their_mentions_then_by_the_form_of_the_name():
    first = tagged("a:the Cook", "b:Lizzy", "c:Lizzy", "d:Mr. Vale", cast=["the Cook", "Lizzy", "Mr. Vale", "Tom"])
    second = tagged("j:cook", "b:7", "c:7", "e:Mrs. Vale", cast=["Tom Crewe", "Mrs. Vale", Entity("she", "7"), "cook"])
    comparison = Comparison(first, second)
    assert pairs(comparison) == [("the Cook", "cook"), ("Lizzy", "7"), ("Tom", "Tom Crewe")]
    assert [[(e.name, count) for e, count in comparison.unshared(side)] for side in (0, 1)] == [
        [("Mr. Vale", 1)],
        [("Mrs. Vale", 1)],
    ]


def test_two_people_swapped_is_a_disagreement_but_two_of_one_name_are_told_apart_by_their_mentions():
    assert Comparison(tagged("a:Ada", "b:Bea"), tagged("a:Bea", "b:Ada")).f1 == 0
    cast = [Entity("Catherine", "1"), Entity("Catherine", "2")]
    assert pairs(Comparison(tagged("a:1", "b:2", cast=cast), tagged("a:2", "b:1", cast=cast))) == [
        ("1", "2"),
        ("2", "1"),
    ]


def test_a_different_boundary_is_one_disagreement_and_an_entity_that_only_one_sought_is_none():
    first, second = tagged("a-c:Ada", "e:Ada", "g:Tom", "j:"), tagged("b-c:Ada", "e:Ada", "j:")
    comparison = Comparison(first, second)
    [disagreement] = comparison.disagreements
    with pytest.raises(MeiError, match="1 still need a choice"):
        comparison.adjudicated({})
    gold = comparison.adjudicated({disagreement: disagreement.second})
    assert [(m.text, m.entity, m.status) for m in gold.mentions] == [
        ("b c", "Ada", "adjudicated"),
        ("e", "Ada", "checked"),
        ("g", "Tom", "checked"),
        ("j", None, "checked"),
    ]


def test_the_gold_keeps_the_voices_that_nobody_contradicts():
    def says(start, entity):
        return Voice(Span(start, start + 3), Role.SPEAKER, entity, Status.CHECKED)

    first = tagged("a:Ada", "b:Bea", voices=(says(0, "Ada"), says(4, "Ada")))
    second = tagged("a:0", "b:1", voices=(says(4, "1"), says(8, "1")))
    assert Comparison(first, second).adjudicated({}).voices == (says(0, "Ada"), says(8, "Bea"))


@st.composite
def sides(draw):
    annotation = tagged(cast=draw(st.lists(st.sampled_from(["Ada", "Bea", "Tom"]), min_size=1, unique=True)))
    mentions = []
    for first, length in draw(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 2)), max_size=8, unique=True)):
        span = Span(2 * first, 2 * (first + length) + 1)
        if not any(span.crosses(mention.span) for mention in mentions):
            entity = draw(st.sampled_from(annotation.entities)).id
            mentions.append(Mention(*span, TEXT[slice(*span)], entity, status=Status.CHECKED))
    return replace(annotation, mentions=tuple(mentions))


@given(sides(), sides(), st.randoms())
def test_any_mixture_of_choices_gives_mentions_that_nest_and_keeps_all_that_was_agreed(first, second, random):
    comparison = Comparison(first, second)
    gold = comparison.adjudicated({d: random.choice([*d, ()]) for d in comparison.disagreements})
    assert not any(a.span.crosses(b.span) or a.span == b.span for a, b in combinations(gold.mentions, 2))
    assert comparison.agreed <= {(mention.span, mention.entity) for mention in gold.mentions}
    assert (Comparison(first, first).disagreements, Comparison(second, first).f1) == ([], comparison.f1)
