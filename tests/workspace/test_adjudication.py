import pytest

from meicore.errors import MeiError
from meicore.evaluation.agreement import Tag
from meicore.story import Entity, Span, Story

TEXT = "Ada met Bea. She waved, and she ran. Her hat fell."
ADA, BEA, SHE, SHE_AGAIN, HER = Span(0, 3), Span(8, 11), Span(13, 16), Span(28, 31), Span(37, 40)


@pytest.fixture
def desks(workspace):
    record = workspace.add_story(Story(TEXT))
    tags = {
        "Ann": {ADA: "Ada", BEA: "Bea", SHE: "Ada", SHE_AGAIN: "Ada"},
        "Bob": {ADA: "ada", BEA: "Miss Bea", SHE: "Miss Bea", SHE_AGAIN: "Miss Bea", HER: "ada"},
    }
    made = {}
    for name, decided in tags.items():
        workspace.switch_annotator(name)
        made[name] = workspace.desk(record)
        made[name].add_entities([Entity(entity) for entity in decided.values()])
        made[name].review_passage(Span(0, len(TEXT)), decided, set(decided.values()))
    workspace.switch_annotator("Me")
    return made


def adjudication(workspace, *names):
    record = workspace.stories()[0]
    versions = {v.name: v for v in (*workspace.versions.desks(record), *workspace.versions.golds(record))}
    return workspace.adjudication(record, *(versions[name] for name in names))


def test_choices_outlast_a_restart_a_swap_of_sides_and_a_typo_fix_and_end_in_gold(workspace, desks, reopen):
    begun = adjudication(workspace, "Ann", "Bob")
    she, she_again, _ = begun.comparison.disagreements
    begun.choose({she: she.second, she_again: ()})
    with pytest.raises(MeiError, match="1 still need"):
        begun.save("Final")
    workspace.revise(workspace.stories()[0], Story(TEXT.replace("met", "greeted")))

    resumed = adjudication(reopen(), "Bob", "Ann")
    her = resumed.comparison.disagreements[2]
    resumed.choose({her: [Tag(her.span, "Miss Bea")]})
    gold = desks["Ann"].gold(resumed.save("Final"))

    assert [(m.text, m.entity, m.status) for m in gold.mentions] == [
        ("Ada", "ada", "checked"),
        ("Bea", "Miss Bea", "checked"),
        ("She", "Miss Bea", "adjudicated"),
        ("Her", "Miss Bea", "adjudicated"),
    ]
    assert desks["Ann"].golds()[0].annotator == "Me"
    assert desks["Ann"].sheet().counts == {"Ada": 3, "Bea": 1}


def test_a_choice_can_be_taken_back_and_lapses_when_an_annotator_changes_their_mind(workspace, desks):
    begun = adjudication(workspace, "Ann", "Bob")
    she, she_again, her = begun.comparison.disagreements
    begun.choose({she: she.first, she_again: she_again.first, her: her.first})
    begun.choose({her: None})
    desks["Ann"].assign([SHE], None)
    with pytest.raises(MeiError, match="changed just now"):
        begun.save("Final")
    assert adjudication(workspace, "Ann", "Bob").choices() == {she_again: she_again.first}


def test_two_gold_versions_are_compared_through_a_rename(workspace, desks):
    ann = desks["Ann"]
    ann.save_gold("Before")
    ann.edit_entity("Ada", "the heroine", [], None)
    ann.assign([SHE], "Bea")
    ann.save_gold("After")
    comparison = adjudication(workspace, "Before", "After").comparison
    assert comparison.disagreements == [((Tag(SHE, "Ada"),), (Tag(SHE, "Bea"),))]
    assert comparison.f1 == 0.75
