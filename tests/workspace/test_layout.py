import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as some

from meicore.story import Span, Story
from meicore.text.breaks import breaks
from meicore.text.chapters import find_chapters
from meicore.workspace.layout import LONGEST_PAGE, paginate

PROSE = (
    "Ada came down to the quay before it was light, and found that Bea had been there before her. The boat was gone, "
    "and so were the oars. Mr. Vale said that he had seen nothing at all, and Ada did not believe a word of it."
)


def kinds(text):
    return [found.kind for found in breaks(text)]


@given(some.lists(some.tuples(some.sampled_from(["Ada ran. ", "x", "so on ", "Go.\r\n\r\n"]), some.integers(1, 9000))))
def test_pages_tile_the_story_and_none_is_too_long(runs):
    text = "A" + "".join(piece * times for piece, times in runs[:4])
    pages = paginate(Story(text))
    assert "".join(text[start:end] for start, end in pages) == text
    assert all(0 < end - start <= LONGEST_PAGE for start, end in pages)


def test_pages_begin_with_a_paragraph_and_leave_out_what_is_not_story():
    body = f"{PROSE}\n\n" * 200
    pages = paginate(Story(f"Head{body}Foot", excluded=(Span(0, 4), Span(4 + len(body), 8 + len(body)))))
    assert (pages[0].start, pages[-1].end) == (4, 4 + len(body))
    assert len(pages) > 2
    assert all(body[page.start - 4 :].startswith("Ada came") for page in pages)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hard_wrapped_lines_are_reflowed(newline):
    paragraph = newline.join(textwrap.wrap(PROSE, 70))
    assert kinds(f"{paragraph}{newline}{newline}{paragraph}") == ["paragraph"]


def test_verse_and_unwrapped_paragraphs_keep_their_breaks():
    assert kinds("The tide is out,\nThe boat is gone,\nAnd Ada waits.") == ["line", "line"]
    assert kinds(f"{PROSE}\n“No,” said Bea.\n{PROSE}") == ["paragraph", "paragraph"]


def titles(text):
    return [chapter.title for chapter in find_chapters(Story(text))]


@pytest.mark.parametrize("newline", ["\n\n", "\r\n\r\n", "\n"])
@pytest.mark.parametrize(
    "headings",
    [
        ["Chapter 1", "CHAPTER II. The Quay", "Chapter Twenty-one: Home", "CHAPTER THE LAST", "Epilogue"],
        ["I", "II. THE QUAY", "XIV", "15"],
        ["Letter 1", "STAVE TWO", "Book the Third"],
    ],
)
def test_chapters_are_found_by_their_headings_and_no_page_straddles_one(headings, newline):
    text = "The Quay" + "".join(f"{newline}{heading}{newline}{PROSE} {PROSE}" for heading in headings)
    chapters = find_chapters(Story(text))
    assert [chapter.title for chapter in chapters] == headings
    assert [page.start for page in paginate(Story(text), chapters)] == [0, *(chapter.start for chapter in chapters)]


def test_contents_and_prose_are_not_taken_for_chapters():
    decoys = "Part one of them lied.\n\nI said so.\n\nIt is in\nChapter 9.\n\nI. Vale came."
    body = f"{PROSE}\n\n{decoys}\n\n{PROSE}\n\n"
    text = f"Chapter 1\n\nChapter 2\n\nChapter 1\n\nTHE QUAY\n\n{body}PART II\n\nChapter 2\n\n{body}"
    assert find_chapters(Story(text)) == [(22, "Chapter 1 · THE QUAY"), (text.index("PART II"), "PART II · Chapter 2")]
    assert titles(f"Chapter 1\n\n{body}") == []


def test_chapters_whose_numbers_begin_again_are_named_with_their_part():
    chapters = "".join(f"_Chapter {number}_\n\n{PROSE} {PROSE}\n\nII\n\n{PROSE} {PROSE}\n\n" for number in (1, 2))
    expected = [f"BOOK {book} · Chapter {number}" for book in ("I", "II") for number in (1, 2)]
    assert titles(f"BOOK I\n\n{chapters}BOOK II\n\n{chapters}") == expected
