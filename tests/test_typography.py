"""However a story is set, the model sees the same words."""

import re
import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from meicore import Span, Story
from meicore.text.language import english_warning
from meicore.text.quotations import unify_quotations
from meicore.text.words import sentence_starts, split_words

STRAIGHT = """\
Ada came down to the quay before it was light. She carried a lantern, and her coat was wet through.

"You are late," said Tom. "I have been here since four, and I don't like waiting."

"I know," Ada said, "but my aunt kept me."

"Did she call you 'idle' again?" he asked, taking the oars.

"Get in!"

She gave Tom the lantern, and he held it up."""
CURLY = re.sub(r'"(.*?)"', r"“\1”", STRAIGHT).replace("'idle'", "‘idle’").replace("'", "’")
SETTINGS = {
    "curly": CURLY,
    "single": CURLY.replace("‘idle’", "<idle>").translate(str.maketrans("“”<>", "‘’“”")),
    "dash": re.sub(r'(?m)^"', "—", STRAIGHT).replace('"', ""),
    "spaced dash": re.sub(r'(?m)^"', "-- ", STRAIGHT).replace('"', ""),
    "wrapped": "\r\n\r\n".join("\r\n".join(textwrap.wrap(paragraph, 30)) for paragraph in STRAIGHT.split("\n\n")),
    "italics": STRAIGHT.replace("I know", "_I know_").replace("Tom.", "_Tom_."),
}


def seen(text, excluded=()):
    words = split_words(text, excluded)
    return unify_quotations(words), words.forms, words.attached, sentence_starts(words)


def speeches(text):
    words = split_words(text)
    return [text[slice(*words.characters(*quotation))] for quotation in unify_quotations(words)]


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_words_and_quotations_are_the_same(setting):
    assert seen(SETTINGS[setting]) == seen(STRAIGHT)


def test_the_tags_are_the_same(tagger):
    def tags(text):
        return [(m.text.split(), m.entity) for m in tagger.tag(text, ["Ada", "Tom"]).mentions]

    expected = tags(STRAIGHT)
    assert (["I"], "Tom") in expected
    assert {name: tags(text) for name, text in SETTINGS.items()} == dict.fromkeys(SETTINGS, expected)


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("—I won, said Ada.", ["—I won,"]),
        ("—Well, he said that he would come.", ["—Well, he said that he would come."]),
        ("—No, the old man said, and went out.", ["—No,"]),
        ("—Stop! Mr. Vale cried. Come back.", ["—Stop!", "Come back."]),
        ("Ada sat down.\n—Tea?\n—Please.", ["—Tea?", "—Please."]),
        ('"Go," said Ada.\n\n—And so she went.', ['"Go,"']),
        ("— II —\n\n- eggs\n\n- milk", []),
    ],
)
def test_speech_after_a_dash_stops_at_its_tag(text, speech):
    assert speeches(text) == speech


@given(st.lists(st.sampled_from(["\n\n—", "Go", ", ", "said ", "Ada", ". ", "!", "he ", "—", "\n", "'", "and "])))
def test_marks_that_are_added_leave_every_word_in_its_place(pieces):
    words = split_words(text := "".join(pieces))
    edges = [edge for span in zip(words.starts, words.ends, strict=True) for edge in span]
    assert edges == sorted(edges)
    assert all(form in ('"', "--", text[a:b]) for form, a, b in zip(words.forms, words.starts, words.ends, strict=True))
    assert all(words.starts[first] < words.ends[last] for first, last in unify_quotations(words))


def test_a_running_head_does_not_end_its_sentence():
    assert seen("Ada gave the\n\nTHE QUAY 12\n\nlamp to Tom.", [Span(14, 25)]) == seen("Ada gave the lamp to Tom.")


def test_a_line_that_wraps_at_a_hyphen_stays_one_phrase():
    assert split_words("a well-\nknown road").attached == [False, False, True, False]


def test_short_cuts_and_batches_split_as_spacy_does():
    text = "Ada cannot, gonna, Im well-known, e.g. 5km o'clock: it's U.S. Zoë, yes. " * 3000
    tokens = spacy.blank("en").tokenizer(text)
    words = split_words(text)
    assert list(zip(words.forms, words.starts, strict=True)) == [(token.text, token.idx) for token in tokens]


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        (STRAIGHT, True),
        ("Ada ran. " * 500, True),
        ("“Je ne sais pas,” said Ada, and she shut the door on them.", True),
        ("Ada est descendue sur le quai. Elle portait une lanterne.", False),
        ("Ada ging zum Hafen, und sie trug eine Laterne. Was war das?", False),
        ("Ada bajó al muelle con una linterna, y su abrigo estaba mojado por la lluvia.", False),
        ("Ада спустилась к причалу.", False),
        ("艾达走到码头。", False),
    ],
    ids=range(8),
)
def test_a_story_in_another_language_gets_a_warning(text, is_english):
    warning = english_warning(Story(text))
    assert warning is None if is_english else "MEIRa is for English" in warning
