import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.story import Span
from meicore.text.alignment import Alignment

PIECES = st.lists(st.sampled_from(["Ada", "ran", "she", "the", "Zoë", "🦊", ",", "’s", " ", " ", "\r\n"]), min_size=1)


def moved(marked, new):
    """The new text, with brackets round whatever stood in brackets in the old."""
    span = Span(marked.index("["), marked.index("]") - 1)
    at = Alignment(re.sub(r"[\[\]]", "", marked), new).phrase(span)
    return at and f"{new[: at.start]}[{new[at.start : at.end]}]{new[at.end :]}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Teh boat sank. [She] swam.", "The old boat sank. [She] swam."),
        ("Then [Ad] ran.", "Then [Ada] ran."),
        ("Then [he] ran.", "Then [she] ran."),
        ("I saw [teh old woman] go.", "I saw [the old woman] go."),
        ("I saw [a woman] go.", "I saw [the woman] go."),
        ("I saw [the woman] go.", "I saw [the old woman] go."),
        ("I saw the [the woman] go.", "I saw [the woman] go."),
        ("I saw [Ada]ran off.", "I saw [Ada] ran off."),
        ("I saw [Eliza beth] go.", "I saw [Elizabeth] go."),
        ("Then [Ada]'s dog ran.", "Then [Ada]’s dog ran."),
        ("🦊 [Ada\r\nVale] ran.", "[Ada Vale] ran."),
        ("So [Ada] ran", "[Ada] then ran"),
    ],
)
def test_a_mention_follows_its_words(old, new):
    assert moved(old, re.sub(r"[\[\]]", "", new)) == new


@pytest.mark.parametrize("new", ["Then ran off.", "Then Tom ran off.", "Then a very large dog ran off."])
def test_a_mention_whose_words_are_gone_is_not_put_on_others(new):
    assert moved("Then [Ada] ran off.", new) is None


@given(st.lists(st.sampled_from(["keep", "keep", "cut", "insert", "misspell", "rewrap"]), min_size=1, max_size=40))
def test_every_word_that_a_correction_leaves_alone_is_found_again(fates):
    old, new, kept = "", "", []
    for number, fate in enumerate(fates):
        word = f"w{number}"
        new += {"insert": f"new{number} ", "rewrap": "\r\n"}.get(fate, "")
        if fate not in ("cut", "misspell"):
            kept.append((Span(len(old), len(old) + len(word)), Span(len(new), len(new) + len(word))))
        old += f"{word} "
        new += {"cut": "", "misspell": f"{word}x "}.get(fate, f"{word} ")
    alignment = Alignment(old, new)
    assert [alignment.phrase(before) for before, _ in kept] == [after for _, after in kept]


@given(PIECES, PIECES)
def test_places_keep_their_order_and_stay_inside_any_text(old, new):
    old, new = "".join(old[:30]), "".join(new[:30])
    alignment = Alignment(old, new)
    positions = [alignment.position(offset) for offset in range(len(old) + 1)]
    assert positions == sorted(positions)
    assert (positions[0], positions[-1]) == (0, len(new))
    for word in re.finditer(r"\S+", old):
        if at := alignment.phrase(Span(*word.span())):
            assert new[slice(*at)] == new[slice(*at)].strip() != ""


def test_a_novel_aligns_quickly_and_another_book_is_refused():
    old = " ".join(f"word{number % 977} ran." for number in range(100_000))
    began = time.process_time()
    alignment = Alignment(old, "Preface. " + old.replace("word5 ", "ward5 "))
    assert time.process_time() - began < 15
    assert alignment.phrase(Span(len(old) - 4, len(old) - 1)) == (len(old) + 5, len(old) + 8)
    with pytest.raises(MeiError, match="story of its own"):
        Alignment(old[:5000], old[:5000][::-1])
