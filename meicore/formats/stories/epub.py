"""EPUB 2 and 3: the documents of the spine in order, with chapters from the book's own table of contents."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from meicore.errors import MeiError
from meicore.formats.stories import html
from meicore.formats.stories.archive import Archive
from meicore.formats.stories.builder import Builder
from meicore.formats.stories.markup import MalformedError, decode_markup, parse_xml, text_of
from meicore.story import Story
from meicore.text.matter import kinds

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_LICENCES = ("META-INF/rights.xml", "META-INF/sinf.xml", "META-INF/license.lcpl", "rights.xml")
_FONT_OBFUSCATION = {"http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC"}
_GUIDE = {
    "toc": kinds.CONTENTS,
    "loi": kinds.ILLUSTRATIONS,
    "cover": kinds.TITLE_PAGE,
    "title-page": kinds.TITLE_PAGE,
    "copyright-page": kinds.PUBLISHER,
    "colophon": kinds.PUBLISHER,
}
_LONGEST_FRONT_PAGE = 40_000
"""In characters of markup. A guide may point at a file that also holds the first chapters."""


def read(archive: Archive, filename: str) -> Story:
    book, builder = _Book(archive, filename), Builder(filename)
    anchors, guide = book.anchors(), book.guide()
    for path, is_linear in book.spine():
        if (document := book.document(path)) is None:
            continue
        for entry in anchors[path].get("", ()):
            builder.listed_as(*entry)
        holds_chapters = len(document) > _LONGEST_FRONT_PAGE or len(anchors[path]) > 1
        matter = (None if holds_chapters else guide.get(path)) or (None if is_linear else kinds.OTHER)
        html.pour(document, builder, f"{filename} ({path})", anchors[path], matter)
    return builder.story(text_of(book.package.find("{*}metadata//{*}title")))


class _Book:
    def __init__(self, archive: Archive, filename: str) -> None:
        self._archive, self._filename = archive, filename
        methods = self._xml(_ENCRYPTION).iterfind(".//{*}EncryptionMethod") if _ENCRYPTION in archive else ()
        if any(method.get("Algorithm") not in _FONT_OBFUSCATION for method in methods):
            raise self._locked()
        root = self._xml(CONTAINER).find(".//{*}rootfile")
        self._path = "content.opf" if root is None else root.get("full-path", "")
        self.package = self._xml(self._path)
        self._items = {item.get("id"): item for item in self.package.iterfind("{*}manifest/{*}item")}

    def spine(self) -> Iterator[tuple[str, bool]]:
        """Each document's path, and whether it is in the reading order."""
        for reference in self.package.iterfind("{*}spine/{*}itemref"):
            if (item := self._items.get(reference.get("idref"))) is None:
                raise MeiError(f"{self._filename} is damaged: it lists a part that it lacks. Get another copy.")
            if not item.get("media-type", "").startswith("image/"):
                yield _target(self._path, item.get("href"))[0], reference.get("linear") != "no"

    def document(self, path: str) -> str | None:
        if not (data := self._archive.read(path)).strip():
            return None
        if b"<" not in data[:8] and b"html" not in data[:500] and any(name in self._archive for name in _LICENCES):
            raise self._locked()
        return decode_markup(data, f"{self._filename} ({path})")

    def guide(self) -> dict[str, str]:
        """The kind of matter that EPUB 2 says a whole document is."""
        references = self.package.iterfind("{*}guide/{*}reference")
        targets = ((*_target(self._path, r.get("href")), _GUIDE.get(r.get("type", ""))) for r in references)
        return {path: kind for path, anchor, kind in targets if kind and not anchor}

    def anchors(self) -> dict[str, dict[str, list[tuple[str, int]]]]:
        anchors: dict[str, dict[str, list[tuple[str, int]]]] = defaultdict(dict)
        for (path, anchor), title, level in self._entries():
            anchors[path].setdefault(anchor, []).append((title, level))
        return anchors

    def _entries(self) -> Iterator[tuple[tuple[str, str], str, int]]:
        navigation = [item for item in self._items.values() if "nav" in item.get("properties", "").split()]
        ncx = [item for item in self._items.values() if item.get("media-type") == "application/x-dtbncx+xml"]
        paths = (_target(self._path, item.get("href"))[0] for item in (*navigation, *ncx))
        if (path := next((path for path in paths if path in self._archive), None)) is None:
            return
        try:
            root = self._xml(path)
        except MalformedError:  # the headings will do, and the text is sound
            return
        for point in root.iterfind(".//{*}navPoint"):
            for content in point.iterfind("{*}content"):
                depth = len(list(point.iterancestors("{*}navPoint"))) + 1
                yield _target(path, content.get("src")), text_of(point.find("{*}navLabel")), depth
        for link in (link for nav in root.iterfind(".//{*}nav") if _is_toc(nav) for link in nav.iterfind(".//{*}a")):
            yield _target(path, link.get("href")), text_of(link), len(list(link.iterancestors("{*}li")))

    def _xml(self, path: str) -> etree._Element:
        return parse_xml(self._archive.read(path), f"{self._filename} ({path})")

    def _locked(self) -> MeiError:
        return MeiError(f"{self._filename} is locked with DRM, so its text cannot be read. Use a DRM-free edition.")


def _is_toc(nav: etree._Element) -> bool:
    return "toc" in nav.get("{http://www.idpf.org/2007/ops}type", "toc").split()


def _target(source: str, link: str | None) -> tuple[str, str]:
    """The member and the id that a link in `source` points at."""
    path, _, anchor = (link or "").partition("#")
    member = posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(path))) if path else source
    return member, unquote(anchor)
