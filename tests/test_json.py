import json as stdlib_json
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.formats import json
from meicore.story import Annotation, Entity, Mention, Role, Span, Status, Story, Voice
from meicore.work import Origin, Seat, Work

WORDS = st.text(st.sampled_from('Aë🦊 \r\n"\\<\x00\u2028'), min_size=1, max_size=30).filter(str.strip)


@st.composite
def annotations(draw):
    text = draw(WORDS)
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(
        lambda ends: Span(*sorted(ends))
    )
    several = st.lists(spans, max_size=4).map(tuple)
    entities = tuple(
        Entity(draw(WORDS), id_, tuple(draw(st.lists(WORDS, max_size=2))), draw(st.booleans()), draw(several))
        for id_ in draw(st.lists(WORDS, max_size=3, unique=True))
    )
    mentions = []
    for span in draw(several):
        entity = draw(st.sampled_from([None, *(entity.id for entity in entities)]))
        status = draw(st.sampled_from(Status))
        mentions.append(Mention(*span, text[slice(*span)], entity, draw(st.none() | st.floats(0, 1)), status))
    story = Story(text, draw(st.just("") | WORDS), draw(several))
    who = st.sampled_from([None, *(entity.id for entity in entities)])
    voices = draw(st.lists(st.builds(Voice, spans, st.sampled_from(Role), who, st.sampled_from(Status)), max_size=2))
    model, version = draw(st.none() | WORDS), draw(st.none() | WORDS)
    return Annotation(story, entities, tuple(mentions), draw(several), model, version, tuple(voices), draw(several))


@st.composite
def works(draw):
    annotation, maybe = draw(annotations()), st.none() | WORDS
    moment = draw(st.none() | st.datetimes(timezones=st.just(UTC)))
    ids = [entity.id for entity in annotation.entities]
    return Work(
        annotation,
        Origin(draw(maybe), draw(maybe), moment, draw(maybe), tuple(draw(st.lists(WORDS, max_size=2)))),
        seats={id_: Seat(number, draw(st.none() | st.integers(0, 9))) for number, id_ in enumerate(ids[1:], 3)},
        reviews={entity.id: entity.pins for entity in annotation.entities[:2]},
        ruled_out={mention.span: frozenset(ids[: draw(st.integers(0, 3))]) for mention in annotation.mentions[:2]},
        dormant=(Mention(0, 1, annotation.text[0], "gone", status=Status.CHECKED),) * draw(st.integers(0, 1)),
    )


def document(*mentions, **fields):
    mentions = [{"start": 9, "end": 12, "entity": "Ada"} | mention for mention in mentions]
    return stdlib_json.dumps(
        {"text": "Ada ran. She fell.", "entities": [{"name": "Ada"}], "mentions": mentions} | fields
    )


@given(works())
def test_a_round_trip_loses_nothing(work):
    assert json.loads(json.dumps(work.annotation)) == work.annotation
    assert json.loads_work(json.dumps(work).encode()) == work


def test_an_entity_needs_only_a_name_and_a_mention_only_its_place():
    annotation = json.loads(document({}))
    assert annotation.entities == (Entity("Ada"),)
    assert annotation.mentions == (Mention(9, 12, "She", "Ada", None, Status.CHECKED),)


def test_a_file_without_reviewed_is_gold_only_if_nothing_is_suggested():
    assert json.loads(document({"status": "checked"})).reviewed == (Span(0, 18),)
    assert json.loads(document({"status": "suggested"})).reviewed == ()
    assert json.loads(document({"status": "checked"}, reviewed=[])).reviewed == ()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (document({"end": 19}), r"mentions\[0\]: 9:19 is not in the text"),
        (document({}, {"start": -1}), r"mentions\[1\]: -1:12"),
        (document({"start": 12}), "12:12"),
        (document({"start": "ninth"}), r"mentions\[0\].start"),
        (document({"text": "he "}), "is 'She', not 'he '"),
        (document({"entity": "Bea"}), "no entity has the id 'Bea'"),
        (document({"status": "sure"}), "'adjudicated'"),
        (document({"confidence": 98}), "confidence"),
        (document(reviewed=[[0, 99]]), "0:99"),
        (document(entities=[{"name": "Ada", "pins": [[20, 23]]}]), "a pin of 'Ada'"),
        (document(entities=[{"name": "Ada"}, {"name": "Ada"}]), "2 entities with the id 'Ada'"),
        (document(voices=[{"start": 0, "end": 9, "role": "speaker", "entity": "Bea"}]), r"voices\[0\]: no entity"),
        (document(voices=[{"start": 0, "end": 9, "role": "singer", "entity": None}]), "'addressee'"),
        (document(entities=[{"name": "Ada", "reviewed": [[0, 99]]}]), "0:99"),
        (document(changed_at="last week"), "changed_at"),
        ('{"format": 2, "body": 1}', "format 2.*Update"),
        ('{\n"text": }', "line 2"),
        ("[]", "object"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place_and_cause(data, cause):
    with pytest.raises(MeiError, match=f"quay.json.*{cause}"):
        json.loads(data, "quay.json")
