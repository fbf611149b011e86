"""File formats, in and out: one module a format."""

import re
from dataclasses import replace
from pathlib import PurePath

from meicore.errors import MeiError
from meicore.formats.files import MAX_FILE_BYTES, decode, refuse_larger
from meicore.formats.text import story_from_text
from meicore.story import MAX_STORY_CHARACTERS, Story
from meicore.text.matter import gutenberg

MAX_STORY_BYTES = 4 * MAX_STORY_CHARACTERS
_MARKDOWN, _HTML, _TEI = {".md", ".markdown"}, {".htm", ".html", ".xhtml"}, {".xml", ".tei"}
_PACKED = {".epub", ".docx", ".pdf"}
STORY_SUFFIXES = frozenset({".txt", *_MARKDOWN, *_HTML, *_TEI, *_PACKED})
"""Of the files that are stories and nothing else."""
_ADVICE = "Save it as EPUB, DOCX or plain text."
_UNREADABLE = {
    rb"\xd0\xcf\x11\xe0": "an old Office document, or one that is locked with a password",
    rb"{\\rtf": "an RTF document",
    rb".{60}BOOKMOBI": "a Kindle book",
}
_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype\s+)?(html|tei)", re.IGNORECASE | re.DOTALL
)


def read_story(data: bytes, filename: str) -> Story:
    """The story in a file of any format that we read, with the title that it has or else the file's name."""
    name = PurePath(filename)
    if name.suffix.lower() == ".json":
        from meicore.formats import json

        return json.loads(data, name.name).story
    refuse_larger(data, MAX_FILE_BYTES, name.name)
    story = _read_packed(data, name) or _read_text(data, name)
    return replace(story, title=story.title or gutenberg.title(story) or name.stem)


def _read_packed(data: bytes, name: PurePath) -> Story | None:
    """Their first bytes say what these are, whatever they are called. Each library is imported only for its files."""
    if data.startswith(b"%PDF-") or (name.suffix.lower() == ".pdf" and b"%PDF-" in data[:1024]):
        from meicore.formats.stories import pdf

        return pdf.read(data, name.name)
    if data.startswith(b"PK\x03\x04"):
        return _read_archive(data, name.name)
    for signature, kind in _UNREADABLE.items():
        if re.match(signature, data, re.DOTALL):
            raise MeiError(f"{name.name} is {kind}, which cannot be read. {_ADVICE}")
    if name.suffix.lower() in _PACKED:
        raise MeiError(f"{name.name} is empty, damaged or not a real {name.suffix[1:].upper()}. Get another copy.")
    return None


def _read_archive(data: bytes, filename: str) -> Story:
    from meicore.formats.stories import archive, epub

    members = archive.Archive(data, filename)
    if epub.CONTAINER in members:
        return epub.read(members, filename)
    if "[Content_Types].xml" in members:
        from meicore.formats.stories import docx

        return docx.read(members, data, filename)
    raise MeiError(f"{filename} is a ZIP archive, but no whole EPUB or DOCX. Unpack it, or save it as one of those.")


def _read_text(data: bytes, name: PurePath) -> Story:
    suffix = name.suffix.lower()
    root = match[1].lower() if (match := _ROOT.match(data[:4096])) else None
    if suffix in (".conll", ".conllu"):
        raise MeiError(f"{name.name} is annotation, which would be tagged as if it were story. Use `mei import`.")
    if root == b"tei" or (suffix in _TEI and not root):
        from meicore.formats.stories import tei

        return tei.read(data, name.name)
    if root or suffix in _HTML:
        from meicore.formats.stories import html

        return html.read(data, name.name)
    refuse_larger(data, MAX_STORY_BYTES, name.name)
    if suffix in _MARKDOWN:
        from meicore.formats.stories import markdown

        return markdown.read(data, name.name)
    return story_from_text(decode(data, name.name))
