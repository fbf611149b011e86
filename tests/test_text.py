import pytest
from hypothesis import given
from hypothesis import strategies as st

from meicore import Span
from meicore.text.names import Likeness, Name, likeness, parse_name
from meicore.text.quotations import find_quotations
from meicore.text.words import sentence_starts, split_words

prose = st.lists(
    st.sampled_from(["Ada", "Mr.", "don’t", " ", " ", "\r\n", "\n\n", "“", "”", "'", "—", "--", ".", "_", "🦊", "é"])
    | st.text(max_size=3),
    max_size=40,
).map("".join)


def quoted(text):
    words = split_words(text)
    return [text[slice(*words.characters(*quotation))] for quotation in find_quotations(words)]


@given(prose)
def test_words_are_in_order_and_leave_out_no_letter(text):
    words = split_words(text)
    edges = [edge for span in zip(words.starts, words.ends, strict=True) for edge in span]
    covered = {at for start, end in zip(words.starts, words.ends, strict=True) for at in range(start, end)}

    assert edges == sorted(edges)
    assert all(at in covered for at, character in enumerate(text) if character.isalnum())
    assert all(words.covering(words.characters(at, at)) == (at, at) for at in range(len(words)))


@given(prose)
def test_quotations_never_overlap(text):
    words = split_words(text)
    edges = [edge for first, last in find_quotations(words) for edge in (first, last + 1)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(words) for edge in edges)


def test_typography_does_not_change_the_words():
    plain = split_words('"I don\'t--no," said Mr. Vale.').forms
    assert split_words("“I _don’t_—no,” said\r\nMr.\u00a0Vale.").forms == plain


def test_a_word_that_looks_like_a_contraction_stays_whole():
    forms = split_words("Wed, as was her wont. Id and cant: we'd wed.").forms
    assert " ".join(forms) == "Wed , as was her wont . Id and cant : we 'd wed ."


def test_excluded_matter_has_no_words():
    assert split_words("Title: Ada\nBea ran.", [Span(0, 11)]).forms == ["Bea", "ran", "."]


def test_titles_and_speech_tags_do_not_end_a_sentence():
    words = split_words('"Go!" cried Mr. Vale. "No," said I. Capt. Roe left.')
    assert [words.forms[start] for start in sentence_starts(words)] == ['"', '"', "Capt."]


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("‘The twins’ boat is mine,’ said Ada.", ["‘The twins’ boat is mine,’"]),
        ("'Take 'em,' said Ada, 'and go.'", ["'Take 'em,'", "'and go.'"]),
        ("“He said ‘no’ to me,” said Ada.", ["“He said ‘no’ to me,”"]),
        ('"One.\n\n"Two," said Ada.', ['"One.\n\n"Two,"']),
        ('"Never closed.\n\nAda left. "Wait."', ['"Never closed.', '"Wait."']),
        ("'_I_ did not,' said Ada.", ["'_I_ did not,'"]),
        ("The girls' hats and the boys' boots.", []),
    ],
)
def test_speech_is_found(text, speech):
    assert quoted(text) == speech


@pytest.mark.parametrize(
    ("wording", "name"),
    [
        ("poor old Mr. Vale, of Hull", Name("mr", ("vale",))),
        ("the Right Honourable Lady Anne Vere", Name("lady", ("anne", "vere"))),
        ("My dear Ada", Name("", ("ada",))),
        ("Lady Anne de Vere", Name("lady", ("anne", "de", "vere"))),
        ("Doctor\nRoe", Name("dr", ("roe",))),
        ("the Queen of Spades", Name("queen", ("spades",))),
        ("the Ghost of Winter Past", Name("", ("ghost", "winter", "past"))),
        ("Miss King", Name("miss", ("king",))),
        ("d'Arcy", Name("", ("d'arcy",))),
        ("Saint Zoë", Name("", ("st-zoe",))),
        ("the King", None),
        ("Ada and Bea", None),
        ("the sister of Mr. Vale", None),
        ("Ada's brother", None),
    ],
)
def test_a_name_is_found_in_its_phrase(wording, name):
    assert parse_name(wording) == name


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Mr. Vale", "Mrs. Vale", Likeness.CLASH),
        ("Miss Vale", "Mrs. Vale", Likeness.CLASH),
        ("Ada Vale", "Bea Vale", Likeness.CLASH),
        ("Ada", "Miss Ada Vale", Likeness.VARIANT),
        ("Vale", "Mr. Vale", Likeness.VARIANT),
        ("A. Vale", "Bea Vale", Likeness.CLASH),
        ("A. Vale", "Ada Vale", Likeness.SIMILAR),
        ("Colonel Roe", "Mr. Vale", Likeness.CLASH),
        ("Lady Vale", "Miss Vale", Likeness.CLASH),
        ("Peggy", "Margaret Vale", Likeness.SIMILAR),
        ("the Vales", "Vale", Likeness.UNRELATED),
    ],
)
def test_names_are_compared_as_a_reader_would(one, other, alike):
    assert likeness(parse_name(one), parse_name(other)) == likeness(parse_name(other), parse_name(one)) == alike
