"""CoNLL-U, brat and TEI."""

import io
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from conll_files import conll
from hypothesis import given
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.formats import brat, conllu
from meicore.formats.incoming import paired, read_clusters, read_work
from meicore.formats.outgoing import dumps
from meicore.story import Annotation, Entity, Mention, Role, Span, Status, Story, Voice
from meicore.work import Origin, Work

CAST = (Entity("Zoë <Vale> = 1", "a", ("Zo",)), Entity("the aunt", "b"))
TEI = "{http://www.tei-c.org/ns/1.0}"
PIECES = ["Ada", "n’t", "🦊", "_", "#", "(", ")", "|", "&", ". ", " ", "\xa0", "\t", "\n", "\r\n\r\n", "\u2028", "“"]


def annotated(text, *mentions, **fields):
    tags = tuple(Mention(start, end, text[start:end], entity) for start, end, entity in mentions)
    return Annotation(Story(text, "The/#1 quay"), CAST, tags, **fields)


@st.composite
def annotations(draw):
    text = draw(st.sampled_from(["Go ", " \nGo "])) + "".join(draw(st.lists(st.sampled_from(PIECES), max_size=25)))
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(lambda two: Span(*sorted(two)))
    spans = []
    for span in draw(st.lists(ends, max_size=6)):
        if text[slice(*span)] == text[slice(*span)].strip() and not any(span.crosses(s) or span == s for s in spans):
            spans.append(span)
    voices = tuple(Voice(span, Role.SPEAKER, "a") for span in draw(st.lists(ends, max_size=3)))
    return annotated(text, *((*span, draw(st.sampled_from("ab"))) for span in spans), voices=voices)


def named(annotation):
    names = {entity.id: entity.name for entity in annotation.entities}
    return sorted((*mention.span, names[mention.entity]) for mention in annotation.mentions)


def worded(annotation):
    return [(mention.text, mention.entity) for mention in annotation.mentions]


def read_back(work, format_):
    written = dumps(work, format_)
    return read_clusters(written if isinstance(written, bytes) else written.encode(), "renamed.dat")


@pytest.mark.parametrize("format_", ["conllu", "brat"])
@given(before=annotations())
def test_a_round_trip_keeps_the_very_text_and_every_mention_and_name(format_, before):
    [after] = read_back(Work(before), format_)
    assert (after.text, named(after)) == (before.text, named(before))


@pytest.mark.parametrize("format_", ["conllu", "brat"])
def test_mentions_that_cross_in_a_corpus_survive_too(format_):
    before = annotated("Ada and Bea and Cy", (0, 11, "a"), (8, 18, "b"))
    assert named(read_back(Work(before), format_)[0]) == named(before)


@pytest.mark.parametrize("format_", ["conllu", "brat"])
def test_gold_is_written_without_its_unreviewed_passages(format_):
    gold = annotated("Ada ran. Bea sat. Ada won.", (0, 3, "a"), (18, 21, "a"), reviewed=(Span(0, 8), Span(18, 26)))
    documents = read_back(Work(gold, Origin(gold="First")), format_)
    assert [(d.text, [m.span for m in d.mentions]) for d in documents] == [
        ("Ada ran.", [(0, 3)]),
        ("Ada won.", [(0, 3)]),
    ]


def rows(*lines):
    """A word's line is its number, its form and its last column, with spaces between."""
    cells = (line.split(" ") if line[:1].isdigit() else [line] for line in lines)
    return "".join("\t".join([*c[:2], *"_______", c[2]] if len(c) == 3 else c) + "\n" for c in cells).encode()


CORPUS = rows(
    "# newdoc id = quay",
    "# global.Entity = GRP-etype-identity",
    "1 Her Entity=(2-person(1-person-Ada_Vale)",
    "2 aunt Entity=2)|Other=x",
    "3-4 won't SpaceAfter=No",
    "3 wo _",
    "4 n't _",
    "5 . _",
    "",
    "# newpar",
    "0.1 _ Entity=(1-person)",
    "1-2 Let's _",
    "1 Let _",
    "2 's Entity=(3-person)",
    "3 a Entity=(4[1/2]-thing)",
    "4 big _",
    "5 boat Entity=(4[2/2]-thing)",
    "",
    "# newdoc",
    "1 Bea Entity=(5-person)",
)


@pytest.mark.parametrize("data", [CORPUS, CORPUS.replace(b"\n", b"\r\n"), CORPUS.decode().encode("utf-16")])
def test_conllu_reads_multiword_tokens_paragraphs_and_discontinuous_mentions(data):
    first, second = conllu.loads(data, "two.conllu")
    assert (first.story.title, first.text) == ("quay", "Her aunt won't.\n\nLet's a big boat")
    assert worded(first) == [("Her aunt", "2"), ("Her", "1"), ("'s", "3"), ("a big boat", "4")]
    assert (second.story.title, worded(second)) == ("two (2)", [("Bea", "5")])


def test_conllu_gives_each_mentions_head():
    written = dumps(Work(annotated("Her old aunt in Hull ran.", (0, 20, "b"), (0, 3, "a"))), "conllu")
    assert "1\tHer\t_\t_\t_\t_\t0\t_\t_\tEntity=(e2--3(e1--1)\n" in written


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (rows("1 Ada _", "2 ran Entity=e1)"), "line 2: a mention of cluster e1 closes"),
        (rows("# a", "1 Ada Entity=(e1", "2 ran _"), "opens on line 2 never closes"),
        (rows("1 Ada Entity=e1"), "line 1: 'e1' is not a run of marks"),
        (rows("1 Ada Entity=(-person)"), "line 1: the mark .* has no entity id"),
        (rows("1 Ada _", "2 ran"), "line 2: expected 10 columns"),
        (rows("# newdoc"), "line 2: the document that ends here has no words"),
    ],
)
def test_malformed_conllu_is_refused_with_its_line(data, cause):
    with pytest.raises(MeiError, match=f"bad.conllu.*{cause}"):
        conllu.loads(data, "bad.conllu")


TEXT = b"Ada\nVale ran.\nShe met Bea."
SPANS = "T1\t{} 0 3;4 8\tAda Vale\nT2\t{} 14 17\tShe\nT3\t{} 22 25\tBea\n"


@pytest.mark.parametrize(
    "standoff",
    [
        SPANS.format("x-1", "x-1", "y-2") + "T4\tPROP_PER 22 25\tBea\nR1\tcop Arg1:T1 Arg2:T3\t\n",
        SPANS.format(*["Person"] * 3) + "R1\tCoreference Arg1:T2 Arg2:T1\nR2\tKnows Arg1:T1 Arg2:T3\n",
        SPANS.format(*["Person"] * 3) + "*\tAlias T1 T2\nA1\tUnsure T3\n",
        SPANS.format("Ada_Vale", "Ada_Vale", "Bea"),
    ],
)
@pytest.mark.parametrize("text", [TEXT, TEXT.replace(b"\n", b"\r\n")])
def test_brat_clusters_come_from_numbered_types_or_relations_or_plain_types(standoff, text):
    gold = brat.loads(standoff.encode(), text, "quay.ann")
    assert named(gold) == [(0, 8, "Ada Vale"), (14, 17, "Ada Vale"), (22, 25, "Bea")]


@pytest.mark.parametrize(
    ("standoff", "cause"),
    [
        ("T1\tA 0 3\tAda\nT2\tA 15 18\tShe\n", "line 2: the text at 15 18 is 'he ', not 'She'"),
        ("T1\tA 0 99\tAda\n", "line 1: 0 99 is not in the text"),
        ("T1\tA 0 3\tAda\nT1\tA 0 3\tAda\n", "line 2: the id T1 is used twice"),
        ("R1\tCoref Arg1:T1 Arg2:T9\nT1\tA 0 3\tAda\n", "line 1: it links T9"),
        ("\nT1 A 0 3 Ada\n", "line 2: expected an id"),
    ],
)
def test_malformed_brat_is_refused_with_its_line(standoff, cause):
    with pytest.raises(MeiError, match=f"quay.ann, {cause}"):
        brat.loads(standoff.encode(), TEXT, "quay.ann")


def test_brats_two_files_are_paired_and_one_alone_is_explained():
    standoff = SPANS.format("Ada", "Ada", "Bea").encode()
    [(name, data), other] = paired([("quay.txt", TEXT), ("quay.ann", standoff), ("mill.txt", b"Cy hid.")])
    assert (len(read_work(data, name)[0].work.annotation.mentions), other) == (3, ("mill.txt", b"Cy hid."))
    for data, name in [(standoff, "quay.ann"), (brat.pack({"in/quay.ann": standoff}), "all.zip")]:
        with pytest.raises(MeiError, match=r"Put quay\.txt with it"):
            read_work(data, name)


def test_a_brat_archive_opens_in_brat_and_its_ann_can_be_had_alone():
    work = Work(annotated("Ada\r\nVale ran.", (0, 9, "a")))
    archive = zipfile.ZipFile(io.BytesIO(dumps(work, "brat")))
    assert archive.read("annotation.conf").startswith(b"[entities]\nZoe_Vale_1-0\nthe_aunt-1\n")
    assert archive.read("The_1_quay.ann").decode() == dumps(work, "ann")
    assert dumps(work, "ann").startswith("T1\tZoe_Vale_1-0 0 3;5 9\tAda Vale\n")


def test_a_corpus_with_many_clusters_is_imported_with_its_major_entities():
    data = conll("quay", "she/(0) " * 4 + "Ada/(0)", "Bea/(1) " * 6, "Cy/(2) " * 4, "Di/(3)").encode()
    [(work, [remark])] = read_work(data, "quay.conll", top=3)
    assert [entity.name for entity in work.annotation.entities] == ["Bea", "Ada"]
    assert sum(mention.entity is None for mention in work.annotation.mentions) == 5
    assert "2 most mentioned of its 4" in remark
    assert len(read_work(data, "quay.conll", top=4)[0].work.annotation.entities) == 4


@given(annotations())
def test_tei_is_well_formed_and_holds_every_word_and_mention(before):
    body = ElementTree.fromstring(dumps(Work(before), "tei")).find(f".//{TEI}body")
    assert "".join(body.itertext()).split() == before.text.split()
    found = [("".join(rs.itertext()).split(), rs.get("ref")) for rs in body.iter(f"{TEI}rs")]
    assert sorted(found) == sorted((m.text.split(), {"a": "#e1", "b": "#e2"}[m.entity]) for m in before.mentions)
    assert {paragraph.tag for paragraph in body} == {f"{TEI}p"}


def test_tei_names_the_cast_the_speaker_and_who_vouches_for_each_tag():
    text = "Cover\n\n“My aunt\0 & I.”\n\nShe left."
    base = annotated(text, (8, 15, "b"), (8, 10, "a"), voices=(Voice(Span(7, 22), Role.SPEAKER, "a"),))
    mentions = replace(base.mentions[0], confidence=0.5), replace(base.mentions[1], status=Status.CHECKED)
    written = dumps(Work(replace(base, story=Story(text, excluded=(Span(0, 5),)), mentions=mentions)), "tei")
    assert (
        '<body>\n<p><said who="#e1" resp="#model">“<rs ref="#e2" resp="#model" cert="0.500">'
        '<rs ref="#e1" resp="#annotator">My</rs> aunt</rs>� &amp; I.”</said></p>\n<p>She left.</p>\n</body>'
    ) in written
    assert [n.text for n in ElementTree.fromstring(written).iter(f"{TEI}persName")] == [CAST[0].name, "Zo", "the aunt"]
