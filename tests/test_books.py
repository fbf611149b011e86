import zipfile

import books
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meicore.errors import MeiError
from meicore.formats import json, read_story
from meicore.story import MAX_STORY_CHARACTERS, Annotation
from meicore.text import ranges
from meicore.text.chapters import find_chapters
from meicore.text.matter import kinds

PARAGRAPHS = [text for title, texts in books.CHAPTERS.items() for text in (title, *texts)]
ENTITY = '<!DOCTYPE x [<!ENTITY who "Ada">]>'


def told(story):
    return [p.strip() for part in ranges.told(story) for p in story.text[slice(*part)].split("\n\n") if p.strip()]


def left_out(story):
    return {kind: story.text[slice(*span)] for span, kind in story.matter}


def changed(data, members):
    return books.zipped(books.unzipped(data) | members)


def encrypted(algorithm):
    listing = f'<encryption><EncryptedData><EncryptionMethod Algorithm="{algorithm}"/></EncryptedData></encryption>'
    return changed(books.epub(), {"META-INF/encryption.xml": listing})


@pytest.mark.parametrize("filename", books.FILES)
def test_every_format_gives_the_same_paragraphs_and_chapters(filename):
    story = read_story(books.FILES[filename](), filename)
    chapters = find_chapters(story)

    assert told(story) == PARAGRAPHS
    assert [chapter.title for chapter in chapters] == list(books.CHAPTERS)
    assert all(story.text[start:].lstrip().startswith(title) for start, title in chapters)
    assert story.title in (books.TITLE, "quay")
    assert json.loads(json.dumps(Annotation(story, (), ()))).story == story


@pytest.mark.parametrize(
    ("filename", "kind", "words"),
    [
        ("quay.epub", kinds.CONTENTS, "The Crossing"),
        ("quay.html", kinds.RUNNING_HEADS, "[2]"),
        ("quay.html", kinds.NAVIGATION, "Home"),
        ("quay.xml", kinds.NOTES, "Badly."),
        ("quay.xml", kinds.TITLE_PAGE, "By us"),
        ("quay.docx", kinds.RUNNING_HEADS, "a draft"),
        ("quay.pdf", kinds.RUNNING_HEADS, "THE QUAY"),
    ],
)
def test_what_is_not_story_stays_in_the_text_under_its_name(filename, kind, words):
    assert words in left_out(read_story(books.FILES[filename](), filename))[kind]


@pytest.mark.parametrize("filename", ["quay.epub", "quay.docx", "quay.pdf", "quay.html", "quay.xml"])
def test_a_book_is_known_by_its_content_whatever_it_is_called(filename):
    assert told(read_story(books.FILES[filename](), "download.txt")) == PARAGRAPHS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("filename", ["quay.md", "quay.html", "quay.xml"])
def test_markup_reads_the_same_as_windows_saves_it(filename, encoding):
    data = books.FILES[filename]().decode().replace("\n", "\r\n").encode(encoding)
    assert told(read_story(data, filename.upper())) == PARAGRAPHS


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (b"<p>The tide,<br>the boat.<br> <br/>Ada.", "The tide,\nthe boat.\n\nAda."),
        (b"<p>Ada ran.<hr><p>Bea hid.</body></html><p>Late.", "Ada ran.\n\n* * *\n\nBea hid.\n\nLate."),
        (b'<p><img alt="A">da ran.<img alt="A boat">', "Ada ran."),
        (b'<meta charset="iso-8859-2"><p>\xa3ucja ran.', "Łucja ran."),
        (b"<p>Ada ran." + b"<div>" * 3000 + b"Bea hid.", "Ada ran.\n\nBea hid."),
        (b"<div>Sign in</div><main><p>Ada ran.</p></main>", "Ada ran."),
    ],
    ids=range(6),
)
def test_html_reads_as_a_browser_shows_it(html, text):
    assert "\n\n".join(told(read_story(html, "a.html"))) == text


def test_markdown_keeps_dashes_and_dates_that_open_a_paragraph():
    paragraphs = ["- Go home, said Ada.", "1801. I have come back.", "Ada ran."]
    assert told(read_story(b"- Go home, said Ada.\n\n1801. I have come back.\n\n    _Ada_ ran.", "a.md")) == paragraphs


def test_word_s_tracked_changes_are_accepted():
    changes = b"<w:del><w:r><w:delText>Bea</w:delText></w:r></w:del><w:ins><w:r><w:t>Ada ran.</w:t></w:r></w:ins>"
    body = books.unzipped(books.word())["word/document.xml"].replace(b"<w:body>", b"<w:body><w:p>%s</w:p>" % changes)
    assert told(read_story(changed(books.word(), {"word/document.xml": body}), "a.docx")) == ["Ada ran.", *PARAGRAPHS]


@pytest.mark.parametrize(("style", "titles"), [("Chapter", list(books.CHAPTERS)), ("Circle", []), ("Lead", [])])
def test_a_word_style_takes_its_level_from_the_nearest_style_that_it_is_based_on(style, titles):
    assert [section.title for section in read_story(books.word(style), "a.docx").sections] == titles


def test_a_pdf_s_broken_words_are_mended_and_a_page_without_text_is_named():
    lines = ["A well-known keeper lit the lan-", "tern, and his sister, a well-", "known singer, went off to bed."]
    page = [(40, 500 - 14 * row, 10, line) for row, line in enumerate(lines)]
    story = read_story(books.pdf_of([page, None]), "a.pdf")
    assert told(story) == ["A well-known keeper lit the lantern, and his sister, a well-known singer, went off to bed."]
    assert left_out(story) == {kinds.BLANK_PAGES: "[Page 2 is a picture.]"}


def test_an_epub_with_only_its_fonts_scrambled_is_read():
    assert told(read_story(encrypted("http://www.idpf.org/2008/embedding"), "a.epub")) == PARAGRAPHS


REFUSED = {
    "scan.pdf": (lambda: books.pdf_of([None] * 3), "OCR"),
    "stamped.pdf": (lambda: books.pdf_of([[(9, 9, 8, "A library scanned this book.")], None, None]), "OCR"),
    "cut.pdf": (lambda: books.pdf()[:200], "damaged"),
    "drm.epub": (lambda: encrypted("http://www.w3.org/2001/04/xmlenc#aes128-cbc"), "DRM"),
    "drm2.epub": (
        lambda: changed(books.epub(), {"META-INF/rights.xml": "", "book/part 1.xhtml": b"\x81\2" * 9}),
        "DRM",
    ),
    "bomb.epub": (lambda: changed(books.epub(), {"book/part 1.xhtml": b" " * 40_000_000}), "archive bomb"),
    "bomb.docx": (lambda: changed(books.word(), {"word/media/a.png": b" " * 40_000_000}), "archive bomb"),
    "bzip.epub": (lambda: books.zipped(books.unzipped(books.epub()), zipfile.ZIP_BZIP2), "unusual method"),
    "cut.epub": (lambda: books.epub()[:-40], "damaged"),
    "entity.epub": (lambda: changed(books.epub(), {"book/part 1.xhtml": f"{ENTITY}<p>&who;</p>"}), "XML entities"),
    "entity.docx": (lambda: changed(books.word(), {"word/document.xml": f"{ENTITY}<a>&who;</a>"}), "XML entities"),
    "entity.xml": (lambda: f"{ENTITY}<TEI><p>&who;</p></TEI>".encode("utf-16"), "XML entities"),
    "outside.xml": (lambda: b'<!DOCTYPE TEI SYSTEM "tei.dtd"><TEI><p>&who;</p></TEI>', "&who;"),
    "feed.xml": (lambda: b"<rss>Ada ran.</rss>", "not TEI"),
    "open.xml": (lambda: b"<TEI><p>Ada ran.</TEI>", "line 1"),
    "tags.html": (lambda: b"<p>" * 5_000_001, "tags"),
    "blank.html": (lambda: b"<html><img src=a.png></html>", "no text"),
    "sheet.docx": (lambda: books.zipped({"[Content_Types].xml": "<Types/>"}), "not a Word document"),
    "text.epub": (lambda: b"Ada ran.", "not a real EPUB"),
    "a.rtf": (lambda: b"{\\rtf1 Ada ran.}", "RTF"),
    "a.zip": (lambda: books.zipped({"a.txt": "Ada ran."}), "ZIP"),
}


@pytest.mark.parametrize("filename", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_by_name_and_cause(filename):
    make, cause = REFUSED[filename]
    with pytest.raises(MeiError, match=f"{filename}.*{cause}"):
        read_story(make(), filename)


@pytest.mark.parametrize("filename", ["a.txt", "a.html"])
def test_a_story_past_the_limit_is_refused_with_the_limit(filename):
    with pytest.raises(MeiError, match="15,000,000 characters"):
        read_story(b"a" * (MAX_STORY_CHARACTERS + 1), filename)


@pytest.mark.parametrize("filename", ["quay.epub", "quay.pdf", "quay.xml", "quay.html", "quay.docx"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(filename):
    whole = books.FILES[filename]()

    @given(st.integers(0, len(whole) - 1), st.binary(max_size=3), st.booleans())
    def damage(at, noise, near_the_end):
        at = len(whole) - 1 - at % 900 if near_the_end else at
        try:
            story = read_story(whole[:at] + noise + whole[at + max(1, len(noise)) :], filename)
        except MeiError:
            return
        assert all(0 <= start < end <= len(story.text) for start, end in story.excluded)

    damage()


def test_a_pdf_s_heads_are_found_by_where_they_stand_and_a_chapter_s_number_is_not_one():
    def page(number, place):
        body = [(40, 540, 18, str(number)), (40, 500, 10, f"Ada came to the {place}, and she sat down by the {place}.")]
        return [*body, (40, 20, 8, f"file:///quay.html {number}/3"), (40, 580, 8, "The Quay")]

    story = read_story(books.pdf_of([page(1, "quay"), page(2, "mill"), page(3, "inn")]), "a.pdf")
    assert [chapter.title for chapter in find_chapters(story)] == ["1", "2", "3"]
    assert len(told(story)) == 6


@pytest.mark.parametrize(
    ("filename", "markup", "text"),
    [
        ("a.md", "Ada wrote <Tom> <title>.\n\nShe <i>left</i>.<!-- x -->", "Ada wrote <Tom> <title>.\n\nShe left."),
        ("a.xhtml", "<html><body><p>Ada <![CDATA[& Tom]]> sat.</p></body></html>", "Ada & Tom sat."),
        ("a.xml", "<TEI><text><p>Ada <app><rdg>sat</rdg><rdg>ran</rdg></app>.</p></text></TEI>", "Ada sat."),
        ("a.xml", "<TEI><text><p>Ada <app><rdg>sat</rdg><lem>ran</lem></app>.</p></text></TEI>", "Ada ran."),
    ],
)
def test_no_words_are_lost_to_markup(filename, markup, text):
    assert read_story(markup.encode(), filename).text == f"{text}\n"


@pytest.mark.parametrize("opening", ["<script>", "<!--", "<title>", "<textarea>"])
def test_markup_that_would_hide_the_rest_of_a_story_is_refused(opening):
    with pytest.raises(MeiError, match="never closes"):
        read_story(f"<html><body><p>Ada sat.</p>{opening}<p>Tom ran.</p></body></html>".encode(), "tale.html")


def test_an_epub_whose_table_of_contents_is_malformed_is_still_read():
    whole = books.epub(version=2)
    [contents] = [name for name in books.unzipped(whole) if name.endswith(".ncx")]
    broken = changed(whole, {contents: "<ncx>Salt & Sand</ncx>"})
    assert read_story(broken, "tale.epub").text == read_story(whole, "tale.epub").text
