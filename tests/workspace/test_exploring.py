from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from salt_house import long_tagged, shelve, tagged

from meicore import Entity, Span, Story
from meicore.analysis import Query
from meicore.formats.highlighted import marked
from meicore.formats.outgoing import dumps
from meicore.store import Guess, Slot
from meicore.work import Work
from meicore.workspace.exploring import Explorer


@pytest.fixture
def explorer(workspace):
    return Explorer(workspace)


def places(explorer, name):
    return [(line.source.title, line.span.start) for line in explorer.search(Query(name))[:]]


def test_a_search_of_the_library_follows_every_edit_and_each_annotator(workspace, explorer):
    shelve(workspace, tagged("Ruth saw Nell.", "B"))
    desk = workspace.desk(shelve(workspace, tagged("Nell ran. She/N fell.", "A")))
    workspace.add_story(Story("Nell is not tagged here.", "C"))
    assert places(explorer, "Nell") == [("A", 0), ("A", 10), ("B", 9)]

    desk.assign([Span(10, 13)], "Ruth")
    assert places(explorer, "Ruth") == [("A", 10), ("B", 0)]
    desk.undo()
    assert places(explorer, "Ruth") == [("B", 0)]
    desk.show(tagged("Nell ran. She/R fell."))
    assert places(explorer, "Ruth") == [("A", 10), ("B", 0)]
    workspace.switch_annotator("Somebody new")
    assert explorer.casts() == {}


def test_an_index_outlasts_a_restart_and_is_made_again_if_damaged(workspace, explorer, reopen):
    shelve(workspace, tagged())
    expected = explorer.search(Query("Nell", near="ledger", sort="left")).to_pandas()
    [file] = (workspace.home / "indexes").iterdir()

    restarted = Explorer(reopen())
    indexed = []
    lines = restarted.search(Query("Nell", near="ledger", sort="left"), lambda *told: indexed.append(told))
    assert indexed == []
    assert lines.to_pandas().equals(expected)
    for damaged in (b"", file.read_bytes()[:999], file.read_bytes().replace(b"ledger", b"lodger")):
        file.write_bytes(damaged)
        assert restarted.search(Query("Nell", near="ledger", sort="left")).to_pandas().equals(expected)


def test_an_index_goes_with_its_text(workspace, explorer):
    record = shelve(workspace, tagged("Nell ran."))
    explorer.book(record)
    workspace.revise(record, Story("Then Nell ran."))
    [record] = workspace.stories()
    assert explorer.book(record).prose.text == "Then Nell ran."
    assert len(list((workspace.home / "indexes").iterdir())) == 1

    (workspace.home / "indexes" / ".half-written.tmp").write_text("Then Nell")
    workspace.delete_story(record)
    assert list((workspace.home / "indexes").iterdir()) == []


def audit_passages(explorer, record, count):
    """The auditor finds that each `her` of Nell's is really Ruth."""
    for _ in range(count):
        audit = explorer.audit(record)
        passage = audit.passages[audit.done]
        wrong = [m.span for m in audit.shown(passage) if (m.text, m.entity) == ("her", "Nell")]
        audit.desk.assign(wrong, "Ruth")
        audit = explorer.audit(record)
        audit.accept(passage, audit.shown(passage))
    return explorer.audit(record)


def test_an_audit_measures_the_answer_from_before_any_relinking(workspace, explorer):
    record = shelve(workspace, story := long_tagged())
    desk, hers = workspace.desk(record), [m for m in story.mentions if (m.text, m.entity) == ("her", "Nell")]
    assert audit_passages(explorer, record, 5).sample == []

    sheet = desk.sheet()
    assert desk.relink(sheet, {Slot(sheet.run_id, m.span): Guess("Ruth", 0.9) for m in hers})
    audit = audit_passages(explorer, record, 37)

    assert (audit.done, len(audit.sample)) == (42, 40)
    nell = audit.table.set_index("character").loc["Nell"]
    assert nell.sample_wrong == sum(passage.contains(m.span) for passage in audit.sample for m in hers) > 0
    assert nell.model_count == sum(m.entity == "Nell" for m in story.mentions)
    assert "guided" not in audit.methods()

    desk.add_entities([Entity("The parson")])
    assert explorer.audit(record).table.equals(audit.table)

    desk.show(replace(story, model_version="2"))
    assert explorer.audit(record).sample == []
    while not explorer.audit(record).sample:
        audit_passages(explorer, record, 1)
    assert "(version 2), guided by earlier" in explorer.audit(record).methods()


class Marks(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.open, self.spans, self.tags = "", [], [], set()
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag not in ("br", "meta", "input"):
            self.open.append((tag, len(self.text), dict(attributes)))

    def handle_endtag(self, tag):
        opened, start, attributes = self.open.pop()
        assert opened == tag
        if "data-start" in attributes:
            assert (start, len(self.text)) == (int(attributes["data-start"]), int(attributes["data-end"]))
            self.spans += [Span(start, len(self.text))] * (tag == "mark")

    def handle_data(self, data):
        self.text += data


@given(st.text("ab <&😀\n", min_size=1, max_size=40), st.lists(st.tuples(st.integers(0, 39), st.integers(1, 12))))
def test_marks_keep_the_text_and_their_offsets(text, drawn):
    spans = []
    for span in (Span(start, start + length) for start, length in drawn if start + length <= len(text)):
        spans += [] if any(span.crosses(other) for other in spans) else [span]
    marks = [(span, {"data-start": span.start, "data-end": span.end}) for span in spans]
    parsed = Marks(marked(text, Span(0, len(text)), marks, words=True))

    assert (parsed.text, sorted(parsed.spans)) == (text, sorted(spans))


def test_the_highlighted_story_is_whole_and_runs_nothing():
    hostile = '"><script>alert(1)</script>'
    story = tagged(title=hostile)
    story = replace(story, entities=(Entity(hostile, "Nell"), *story.entities[1:]))
    page = dumps(Work(story), "html")
    parsed = Marks(page)

    assert not parsed.tags & {"script", "link", "img"}
    assert "".join(story.text.split()) in "".join(parsed.text.split())
    assert page.count("<mark") == len(story.mentions) + len(story.entities)
    assert "The rest are the estimate of meira-h 1." in parsed.text
