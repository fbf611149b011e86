import pytest
from conll_files import conll
from hypothesis import given
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.formats.conll import detokenise, dumps, loads, read_conll
from meicore.story import Annotation, Entity, Mention, Role, Span, Story, Voice


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "gold.conll").write_bytes(content.encode())
        return read_conll(tmp_path / "gold.conll")

    return read


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("I do n't know ; Ada 's sure . ¶ We can not stay !", "I don't know; Ada's sure. We cannot stay!"),
        ("`` Go , '' said Ada , `` now . ''", '"Go," said Ada, "now."'),
        ('" Go , " said Ada . ¶ " Why ? "', '"Go," said Ada. "Why?"'),
        ('" It rained . ¶ " It stopped , " he said .', '"It rained. "It stopped," he said.'),
        ('Never , " said Ada . ¶ She said " no " twice .', 'Never," said Ada. She said "no" twice.'),
        ("“ She wo n’t , ” said Zoë ’s aunt .", "“She won’t,” said Zoë’s aunt."),
        ("The cook ’ s pot isn ’ t hot to - day", "The cook’s pot isn’t hot to-day"),
        ("' The twins ' boat is mine , ' said Ada .", "'The twins' boat is mine,' said Ada."),
        ("Ada -LRB- ten -RRB- ran [ far ] -- too far", "Ada (ten) ran [far]--too far"),
        ("It is _ my _ boat , and 't is $ 3 .", "It is _my_ boat, and 'tis $3."),
    ],
)
def test_tokens_become_natural_text(tokens, text):
    assert detokenise([sentence.split() for sentence in tokens.split("¶")])[0] == text


@given(st.lists(st.lists(st.sampled_from(["Ada", "🦊", "s", "n't", *"\"'“”‘’_-,.()"]))))
def test_every_token_can_be_sliced_back_out(sentences):
    text, spans = detokenise(sentences)
    assert [[text[start:end] for start, end in sentence] for sentence in spans] == sentences
    assert "  " not in text


@pytest.mark.parametrize(("separator", "newline"), [("\t", "\n"), ("   ", "\r\n")])
def test_nested_mentions_keep_their_words_and_clusters(read, separator, newline):
    content = conll("quay", "Ada/(0) ran .", "Her/(12|(0) aunt/12) did n't .", separator=separator)
    [gold] = read(content.replace("\n", newline))
    assert (gold.story.title, gold.text) == ("quay", "Ada ran. Her aunt didn't.")
    assert [(m.text, m.entity) for m in gold.mentions] == [("Ada", "0"), ("Her aunt", "12"), ("Her", "0")]
    assert gold.reviewed == (Span(0, len(gold.text)),)


def test_a_file_may_hold_many_documents_and_an_empty_last_column(read):
    second = conll("two_(b)", "Bea/(0) hid").replace("\t-", "\t").replace("part 000", "part 001")
    assert [gold.story.title for gold in read(conll("one", "Ada/(0) ran") + second)] == ["one", "two_(b) (part 1)"]


def test_a_cluster_is_named_by_its_commonest_name_or_description(read):
    [gold] = read(
        conll("quay", "She/(0) she/(0) she/(0) Ada/(0) the/(0 cook 's/0) The/(0 cook/0) My/(1) me/(1) we/(2)")
    )
    assert [(e.name, e.narrator) for e in gold.entities] == [("the cook", False), ("I", True), ("we", False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (conll("q", "Ada ran/3)"), "line 3: a mention of cluster 3 closes"),
        (conll("q", "Ada/(3 ran"), "opens on line 2 never closes"),
        (conll("q", "Ada/(x)"), r"line 2: '\(x\)' is not a cluster mark"),
        (conll("q", "Ada").replace("#end document\n", ""), "ends without '#end document'"),
        (conll("q", "Ada").replace("\t*\t-", ""), "line 2: expected a document"),
        (conll("q"), "line 2: the document has no words"),
        ("Ada ran.\n", "line 1: expected '#begin document"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(read, content, cause):
    with pytest.raises(MeiError, match=f"gold.conll.*{cause}"):
        read(content)


def written(text, *mentions, **fields):
    tags = tuple(Mention(start, end, text[start:end], entity) for start, end, entity in mentions)
    return Annotation(Story(text, "The #1 (quay)"), (Entity("Ada Vale", "a"), Entity("aunt", "b")), tags, **fields)


def test_conll_is_written_with_twelve_columns_nested_brackets_and_speakers():
    voices = (Voice(Span(10, 19), Role.SPEAKER, "a"),)
    output = dumps(
        written("Go.  Ada: “My aunt” ran.", (5, 8, "a"), (11, 18, "b"), (11, 13, "a"), (0, 2, None), voices=voices)
    )
    first, *rows, last = output.splitlines()
    columns = [row.split("\t") for row in rows if row]
    assert (first, last, rows[-1]) == ("#begin document (The_1_quay); part 000", "#end document", "")
    assert {len(row) for row in columns} == {12}
    assert [(row[3], row[9], row[11]) for row in columns if row[11] != "-"] == [
        ("Ada", "-", "(0)"),
        ("My", "Ada_Vale", "(1|(0)"),
        ("aunt", "Ada_Vale", "1)"),
    ]


def test_a_mention_keeps_its_sentence_whole_and_each_passage_is_a_part(read):
    annotation = written("Ada ran. She hid. Bea sat. Ada won.", (4, 12, "b"), (18, 21, "b"), (27, 30, "a"))
    output = dumps(annotation, [Span(0, 17), Span(27, 35)])
    assert [(gold.text, [m.text for m in gold.mentions]) for gold in read(output)] == [
        ("Ada ran. She hid.", ["ran. She"]),
        ("Ada won.", ["Ada"]),
    ]
    assert output.count("\n\n") == 2


@given(
    st.lists(st.sampled_from(["Ada", "n’t", "🦊", "_", "#", "(", ". ", " ", "\t", "\r\n\r\n", "“"]), max_size=25),
    st.data(),
)
def test_written_conll_reads_back_with_every_character_and_mention(pieces, data):
    text = "Go " + "".join(pieces)
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(lambda two: Span(*sorted(two)))
    spans = []
    for span in data.draw(st.lists(ends, max_size=5)):
        if text[slice(*span)] == text[slice(*span)].strip() and not any(span.crosses(s) or span == s for s in spans):
            spans.append(span)
    before = written(text, *((*span, data.draw(st.sampled_from("ab"))) for span in spans))
    [after] = loads(dumps(before).encode(), "quay.conll")

    def visible(annotation, clusters):
        places = [[len("".join(annotation.text[:edge].split())) for edge in m.span] for m in annotation.mentions]
        entities = [clusters.index(m.entity) for m in annotation.mentions]
        return "".join(annotation.text.split()), sorted(zip(places, entities, strict=True))

    assert visible(after, "01") == visible(before, "ab")
