import pytest

from meicore.errors import MeiError
from meicore.formats import MAX_STORY_BYTES, json, read_story
from meicore.formats.text import story_from_text
from meicore.samples import samples

START = "*** START OF THE PROJECT GUTENBERG EBOOK QUAY ***"
END = "*** END OF THE PROJECT GUTENBERG EBOOK QUAY ***"


def told(story):
    """The words outside the excluded ranges."""
    hidden = {index for span in story.excluded for index in range(*span)}
    return "".join(char for index, char in enumerate(story.text) if index not in hidden).split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["“Zoë,” he said.", "é", "“A”", "Renée — £3…", "Ada ran.\r\nShe fell.", samples()[1].text], ids=range(6)
)
def test_every_usual_encoding_gives_the_same_text(text, encoding):
    assert read_story(text.encode(encoding), "quay.txt").text == text


def test_a_story_is_titled_after_its_file():
    assert read_story("🦊 Ада ran.".encode(), "tales/The Quay.txt").title == "The Quay"


def test_our_json_can_stand_for_its_story():
    sample = samples()[0]
    assert read_story(json.dumps(sample).encode(), "gold.json") == sample.story


@pytest.mark.parametrize(
    ("filename", "data", "cause"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "is empty"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "binary"),
        ("a.txt", "Ada ran.".encode("utf-16-le"), "unknown encoding"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_plain_text_is_refused_by_name(filename, data, cause):
    with pytest.raises(MeiError, match=f"{filename} .*{cause}"):
        read_story(data, filename)


def test_a_file_past_the_limit_is_refused_with_the_limit():
    with pytest.raises(MeiError, match="60 MB"):
        read_story(b"a" * (MAX_STORY_BYTES + 1), "a.txt")


@pytest.mark.parametrize(
    "text",
    [
        f"Title: Ada\n{START}\nAda ran.\n{END}\nAda may be copied.",
        f"Title: Ada\r\n{START}\r\nAda ran.\r\nEnd of the Project Gutenberg EBook of Ada\r\n{END}\r\n",
        "Title: Ada\n***START OF THIS PROJECT GUTENBERG EBOOK ADA AND\nHER AUNT***\nAda ran.",
        f"Ada ran.\n{END}\nAda may be copied.",
        f"{START}\nAda\n{END}\nLicence\nTitle: Two\n{START}\nran.\n{END}\nLicence",
        f"{START}\n\nProduced by Bea and\nher friends\n\nAda [Illustration: A boat] ran.",
        "Ada ran.\n\n[Transcriber's note: the last page is lost.]",
        "Ada ran.",
    ],
    ids=["both", "older footer", "wrapped title", "footer alone", "two books", "credit and caption", "note", "neither"],
)
def test_gutenberg_matter_is_excluded_and_the_text_kept_whole(text):
    story = story_from_text(text, "Quay")
    assert story.text == text
    assert told(story) == ["Ada", "ran."]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (f"Title: Ada\nAuthor: Bea\n{START}\nAda ran.", "Ada"),
        (f"Title: Ada, or\r\n       The Quay\r\n \r\n  Author: Bea\r\n{START}\r\nAda ran.", "Ada, or The Quay"),
        (f"Title: {'Ada ran ' * 40}\n{START}\nAda ran.", "Ada ran " * 18 + "Ada…"),
        (f"{START}\nTitle: a word in the story", "my-book"),
        ("Title: a word in the story", "my-book"),
    ],
    ids=["plain", "wrapped", "too long for the library", "none in the header", "no header"],
)
def test_a_gutenberg_book_has_the_title_in_its_header(text, title):
    assert read_story(text.encode(), "my-book.txt").title == title


PROSE = "Ada came down to the quay before it was light, and found that Bea had been\nthere before her. It rained."


@pytest.mark.parametrize(
    ("contents", "opening"),
    [
        ("CONTENTS\n\n  I. The Quay\n II. The Mill\n\n\n\n", "I. The Quay\n\n"),
        ("Contents\n\nChapter 1\n\nChapter 2\n\nChapter 3\n\n", "Chapter 1\n\nTHE QUAY\n\n"),
        ("Table of Contents\n\nThe Quay\nThe Mill\n\n", "THE QUAY\n\n"),
        ("CONTENTS.\n\nCHAPTER    PAGE\n\nI. She goes down   1\n\nII. She comes up   9\n\n", "CHAPTER I.\n\n"),
        ("".join(f"Chapter {number}\n" for number in range(1, 8)) + "\n", "Chapter 1\n\n"),
        ("CONTENTS\n\nThe Quay\nThe Mill\n\nILLUSTRATIONS\n\nA Boat\nA Mill\n\n\n", "I\n\n“Tom!”\n\n"),
        ("", "Contents\n\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_table_of_contents_is_left_out_up_to_the_first_heading(contents, opening, newline):
    assert told(story_from_text((contents + opening + PROSE).replace("\n", newline))) == (opening + PROSE).split()


@pytest.mark.parametrize("page", ["THE QUAY\n\n{text}\n\n{number}\n\f", "{number} THE QUAY\n\n{text}\n\n"])
def test_running_heads_are_left_out(page):
    texts = [f"and then Ada came to the {place}\nand looked for the {place}" for place in ("quay", "mill", "inn")]
    story = story_from_text("".join(page.format(text=text, number=number) for number, text in enumerate(texts, 1)))
    assert told(story) == " ".join(texts).split()


def test_numbered_days_are_not_taken_for_running_heads():
    assert story_from_text("".join(f"DAY {number}\n\n{PROSE}\n\n" for number in range(1, 9))).excluded == ()


@pytest.mark.parametrize("text", ["Zoë’s café was shut.", "“Go home,” said Zoë."])
def test_text_as_word_for_the_mac_saves_it_is_read(text):
    assert read_story(text.encode("mac_roman"), "tale.txt").text == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Zoë’s ‘no’.\n".encode() + b"The caf\xe9.", "line 2 has a character that is damaged"),
        ("Анна пришла домой и села у окна.".encode("cp1251"), "unknown encoding"),
    ],
)
def test_text_that_would_be_garbled_is_refused(data, cause):
    with pytest.raises(MeiError, match=cause):
        read_story(data, "tale.txt")
