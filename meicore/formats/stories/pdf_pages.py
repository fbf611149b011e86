"""The lines of a PDF's text layer, with where they stand on their pages."""

import ctypes
import re
from collections import defaultdict
from contextlib import closing
from threading import Lock
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from meicore.errors import MeiError
from meicore.story import refuse_longer

MAX_PAGES = 20_000
WRAPPED_HYPHEN = "\ufffe"
"""What the library puts for a hyphen at the end of a line."""
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
# The library is not safe for threads, and each tab of the app has one.
_LIBRARY = Lock()


class Line(NamedTuple):
    """In points, from the bottom left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


class Page(NamedTuple):
    lines: list[Line]
    is_picture: bool
    bookmarks: list[tuple[str, int]]
    """The title and level of each that points here."""


def read_pages(data: bytes, filename: str) -> list[Page]:
    try:
        with _LIBRARY, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise MeiError(f"{filename} has more than the limit of {MAX_PAGES:,} pages. Split it into volumes.")
            bookmarks, pages, characters = _bookmarks(document), [], 0
            for number in range(len(document)):
                with closing(document[number]) as page:
                    lines = _lines(page.get_textpage())
                    is_picture = not lines and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
                pages.append(Page(lines, is_picture, bookmarks[number]))
                refuse_longer(characters := characters + sum(len(line.text) for line in lines))
            return pages
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise MeiError(f"{filename} is locked with a password or DRM. Save a copy that opens freely.") from None
        raise MeiError(f"{filename} is a damaged or incomplete PDF. Get another copy.") from None


def _bookmarks(document: pypdfium2.PdfDocument) -> dict[int, list[tuple[str, int]]]:
    bookmarks = defaultdict(list)
    for bookmark in document.get_toc():
        if destination := bookmark.get_dest():
            bookmarks[destination.get_index()].append((bookmark.get_title(), bookmark.level + 1))
    return bookmarks


def _lines(layer: pypdfium2.PdfTextPage) -> list[Line]:
    text, lines = layer.get_text_range(), []
    x, y = ctypes.c_double(), ctypes.c_double()
    # The library counts in UTF-16, and leaves some characters out of the text.
    is_astral = max(text, default="") > "\uffff"
    for match in _LINE.finditer(text):
        edges = (
            len(text[:at].encode("utf-16-le")) // 2 if is_astral else at for at in (match.start(), match.end() - 1)
        )
        first, last = (max(0, raw.FPDFText_GetCharIndexFromTextIndex(layer, at)) for at in edges)
        left, (_, bottom, right, top) = layer.get_charbox(first, loose=True)[0], layer.get_charbox(last, loose=True)
        raw.FPDFText_GetCharOrigin(layer, last, x, y)
        lines.append(Line(match[0].translate(_LIGATURES), left, right, y.value, top - bottom))
    return lines
