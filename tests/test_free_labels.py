from random import Random

from hypothesis import given
from hypothesis import strategies as st

from meicore.text.pronouns import Pronoun, pronoun_of
from meicore.training.characters import find_characters
from meicore.training.free_labels import free_example

SCENE = """Mr. Vane came in. Mr. Vane sat down, and Mr. Vane's hat fell.

Ada lifted her head. Then Ada walked to the door, and poor Ada sighed.

“I am tired,” said Ada.

“Stay,” said Mr. Vane, “and rest.”

“No!” cried Ada, turning.

“Hush,” said Miss Holt. Nobody had heard of Ada Holt.

"""
NOVEL = SCENE * 6
CAST = find_characters(NOVEL)
STAND_INS = find_characters(NOVEL.replace("Ada", "Wilhelmina").replace("Vane", "Ng"))


class Always(Random):
    def random(self):
        return 0.0


def test_a_character_is_a_speaker_of_known_sex_who_cannot_be_another():
    assert [(character.wording, character.pronoun) for character in CAST] == [
        ("Ada", Pronoun.SHE),
        ("Mr. Vane", Pronoun.HE),
    ]


def test_names_are_swapped_and_turn_into_pronouns_and_speech_tags_go():
    example = free_example("scene", SCENE, CAST, STAND_INS, Always())

    assert example.text.split("\n\n")[:5] == [
        "Mr. Ng came in. He sat down, and his hat fell.",
        "Wilhelmina lifted her head. Then she walked to the door, and poor Wilhelmina sighed.",
        "“I am tired.”",
        "“Stay, and rest.”",
        "“No!” cried Wilhelmina, turning.",
    ]
    assert [[example.text[a:b] for a, b in cluster] for cluster in example.clusters] == [
        ["Wilhelmina", "she", "I", "Wilhelmina"],
        ["Mr. Ng", "He", "his"],
    ]
    speakers = {example.text[a:b]: who for (a, b), who in example.speakers.items()}
    assert speakers == {"“I am tired": 0, "“Stay": 1, "“No": 0}


def test_a_name_stays_where_a_pronoun_could_mean_someone_else():
    assert free_example("rival", "Ada met Bea, and Ada smiled. " * 9, CAST, [], Always()) is None
    assert "and she smiled" in free_example("alone", "Ada met him, and Ada smiled. " * 9, CAST, [], Always()).text


@given(st.integers(), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["“”", '""']))
def test_every_label_lands_on_its_words(seed, newline, marks):
    text = NOVEL.replace("\n", newline).translate(str.maketrans("“”", marks))
    example = free_example("novel", text, CAST, STAND_INS, Random(seed))

    for cluster, character, stand_in in zip(example.clusters, CAST, STAND_INS, strict=True):
        for wording in (example.text[a:b] for a, b in cluster):
            assert wording in (character.wording, stand_in.wording, "I") or pronoun_of(wording) == character.pronoun
    assert {example.text[a + 1 : b] for a, b in example.speakers} == {"I am tired", "Stay", "No"}
