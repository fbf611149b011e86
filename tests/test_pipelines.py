import os
import pickle
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import lxml.html
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from typer.testing import CliRunner

import meicore.spacy_component  # noqa: F401 (a checkout that is not installed has no entry points)
from meicore import Annotation, Entity, MeiError, Mention, Status, Story
from meicore.cli import mei
from meicore.formats import json
from meicore.highlights import NOTEBOOK_CHARACTERS, pieces

CHECKOUT = Path(__file__).parent.parent
STORY = "🙂 Zoë met Tom on the quay.\r\nShe waved, and her brother ran to her."


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("mei", config={"fast": True, **config})
    return nlp


def spans(doc, key="mei"):
    return [(span.start_char, span.end_char, span.label_) for span in doc.spans[key]]


def test_spacy_finds_the_component_by_its_entry_point(tmp_path):
    points = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]
    installed = tmp_path / "mei_workbench-0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: mei-workbench\nVersion: 0\n")
    (installed / "entry_points.txt").write_text(f"[spacy_factories]\nmei = {points['spacy_factories']['mei']}\n")
    script = "import spacy; assert spacy.blank('en').has_factory('mei')"
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, CHECKOUT)))}
    subprocess.run([sys.executable, "-c", script], env=env, check=True)


def test_the_component_gives_the_taggers_mentions(tagger):
    doc, expected = pipeline(entities=["Zoë", "Tom"])(STORY), tagger.tag(STORY, ["Zoë", "Tom"]).mentions
    assert (2, 5, "Zoë") in spans(doc)
    assert spans(doc) == [(m.start, m.end, m.entity) for m in expected]
    assert doc.spans["mei"].attrs["scores"] == [m.confidence for m in expected]
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    assert spans(stored) == spans(doc)


def test_a_document_may_have_its_own_cast_or_nobody():
    nlp = pipeline()
    own = nlp.make_doc(STORY)
    own._.mei_entities = ["Tom"]
    docs = list(nlp.pipe([own, "", " \n", "1 2 3"]))
    assert [{span.label_ for span in doc.spans["mei"]} for doc in docs] == [{"Tom"}, set(), set(), set()]


def test_a_pipeline_can_be_saved_and_sent(tmp_path):
    nlp = pipeline(entities=["Tom"], spans_key="people")
    nlp.to_disk(tmp_path / "nlp")
    sent = pickle.loads(pickle.dumps(nlp.get_pipe("mei")))
    assert spans(spacy.load(tmp_path / "nlp")(STORY), "people") == spans(sent(nlp.make_doc(STORY)), "people") != []


def test_a_wrong_setting_is_refused_when_the_component_is_added():
    with pytest.raises(MeiError, match="no model"):
        pipeline(model="meira-x")


def test_a_path_is_not_taken_for_a_story(tagger):
    with pytest.raises(MeiError, match="read_story"):
        tagger.tag(Path("novel.txt"), ["Ada"])


def test_an_entity_takes_lists_and_never_makes_aliases_of_letters():
    assert {Entity("Ada", aliases=["Miss Vale"], pins=[[0, 3]])} == {Entity("Ada", "", ("Miss Vale",), pins=((0, 3),))}
    for mistake in ({"aliases": "Miss Vale"}, {"id": ["Miss Vale"]}):
        with pytest.raises(MeiError, match="as a list"):
            Entity("Ada", **mistake)


def test_a_notebook_shows_nested_mentions_and_text_as_text():
    text = "<b>Ada</b> & her father ran"
    mentions = (
        Mention(3, 6, "Ada", "<i>"),
        Mention(13, 23, "her father", "Tom"),
        Mention(13, 16, "her", "<i>"),
        Mention(24, 27, "ran", "Tom", status=Status.REJECTED),
    )
    page = lxml.html.fromstring(Annotation(Story(text), (Entity("<i>"), Entity("Tom")), mentions)._repr_html_())
    assert [part.text_content() for part in page] == ["<i>1 2 \u2003Tom2 1", "<b>Ada1</b> & her1 father2 ran"]
    assert [mark.text for mark in page[1]] == ["Ada", "her", " father"]


def test_a_notebook_says_that_it_shows_part_of_a_long_story():
    text = "Preface.\n" * 5000 + "Ada ran. " * 5000
    html = Annotation(Story(text), (Entity("Ada"),), (Mention(45_000, 45_003, "Ada", "Ada"),))._repr_html_()
    assert "Characters 45,000 to 65,000 of 90,000" in html
    assert html.count("<mark") == 2
    assert len(html) < NOTEBOOK_CHARACTERS + 1000


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(1, 8))))
def test_highlighting_keeps_the_text_and_ends_every_mention(places):
    text = "abcdefghijklmnopqrstuvwxyz🙂"
    mentions = tuple(Mention(start, start + size, text[start : start + size], "A") for start, size in places)
    found = list(pieces(Annotation(Story(text), (Entity("A"),), mentions), 0, len(text)))
    assert "".join(piece.text for piece in found) == text
    assert sum(len(piece.ends) for piece in found) == len(mentions)
    assert {letter for p in found if p.entity for letter in p.text} == {letter for m in mentions for letter in m.text}


@pytest.mark.parametrize(("arguments", "encoding"), [(["-"], "utf-8"), ([], "utf-16")])
def test_tag_reads_standard_input_and_keeps_progress_apart(arguments, encoding):
    done = CliRunner().invoke(mei, ["tag", *arguments, "--fast", "-e", "Tom"], input=STORY.encode(encoding))
    result = json.loads(done.stdout_bytes)
    assert (result.text, result.mentions[0].text) == (STORY, "Tom")
    assert "Reading the story" in done.stderr


def test_empty_standard_input_is_explained():
    done = CliRunner().invoke(mei, ["tag", "-"], input=b"")
    assert (done.exit_code, "Standard input is empty" in done.stderr) == (1, True)


def test_a_terminal_gets_the_story_highlighted():
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "meicore.cli", "tag", "--fast", "-e", "Tom"]
    env = os.environ | {"PYTHONPATH": str(CHECKOUT), "TERM": "xterm", "PYTHONUTF8": "1"}
    subprocess.run(command, input=f"{STORY} [red]\x1b[2J".encode(), stdout=terminal, env=env, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert re.search(r"\x1b\[4[;\d]*mTom\x1b", shown)
    plain = re.sub(r"\x1b\[[;\d]*m", "", shown)
    assert "Zoë met Tom₁ on the quay." in plain
    assert "[red]\N{REPLACEMENT CHARACTER}[2J" in plain
