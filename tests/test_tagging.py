import os
import subprocess
import sys
from dataclasses import replace
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meicore
from meicore import Entity, MeiError, Mention, Span, Status, Story
from meicore.evaluation.gold import cast_for
from meicore.evaluation.scores import micro_f1, score
from meicore.samples import samples
from meicore.story import Role, Voice

FERRY = (
    "Ada Vale came down to the quay at dusk. She had lost her gloves. The old ferryman was mending his nets, and he "
    'did not look up. "Have you seen my brother?" asked Ada. The ferryman shook his head. Then Tom came running, and '
    "he threw his cap in the air."
)


def tags(result):
    return [(mention.text, mention.entity) for mention in result.mentions]


def of(result, entity):
    return [mention.text for mention in result.mentions if mention.entity == entity]


@pytest.fixture(scope="module")
def ferry(tagger):
    return tagger.model.read(Story(FERRY))


@pytest.fixture(scope="module")
def long_sample(tagger):
    gold = max(samples(), key=lambda sample: len(sample.text))
    return gold, tagger.model.read(gold.story)


@pytest.mark.parametrize("name", ["meira-h", "meira-s", "meira-h-fast", "meira-s-fast"])
def test_names_descriptions_and_pronouns_are_tagged(name):
    result = meicore.load(name).tag(FERRY, ["Ada", "the ferryman"])

    assert result.text == FERRY
    assert of(result, "Ada") == ["Ada Vale", "She", "her", "my", "Ada"]
    assert of(result, "the ferryman") == ["The old ferryman", "his", "he", "you", "The ferryman", "his"]
    assert all(0 < mention.confidence <= 1 and mention.status == "suggested" for mention in result.mentions)
    assert result.to_pandas()["text"].tolist() == [mention.text for mention in result.mentions]


@pytest.mark.parametrize("name", ["meira-h-fast", "meira-s-fast"])
def test_both_models_link_one_reading_well(name, long_sample):
    gold, reading = long_sample
    result = meicore.load(name).model.link(reading, cast_for(gold, pinned=False))

    assert micro_f1([score(gold, result).values()]) > 0.75
    assert not any(one.span.crosses(other.span) for one, other in combinations(result.mentions, 2))


def test_the_tags_do_not_depend_on_what_was_linked_before(tagger, long_sample):
    gold, reading = long_sample
    cast = cast_for(gold, pinned=False)
    fresh = tagger.model.link(replace(reading), cast[1:3])
    tagger.model.link(reading, cast)
    tagger.model.link(reading, cast[1:3], [replace(fresh.mentions[3], entity=None, status=Status.CHECKED)])
    assert tagger.model.link(reading, cast[1:3]) == fresh


def test_someone_alone_in_the_cast_does_not_take_the_names_of_others(tagger, long_sample):
    _, reading = long_sample
    found = of(tagger.model.link(reading, [Entity("Mr. Crane")]), "Mr. Crane")
    assert "Mr. Crane" in found
    assert not any(name in wording for wording in found for name in ("Askew", "Harrow"))


@pytest.mark.parametrize("typed", ["ada", "ADA VALE", "Miss Vale", "Ada Mary Vale", "AdaVale"])
def test_a_name_need_not_stand_as_typed(tagger, ferry, typed):
    assert of(tagger.model.link(ferry, [Entity(typed)]), typed)[:3] == ["Ada Vale", "She", "her"]


@pytest.mark.parametrize("absent", ["Zebulon", "Mr. Vale", "Bea Crewe", "the young ferryman's dog", "she", "?"])
def test_an_entity_that_is_not_in_the_story_gets_no_mentions(tagger, ferry, absent):
    result = tagger.model.link(ferry, [Entity("Tom"), Entity(absent)])
    assert [entity.name for entity in result.unmatched] == [absent]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("Charles Roe", ["Mr. Roe", "Charles"]), ("Bea Vale", []), ("the old cat", ["The cat"]), ("Zoe", ["Zoë"])],
)
def test_a_typed_phrase_does_not_take_someone_elses_name(tagger, typed, found):
    text = "Mr. Roe met Ada Vale. Miss Vale bowed to Charles. The cat followed Catherine. Zoë laughed."
    assert of(tagger.tag(text, [typed]), typed) == found


def test_the_user_is_told_when_a_name_fits_several_people(tagger, caplog):
    result = tagger.tag("Mrs. Vale sat. Mr. Vale bowed. Mrs. Vale rose.", ["Vale"])
    assert of(result, "Vale") == ["Mrs. Vale", "Mrs. Vale"]
    assert "could also mean 'Mr. Vale'" in caplog.text


def test_deleting_one_tag_leaves_the_name_tagged_elsewhere(tagger):
    reading = tagger.model.read(Story("Vale came in. Mr. Vale sat down. Then Vale rose."))
    result = tagger.model.link(reading, [Entity("Mr. Vale")], [Mention(0, 4, "Vale", None, status=Status.REJECTED)])
    assert of(result, "Mr. Vale") == ["Mr. Vale", "Vale"]


def test_a_short_name_finds_the_narrator_in_the_cast(tagger):
    assert tags(tagger.tag("I slept.", ["Ada Vale", "Tom"], narrator="Ada")) == [("I", "Ada Vale")]


def test_a_thing_that_the_model_passes_over_is_found_as_typed(tagger, ferry):
    assert of(tagger.model.link(ferry, [Entity("dusk")]), "dusk") == ["dusk"]


def test_a_name_that_the_model_doubts_is_found_as_typed(tagger):
    assert of(tagger.tag("Ada hid. 0", ["Ada"]), "Ada") == ["Ada"]


def test_a_pin_says_who_is_meant_whatever_the_name(tagger, ferry):
    start = FERRY.index("Tom")
    result = tagger.model.link(ferry, [Entity("the boy", pins=(Span(start, start + 3),))])
    assert of(result, "the boy")[-3:] == ["Tom", "he", "his"]


def test_a_decision_carries_to_the_mentions_around_it(tagger, ferry):
    start = FERRY.index("Tom")
    decision = Mention(start, start + 3, "Tom", "Zebulon", status=Status.CHECKED)
    assert of(tagger.model.link(ferry, [Entity("Zebulon")], [decision]), "Zebulon")[-2:] == ["he", "his"]


def test_a_rejected_span_is_not_suggested_again(tagger, ferry):
    result = tagger.model.link(ferry, [Entity("Ada")], [Mention(0, 8, "Ada Vale", None, status=Status.REJECTED)])
    assert of(result, "Ada") == ["She", "her", "my", "Ada"]


def test_the_narrator_says_i_outside_quotations_only(tagger):
    result = tagger.tag("I sat. “I won,” Bea told me.", ["Bea"], narrator="Ada")
    assert tags(result) == [("I", "Ada"), ("I", "Bea"), ("Bea", "Bea"), ("me", "Ada")]


def test_the_name_i_means_the_narrator(tagger):
    assert of(tagger.tag("I met Bea, and she gave me her hand.", ["I"]), "I") == ["I", "me"]


def test_an_apostrophe_does_not_end_single_quoted_speech(tagger):
    assert ("mine", "Ada") in tags(tagger.tag("‘The twins’ boat is mine,’ said Ada.", ["Ada"]))


def test_a_shared_surname_does_not_merge_two_people(tagger):
    result = tagger.tag("Mr. Vale bowed. Mrs. Vale left. She ran.", ["Mr. Vale", "Mrs. Vale"])
    assert tags(result) == [("Mr. Vale", "Mr. Vale"), ("Mrs. Vale", "Mrs. Vale"), ("She", "Mrs. Vale")]


@pytest.mark.parametrize(
    ("text", "spans"),
    [("Ada ran.\r\nShe fell.", [(0, 3), (10, 13)]), ("🦊 Ada ran.", [(2, 5)]), ("Ada\nVale ran.", [(0, 8)])],
)
def test_offsets_count_the_code_points_of_the_text_as_given(tagger, text, spans):
    assert [mention.span for mention in tagger.tag(text, ["Ada"]).mentions] == spans


def test_typography_does_not_change_the_tags(tagger):
    fancy = FERRY.replace('"Have you', "“Have _you_").replace('?"', "?”").replace(" was ", "\r\nwas ")
    assert tags(tagger.tag(fancy, ["Ada", "the ferryman"])) == tags(tagger.tag(FERRY, ["Ada", "the ferryman"]))


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(["Ada ran. ", "She ", "“I", "”", "<s>", "\udce9", "\r\n", "🦊", "'s"]) | st.text(max_size=4)
    )
)
def test_any_text_gives_mentions_that_slice_it(tagger, pieces):
    text = "Ada hid behind the door. " + "".join(pieces)
    result = tagger.tag(text, ["Ada", "I"])

    assert result.mentions[0].start == 0
    assert all(text[mention.start : mention.end] == mention.text for mention in result.mentions)


def test_a_long_text_is_tagged_to_its_end_with_progress(tagger):
    text, reports = "Ada ran home. She hid there, and Tom lost his way. " * 200, []
    result = tagger.tag(text, ["Ada"], progress=lambda *report: reports.append(report))

    assert of(result, "Ada") == ["Ada", "She"] * 200
    assert len(reports) > 3
    assert reports[-1][1] == reports[-1][2]


def test_characters_stay_apart_across_windows_and_each_span_has_one_label():
    """At the accurate size. The fast one confuses two men who take turns this densely."""
    things = ["gate", "barn", "shed", "window", "chest", "cellar", "stable"]
    pastimes = ["read", "sang", "wrote a letter", "ate", "mended a net", "smoked", "sat down", "dozed"]
    days = [
        f"Tom shut the {thing}, and then he slept. Ned lit the {light}, and then he {pastime}.\n\n"
        for pastime, light, thing in product(pastimes, ["lamp", "fire", "candle"], things)
    ]
    Random(0).shuffle(days)
    result = meicore.load().tag("".join(days), ["Tom", "Ned"])
    assert tags(result) == [("Tom", "Tom"), ("he", "Tom"), ("Ned", "Ned"), ("he", "Ned")] * len(days)


def test_linking_a_range_agrees_with_linking_everything(tagger):
    reading = tagger.model.read(Story("Ada ran home. She hid there, and Tom lost his way. " * 160))
    cast, page = [Entity("Ada"), Entity("Tom")], Span(5100, 6120)
    whole, part = tagger.model.link(reading, cast), tagger.model.link(reading, cast, within=page)

    assert len(part.mentions) == 80
    assert [(m.span, m.entity) for m in part.mentions] == [(m.span, m.entity) for m in whole.mentions[400:480]]


def test_a_voice_decides_who_says_i_in_its_range_alone(tagger):
    text = "I left at dawn, and took my bag.\n\nI came at dusk, and lit my lamp."
    second = text.index("I came")
    voices = [Voice(Span(0, len(text)), Role.NARRATOR, "Ada"), Voice(Span(second, len(text)), Role.NARRATOR, "Bea")]
    result = tagger.model.link(tagger.model.read(Story(text)), [Entity("Ada"), Entity("Bea")], voices=voices)
    assert tags(result) == [("I", "Ada"), ("my", "Ada"), ("I", "Bea"), ("my", "Bea")]


def test_a_speaker_is_suggested_and_can_be_corrected(tagger, ferry):
    cast = [Entity("Ada"), Entity("Tom")]
    [speech] = tagger.model.link(ferry, cast).voices
    assert (FERRY[slice(*speech.span)], speech.entity) == ('"Have you seen my brother?"', "Ada")
    assert "my" in of(tagger.model.link(ferry, cast, voices=[Voice(speech.span, Role.SPEAKER, "Tom")]), "Tom")


def test_the_best_doubts_are_wrong_more_often_than_other_tags(tagger, long_sample):
    gold, reading = long_sample
    cast, truth = cast_for(gold, pinned=False), {mention.span: mention.entity for mention in gold.mentions}
    doubts, tagged = tagger.model.doubts(reading, cast), tagger.model.link(reading, cast).mentions

    def share_wrong(mentions):
        return sum(truth.get(mention.span) != mention.entity for mention in mentions) / len(mentions)

    assert [doubt.gain for doubt in doubts] == sorted((doubt.gain for doubt in doubts), reverse=True)
    assert share_wrong([doubt.mention for doubt in doubts[:30]]) > 1.5 * share_wrong(tagged)
    decided = replace(doubts[0].mention, status=Status.CHECKED)
    assert decided.span not in [doubt.mention.span for doubt in tagger.model.doubts(reading, cast, [decided])]


def test_a_surname_that_fits_several_people_offers_each(tagger):
    reading = tagger.model.read(Story("Mr. Vale bowed. Mrs. Vale left, and Tom went after her."))
    offered = {suggestion.entity.name: suggestion.entity.pins for suggestion in tagger.model.namesakes(reading, "Vale")}

    assert offered == {"Mr. Vale": (Span(0, 8),), "Mrs. Vale": (Span(16, 25),)}
    assert tagger.model.namesakes(reading, "Tom") == []


def test_a_sentence_longer_than_a_window_is_read_whole(tagger):
    text = "one two three " * 200 + "x" * 900 + " and then Ada ran"
    assert tagger.tag(text, ["Ada"]).mentions[-1].end == len(text) - 4


def test_the_suggested_cast_groups_names_and_counts_mentions(tagger, ferry):
    suggestions = {suggestion.entity.name.lower(): suggestion for suggestion in tagger.model.suggest_cast(ferry)}

    assert suggestions["ada"].entity.aliases == ("Ada Vale",)
    assert suggestions["ada"].mentions == 5
    assert "tom" in suggestions
    assert sum("ferryman" in name for name in suggestions) == 1


def test_two_wives_who_are_both_often_named_are_suggested_apart(tagger):
    text = "Mrs. Vale sat down, and she sighed. " * 9 + "\n\n" + "Mrs. John Vale rode out, and she laughed. " * 9
    names = [suggestion.entity.name for suggestion in tagger.model.suggest_cast(tagger.model.read(Story(text)))]
    assert sorted(names) == ["Mrs. John Vale", "Mrs. Vale"]


@pytest.mark.parametrize(
    ("text", "entities", "message"),
    [
        (" \n", ["Ada"], "story is empty"),
        ("___", ["Ada"], "no words"),
        ("Ada ran.", [], "cast is empty"),
        ("Ada ran.", "Ada", "as a list"),
        ("Ada ran.", ["Ada", "ada"], "twice"),
        ("Ada ran.", [" "], "empty name"),
        ("Ada ran.", [Entity("Ada", pins=(Span(5, 99),))], "not in this story"),
        ("It rained.", None, "No characters"),
    ],
)
def test_bad_input_says_what_to_do(tagger, text, entities, message):
    with pytest.raises(MeiError, match=message):
        tagger.tag(text, entities)


def test_a_wrong_model_or_encoder_folder_is_named(tmp_path):
    with pytest.raises(MeiError, match="Choose meira-h, meira-s"):
        meicore.load("meira-x")
    with pytest.raises(MeiError, match="does not hold a model"):
        meicore.load(tmp_path)
    with pytest.raises(MeiError, match=r"lacks config\.json"):
        meicore.load(encoder=tmp_path).tag("Ada ran.", ["Ada"])
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / file).write_text("cut off")
    with pytest.raises(MeiError, match="damaged"):
        meicore.load(encoder=tmp_path).tag("Ada ran.", ["Ada"])


def test_a_failed_download_says_how_to_do_without(tmp_path):
    (tmp_path / "story.txt").write_text("Ada ran.")
    command = [sys.executable, "-m", "meicore.cli", "tag", str(tmp_path / "story.txt"), "-e", "Ada"]
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1", "MEI_ENCODER": ""}
    run = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True, check=False)

    assert run.returncode == 1
    assert "MEI_ENCODER" in run.stderr
    assert "Traceback" not in run.stderr
