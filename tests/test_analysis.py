import io
import math
import re
from dataclasses import replace

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from salt_house import SISTERS, tagged

from meicore import Annotation, Entity, MeiError, Mention, Span, Status, Story, analysis
from meicore.formats import gexf
from meicore.story import Role, Voice

STORY = tagged()


@pytest.fixture(scope="module")
def book():
    return analysis.index(STORY)


def found(book, character, **filters):
    return analysis.concordance(book, character, **filters)["mention"].tolist()


def test_a_concordance_has_every_mention_with_its_context(book):
    frame = analysis.concordance(book, "Orrin", context=20)

    assert frame["start"].tolist() == [m.start for m in STORY.mentions if m.entity == "Mr. Orrin"]
    first = frame.iloc[0]
    assert (first.left, first.mention, first.right) == ("been sold. “To", "a Mr. Orrin", ",” she said. “He")
    assert (first.story, first.chapter, first.speaker) == ("The Salt House", "Chapter 1", "Dinah")


@pytest.mark.parametrize(
    ("character", "filters", "expected"),
    [
        ("Orrin", {"speaker": "nell", "chapters": (1, 2)}, ["he", "he", "you", "Mr. Orrin", "he", "his"]),
        ("Dinah", {"kinds": ["nominal"]}, ["the child", "the bride", "My wife"]),
        ("Dinah", {"kinds": ["nominal"], "place": "speech"}, ["My wife"]),
        ("Dinah", {"kinds": ["nominal"], "place": "narration"}, ["the child", "the bride"]),
        ("Ruth", {"confidence": (0, 0.6)}, ["her"]),
        ("Ruth", {"checked": True}, []),
        ("Dinah", {"wording": "mrs.  sayle", "chapters": (6, 6)}, ["Mrs. Sayle"]),
        ("Prue", {"near": "YARD gate", "within": 3}, ["Prue"]),
        ("Prue", {"near": "yard gate", "within": 2}, []),
        ("Prue", {"near": "parson, count*", "within": 4}, ["Prue", "she"]),
        ("Prue", {"near": "gate yard"}, []),
        ("Prue", {"company": "Sayle", "within": "paragraph"}, ["Prue", "Prue", "she"]),
        ("Sayle", {"company": "Orrin", "within": "chapter", "kinds": ["name"], "chapters": (4, 6)}, []),
    ],
)
def test_filters(book, character, filters, expected):
    assert found(book, character, **filters) == expected


@pytest.mark.parametrize("side", ["left", "right"])
def test_lines_of_several_books_are_sorted_by_the_words_beside_them(book, side):
    other = analysis.index(tagged("Nell abided. So, zealously, Nell zigzagged, and Nell", "Another"))
    frame = analysis.concordance([book, other], "Nell", sort=side)

    words = [re.findall(r"\w+", context.lower()) for context in frame[side]]
    keys = [(line[::-1] if side == "left" else line)[:3] for line in words]
    assert keys == sorted(keys)
    assert (frame["story"] == "Another").sum() == 3


@given(st.lists(st.sampled_from(["Nell", "Ruth", "salt", "and", "\n\n"]), max_size=30), st.integers(1, 6))
def test_nearness_is_counted_in_words(tokens, reach):
    book = analysis.index(tagged(" ".join(["Nell", *tokens])))
    words = ["Nell", *(token for token in tokens if token.strip())]

    for filters, cue in (({"near": "salt"}, "salt"), ({"company": "Ruth"}, "Ruth")):
        expected = sum(
            word == "Nell" and cue in words[max(0, at - reach) : at + reach + 1] for at, word in enumerate(words)
        )
        assert len(found(book, "Nell", within=reach, **filters)) == expected


@pytest.mark.parametrize(
    ("character", "filters", "message"),
    [
        ("Darcy", {}, "Nobody in the cast is called “Darcy”. Choose from Nell, Ruth"),
        ("Nell", {"speaker": "Darcy"}, "Nobody in the cast is called “Darcy”"),
        ("Nell", {"kinds": ["verb"]}, "Choose from name, nominal, pronoun"),
        ("Nell", {"within": 0}, "no distance"),
        ("Nell", {"chapters": (3, 1)}, "backwards"),
    ],
)
def test_a_bad_search_says_what_to_do(book, character, filters, message):
    with pytest.raises(MeiError, match=message):
        found(book, character, **filters)


def test_namesakes_are_told_apart_and_never_guessed_between():
    cast = Entity("Cathy", "a"), Entity("Cathy", "b"), Entity("Mr. Linton"), Entity("Mrs. Linton")
    mentions = Mention(0, 5, "Cathy", "a"), Mention(11, 16, "Cathy", "b")
    book = analysis.index(Annotation(Story("Cathy bore Cathy."), cast, mentions))

    assert analysis.concordance(book, "Cathy (2)")["start"].tolist() == [11]
    with pytest.raises(MeiError, match=r"fits several characters\. Choose from Mr\. Linton, Mrs\. Linton"):
        found(book, "Linton")


def test_rejected_spans_outsiders_and_excluded_matter_are_not_counted():
    mentions = Mention(0, 3, "Ada", "Ada", status=Status.CHECKED), Mention(8, 11, "Bea", None, status=Status.CHECKED)
    mentions += (Mention(13, 16, "She", "Ada", status=Status.REJECTED),)
    story = Story("Ada met Bea. She left. Printed in Leeds.", excluded=(Span(23, 40),))
    book = analysis.index(Annotation(story, (Entity("Ada"),), mentions, reviewed=(Span(0, 22),)))

    assert analysis.by_chapter(book)[["mentions", "words", "per_thousand_words"]].to_numpy().tolist() == [[1, 5, 200]]
    assert book.is_checked
    assert not analysis.index(STORY).is_checked


def test_presence(book):
    counts, summary = analysis.by_chapter(book), analysis.appearances(book, ["Sayle"]).iloc[0]

    assert counts["mentions"].sum() == len(STORY.mentions)
    assert analysis.absences(book, "Sayle")["chapter_number"].tolist() == [1, 2, 4, 6]
    assert (summary.first_chapter, summary.last_chapter) == ("Chapter 3", "Chapter 5")
    assert STORY.text[summary.first_start : summary.first_end] == "Captain Sayle"
    assert pd.isna(analysis.appearances(book.between(1, 2), ["Sayle"]).iloc[0].first_chapter)


def test_naming_before_and_after_a_turn(book):
    table = analysis.wordings(book, "Dinah", turn=5).set_index("wording")
    speakers = analysis.wordings_by_speaker(book, "Dinah").set_index(["wording", "speaker"])["mentions"]

    assert table.loc[["Dinah", "Mrs. Sayle"], ["before", "after"]].to_numpy().tolist() == [[6, 0], [0, 4]]
    assert speakers["Mrs. Sayle"].to_dict() == {"Narration": 3, "Ruth": 1}
    assert "she" not in table.index
    assert analysis.wordings(book, "Dinah", pronouns=True).set_index("wording")["mentions"]["she"] == 6


def addressed(annotation):
    frame = analysis.quotations(analysis.index(annotation))
    return list(zip(frame["speaker"], frame["addressee"], strict=True))


def test_the_addressee_is_whoever_is_called_or_else_speaks_beside():
    talk = tagged(
        "N“Rain.”\n\nR“Yes.”\n\nN“Come, Prue, hurry.” Nell rose. N“Now.”\n\nR“Are you/T deaf?”\n\nP“Dinah is.”"
    )
    pairs = [("Nell", "Ruth"), ("Ruth", "Nell"), ("Nell", "Prue"), ("Nell", "Prue"), ("Ruth", "Tabitha")]

    assert addressed(talk) == [*pairs, ("Prue", "Ruth")]


def test_decided_voices_win_and_a_wide_one_leaves_the_narration_alone():
    talk = tagged("N“Come, Prue,” said Nell, N“now.”\n\nP“No.”")
    paragraph = Span(0, talk.text.index("\n"))
    decided = (
        Voice(paragraph, Role.SPEAKER, "Ruth", Status.CHECKED),
        Voice(paragraph, Role.ADDRESSEE, "Dinah", Status.CHECKED),
    )
    talk = replace(talk, voices=(*decided, talk.voices[-1]))

    assert addressed(talk) == [("Ruth", "Dinah"), ("Ruth", "Dinah"), ("Prue", "Ruth")]
    assert found(analysis.index(talk), "Nell", place="narration") == ["Nell"]


def test_speakers_share_all_the_words_spoken(book):
    speakers = analysis.speakers(book)

    assert speakers["speaker"][0] == "Nell"
    assert speakers["words"].sum() == sum(
        len(speech.split()) for speech in re.findall("“(.*?)”", STORY.text, re.DOTALL)
    )
    assert analysis.exchanges(book)["quotations"].sum() == len(STORY.voices)


def test_log_likelihood_matches_a_hand_count():
    book = analysis.index(tagged("Nell salt salt salt salt rain" + " far" * 12 + " rain rain rain rain rain Ruth"))
    [row] = analysis.keywords(book, "Nell", within=5).itertuples()

    assert (row.word, row.near_character, row.near_others) == ("salt", 4, 0)
    assert row.log_likelihood == round(2 * (4 * math.log(4 / 2) + math.log(1 / 3) + 5 * math.log(5 / 3)), 2)


def test_each_keyword_has_a_line_for_each_use(book):
    table = analysis.keywords(book, "Orrin")

    assert len(table) > 2
    for row in table.itertuples():
        cues = [STORY.text[slice(*line.cue)].lower() for line in analysis.keyword_lines(book, "Orrin", row.word)[:]]
        assert cues == [row.word] * row.near_character


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", " Then it rained" + " and rained" * 9 + ".\n"])
def test_ties_count_paragraphs_however_the_file_marks_them(gap):
    book = analysis.index(tagged(gap.join(["Nell and Ruth and Nell.", "Ruth met Prue.", "N“Go, Ruth.” R“No.”", ""])))

    assert analysis.network(book).to_numpy().tolist() == [["Nell", "Ruth", 1], ["Ruth", "Prue", 1]]
    assert analysis.network(book, tie="talks").to_numpy().tolist() == [["Nell", "Ruth", 1]]
    assert len(analysis.network(book, unit="chapter")) == 3


def test_gexf_holds_the_network_of_a_range_of_chapters(book):
    part = book.between(1, 2)
    ties = analysis.network(part, SISTERS, unit="chapter")
    characters = analysis.appearances(part, SISTERS)
    for frame in (ties, characters):
        frame.replace({"Prue": 'Prué <&> "P"\x01'}, inplace=True)
    graph = nx.read_gexf(io.BytesIO(gexf.dumps(characters, ties).encode()), relabel=True)

    assert set(graph) == {*SISTERS, 'Prué <&> "P"\N{REPLACEMENT CHARACTER}'} - {"Prue"}
    assert (graph["Nell"]["Ruth"]["weight"], graph["Nell"]["Dinah"]["weight"]) == (2, 1)
    assert graph.nodes["Ruth"]["mentions"] == len(found(part, "Ruth"))


@pytest.mark.parametrize("text", ["Nothing happens.", "…"])
def test_a_story_with_no_mentions_gives_empty_frames(text):
    book = analysis.index(Annotation(Story(text), (Entity("Ada"),), ()))
    frames = [f(book) for f in (analysis.mentions, analysis.speakers, analysis.exchanges, analysis.network)]
    frames += [f(book, "Ada") for f in (analysis.wordings, analysis.wordings_by_chapter, analysis.keywords)]
    frames += analysis.concordance(book, "Ada", near="x y", sort="left"), analysis.network(book, tie="talks")

    assert all(frame.empty for frame in frames)


def test_a_models_own_tags_and_speakers_can_be_searched(tagger):
    result = tagger.tag('Ada met Tom at the gate.\n\n"You are late, Tom," said Ada.', ["Ada", "Tom"])

    assert "Tom" in found(analysis.index(result), "Tom", speaker="Ada")
