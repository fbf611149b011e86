import pytest

from meicore.errors import MeiError
from meicore.formats import cast, json
from meicore.model import Suggestion
from meicore.story import Entity, Role, Span

TEXT = "Ada met Miss Vale. “I won,” said Bea. She waved."
ADA, VALE, SPEECH, BEA, SHE = Span(0, 3), Span(8, 17), Span(19, 27), Span(33, 36), Span(38, 41)
WHOLE = Span(0, len(TEXT))


@pytest.fixture
def desk(new_desk):
    return new_desk(TEXT, suggestions=[(*ADA, "Ada"), (*VALE, "Ada"), (*BEA, "Bea"), (*SHE, "Bea")])


def owners(desk):
    names = {entity.id: entity.name for entity in desk.sheet().cast}
    return [names.get(mention.entity) for mention in desk.sheet().mentions()]


def state(desk):
    return desk.sheet().members, desk.sheet().annotation()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda desk: desk.edit_entity("Ada", " Miss  A ", ["Addy", ""], 7), ["Miss A", "Miss A", "Bea", "Bea"]),
        (lambda desk: desk.merge_entities("Bea", "Ada"), ["Ada"] * 4),
        (lambda desk: desk.split_entity("Ada", ["miss\nvale"], "Cat"), ["Ada", "Cat", "Bea", "Bea"]),
        (lambda desk: desk.found_entity("Bea", [SHE]), ["Ada", "Ada", "Bea", "Bea"]),
        (lambda desk: desk.remove_entity("Bea"), ["Ada", "Ada"]),
    ],
)
def test_each_cast_edit_is_one_step_to_undo_and_outlasts_a_restart(desk, reopen, edit, expected):
    desk.assign([SHE], "Bea")
    desk.set_voice(SPEECH, Role.SPEAKER, "Bea")
    before = state(desk)
    edit(desk)
    after = state(desk)
    assert owners(desk) == expected
    desk = (workspace := reopen()).desk(workspace.stories()[0])
    assert state(desk) == after != before
    desk.undo()
    assert state(desk) == before


def test_a_merge_keeps_names_voices_and_the_narrator_and_only_reviews_that_both_had(new_desk):
    desk = new_desk(TEXT, ["Ada"])
    desk.review(None, desk.sheet())
    desk.set_narrator("I")
    desk.add_entities([Entity("Miss Vale", aliases=("Vale",))])
    desk.set_voice(SPEECH, Role.SPEAKER, "Miss Vale")
    for source in ("Miss Vale", "I"):
        desk.merge_entities(source, "Ada")
    assert desk.sheet().cast == (Entity("Ada", aliases=("Miss Vale", "Vale"), narrator=True),)
    assert ([voice.entity for voice in desk.sheet().decided_voices], desk.sheet().reviewed) == (["Ada"], ())


def test_an_old_name_or_a_namesake_can_join_and_a_cast_list_comes_back_whole(desk, new_desk):
    desk.edit_entity("Ada", "Cat", ["Kit"], None)
    desk.add_entities([Entity("Ada"), Entity("cat")])
    desk.found_entity("Bea", [SHE])
    entities = desk.sheet().cast
    assert [entity.name for entity in entities] == ["Cat", "Bea", "Ada", "Bea"]
    listed, other = cast.dumps([Suggestion(entity, 0) for entity in entities]).encode(), new_desk(TEXT, [])
    for _ in range(2):
        other.add_entities(cast.read_cast(listed, "cast.csv", other.story))
    assert other.sheet().cast == entities


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda desk: desk.edit_entity("Ada", " ", [], None), "empty name"),
        (lambda desk: desk.edit_entity("Ada", "Ada", ["x" * 101], None), "at most 100"),
        (lambda desk: desk.merge_entities("Ada", "Ada"), "with itself"),
        (lambda desk: desk.merge_entities("Ada", "Gone"), "no longer in the cast"),
        (lambda desk: desk.split_entity("Ada", [], "Cat"), "at least one wording"),
        (lambda desk: desk.set_voice(Span(0, 999), Role.NARRATOR, "Ada"), "not in the story"),
    ],
)
def test_a_bad_edit_is_explained_and_changes_nothing(desk, edit, message):
    before = state(desk)
    with pytest.raises(MeiError, match=message):
        edit(desk)
    assert state(desk) == before


def test_voices_nest_cut_back_those_they_cross_and_reach_exports_and_gold(desk):
    for span, entity in [(WHOLE, "Ada"), (Span(0, 27), "Bea"), (Span(19, 37), None)]:
        desk.set_voice(span, Role.NARRATOR, entity)
    desk.review(None, desk.sheet())
    exported = json.loads(json.dumps(desk.sheet().annotation()))
    expected = {(WHOLE, "Ada"), (Span(0, 19), "Bea"), (Span(19, 37), None)}
    for annotation in (exported, desk.gold(desk.save_gold("First"))):
        assert {(voice.span, voice.entity) for voice in annotation.voices} == expected


def test_an_entity_that_was_renamed_and_removed_comes_back_by_its_new_name_with_its_corrections(desk):
    desk.assign([SHE], "Ada")
    desk.edit_entity("Ada", "Miss Vale", [], None)
    desk.remove_entity("Ada")
    desk.add_entities([Entity("Miss Vale")])
    assert owners(desk) == ["Miss Vale", "Miss Vale", "Bea", "Miss Vale"]
