import json as plain_json
from dataclasses import replace

import pytest

from meicore.errors import MeiError
from meicore.formats import json
from meicore.formats.text import story_from_text
from meicore.story import Annotation, Chapter, Entity, Span, Status, Story
from meicore.text import outline
from meicore.text.chapters import find_chapters
from meicore.workspace.splitting import likely_openings, pieces

FILLER = "The rain kept on over the roofs of the town. " * 10
TEXT = (
    "Title: Ada\n*** START OF THE PROJECT GUTENBERG EBOOK TALES ***\n\n"
    f"THE QUAY\n\nAda ran. She fell. {FILLER}\n\n\n\nTHE MILL\n\nBea hid. She slept. {FILLER}\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK TALES ***\nAda may be copied."
)
MILL = Span(TEXT.index("THE MILL"), TEXT.index("*** END"))


def at(words, length=3):
    return Span(TEXT.index(words), TEXT.index(words) + length)


def shown(workspace, record):
    return [(m.text, m.entity, m.status) for m in workspace.desk(record).sheet().mentions()]


@pytest.fixture
def record(workspace, suggest):
    record = workspace.add_story(story_from_text(TEXT, "Tales"))
    desk = workspace.desk(record)
    desk.add_entities([Entity("Ada"), Entity("Bea")])
    suggest(desk, (*at("Ada ran"), "Ada"), (*at("Bea hid"), "Bea"))
    desk.assign([at("She fell")], "Ada")
    desk.assign([at("She slept")], "Bea")
    return record


def test_fixed_breaks_are_stored_and_leave_the_desk_and_its_undo_alone(workspace, record, reopen):
    before, story = shown(workspace, record), workspace.story(record)
    story = outline.with_break(outline.without_break(story, MILL.start), at("Bea hid").start, "Bea")
    record = workspace.set_outline(record, story)

    desk = reopen().desk(record)
    assert [chapter.title for chapter in desk.chapters] == ["THE QUAY", "Bea"]
    assert [page.span.start for page in desk.sheet().pages][1:] == [at("Bea hid").start]
    assert shown(workspace, record) == before
    desk.undo()
    assert shown(workspace, record) == before[:-1]


def test_decisions_in_a_chapter_that_is_left_out_outlast_a_typo_fix_and_come_back(workspace, record):
    record = workspace.set_outline(record, outline.leaving_out(workspace.story(record), [MILL]))
    assert shown(workspace, record) == [("Ada", "Ada", "suggested"), ("She", "Ada", "checked")]
    assert [chapter.title for chapter in find_chapters(workspace.story(record))] == ["THE QUAY"]

    workspace.revise(record, Story(TEXT.replace("Ada ran", "Ada hurried")))
    story = workspace.story(record := workspace.stories()[0])
    [chosen] = [span for span, kind in story.matter if kind == "Left out by you"]
    record = workspace.set_outline(record, outline.keeping(story, [chosen]))

    assert shown(workspace, record)[-1] == ("She", "Bea", "checked")
    assert workspace.desk(record).chapters[1].start == workspace.story(record).text.index("THE MILL")


def test_kept_matter_is_shown_but_not_taken_as_reviewed_and_gold_stays_as_it_was(workspace, record):
    desk, story = workspace.desk(record), workspace.story(record)
    desk.review(None, desk.sheet())
    gold = desk.gold(gold_id := desk.save_gold("First"))

    desk = workspace.desk(workspace.set_outline(record, outline.keeping(story, story.excluded[-1:])))

    assert desk.sheet().pages[-1].span.end == len(TEXT)
    assert desk.sheet().reviewed == (Span(0, MILL.end),)
    assert desk.gold(gold_id) == gold


def test_an_outline_from_an_outdated_page_or_of_nothing_is_refused(workspace, record):
    story = workspace.story(record)
    workspace.set_outline(record, outline.without_break(story, MILL.start))
    with pytest.raises(MeiError, match="just now"):
        workspace.set_outline(record, story)
    with pytest.raises(MeiError, match="whole story"):
        outline.leaving_out(story, [Span(0, len(TEXT))])


def test_a_collection_is_split_once_into_stories_with_a_cast_each(workspace, record):
    openings = likely_openings(workspace.story(record))
    quay, mill = workspace.split(record, openings)

    assert [story.title for story in workspace.stories()] == ["The Quay (Tales)", "The Mill (Tales)", "Tales"]
    assert workspace.story(mill) == Story(TEXT[slice(*MILL)], mill.title)
    assert [[e.name for e in workspace.desk(story).sheet().cast] for story in (quay, mill)] == [["Ada"], ["Bea"]]
    assert shown(workspace, mill) == [("Bea", "Bea", Status.SUGGESTED), ("She", "Bea", Status.CHECKED)]
    assert len(shown(workspace, record)) == 4
    assert workspace.split(record, openings) == []


def test_a_collection_s_numbered_chapters_stay_with_their_story():
    text = "".join(f"{title}\n\nI\n\n{FILLER}\n\nII\n\n{FILLER}\n\n\n\n\n" for title in ("THE QUAY", "THE MILL"))
    assert [start for start, _ in likely_openings(Story(text))] == [0, text.index("THE MILL")]


def test_a_tale_s_title_loses_its_capitals_but_for_numerals_and_initials():
    headings = ["MR. FOX", "XIV. THE ILL WIND", "H.M.S. HERON"]
    story = Story(FILLER * 3, "Tales")
    found = pieces(story, [Chapter(number * len(FILLER), heading) for number, heading in enumerate(headings)])
    assert [title for _, title in found] == ["Mr. Fox (Tales)", "XIV. The Ill Wind (Tales)", "H.M.S. Heron (Tales)"]


def test_an_import_says_what_is_left_out_and_what_is_not_english(workspace):
    importer = workspace.importer()
    [english] = importer.add(TEXT.encode(), "pg12.txt")
    [french] = importer.add(b"Elle est sur le quai avec une lanterne.", "quai.txt")
    assert english.record.title == "Ada"
    assert "Project Gutenberg header; Project Gutenberg footer" in english.remarks[0]
    assert french.remarks == (workspace.language_warning(french.record),)


@pytest.mark.parametrize("starts", [[5, 5], [5, 2], [-1], [99]])
def test_json_with_sections_out_of_place_is_refused(starts):
    story = replace(Story("Ada ran. She fell."), sections=(Chapter(0, "One"),))
    document = plain_json.loads(json.dumps(Annotation(story, (), ())))
    with pytest.raises(MeiError, match="sections"):
        json.loads(plain_json.dumps(document | {"sections": [{"start": start} for start in starts]}))
