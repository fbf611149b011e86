"""HTML, as a file of its own or as a part of an EPUB."""

import re
from collections.abc import Mapping
from html import escape

from lxml import etree

from meicore.errors import MeiError
from meicore.formats.stories.builder import Builder
from meicore.formats.stories.flow import Flow, Look
from meicore.formats.stories.markup import decode_markup
from meicore.story import Story
from meicore.text.matter import kinds

Anchors = Mapping[str, list[tuple[str, int]]]
"""The titles and levels of the entries in a table of contents, by the id that they point at."""

_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 "
    "h6 header hgroup hr li main nav ol p pre section summary table tr ul".split()
)
_HIDDEN = frozenset("script style template noscript svg title rt rp button select textarea iframe".split())
_MATTER = {
    name: kind
    for kind, names in {
        kinds.CONTENTS: "toc doc-toc table-of-contents landmarks page-list",
        kinds.ILLUSTRATIONS: "loi",
        kinds.TITLE_PAGE: "cover titlepage title-page halftitlepage",
        kinds.PUBLISHER: "copyright-page colophon doc-colophon imprint other-credits",
        kinds.NOTES: "footnotes endnotes rearnotes doc-endnotes",
        kinds.NOTICE: "transnote tnote",
        kinds.GUTENBERG_HEADER: "pg-header",
        kinds.GUTENBERG_FOOTER: "pg-footer",
        kinds.CAPTIONS: "figcaption caption",
        kinds.NAVIGATION: "nav navigation banner contentinfo",
    }.items()
    for name in names.split()
}
_ASIDES = {
    **dict.fromkeys("pagenum pageno pagebreak doc-pagebreak page-number".split(), kinds.RUNNING_HEADS),
    **dict.fromkeys("noteref doc-noteref fnanchor footnote doc-footnote endnote sidenote".split(), kinds.NOTES),
}
# XHTML may close any element at once, where HTML would leave it open.
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|meta|link|input|col|area|wbr)\b)([a-zA-Z][\w:]*+)([^<>]*)/>")
_MAIN = re.compile(r"<main[\s>]", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_END = "mei-end"
"""A tag put after the document. If it is swallowed or hidden, so was any text before it."""
_INLINE = (
    "a abbr b big br cite code del em font i img ins kbd mark q rt ruby s script small span strike strong style sub "
    "sup tbody td tfoot th thead tt u wbr"
)
_NO_PROSE_TAG = re.compile(rf"<(?!!--|/?(?:{'|'.join([*sorted(_BLOCKS), *_INLINE.split()])})[\s/>])", re.IGNORECASE)


def read(data: bytes, filename: str) -> Story:
    builder = Builder(filename)
    return builder.story(pour(decode_markup(data, filename), builder, filename))


def only_prose_tags(html: str) -> str:
    """Whatever else stands in angle brackets, such as `<sigh>`, becomes text."""
    return _NO_PROSE_TAG.sub("&lt;", html)


def pour(html: str, builder: Builder, filename: str, anchors: Anchors | None = None, matter: str | None = None) -> str:
    """Add a document's paragraphs to the book. Returns its title."""
    reader = _Reader(Flow(builder), anchors or {}, has_main=bool(_MAIN.search(html)))
    reader.flow.start(Look(block=True, matter=matter))
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    html = _SELF_CLOSED.sub(r"<\1\2></\1>", _CDATA.sub(lambda data: escape(data[1]), html))
    title: str = etree.fromstring(f"{html}<{_END}></{_END}>".encode(), parser)
    for error in parser.error_log.filter_from_fatals():
        raise MeiError(f"{filename} cannot be read past line {error.line}: {error.message}. Save it as plain text.")
    if not reader.is_whole:
        raise MeiError(
            f"{filename} is cut short, or never closes a comment or a tag such as <script> or <title>, which would "
            "hide the rest of it. Close that, or save the story as plain text."
        )
    reader.flow.end()
    return title


class _Reader:
    """Told of each tag by the parser, which so builds no tree."""

    def __init__(self, flow: Flow, anchors: Anchors, *, has_main: bool) -> None:
        self.flow, self._anchors, self._has_main = flow, anchors, has_main
        self._tags: list[str] = []
        self._titles: list[str] = []
        self._is_in_main = self.is_whole = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._tags.append(tag)
        self.flow.start(_look(tag, attributes))
        self._is_in_main |= tag == "main"
        for name in {attributes.get("id"), attributes.get("name")} - {None, ""}:
            for entry in self._anchors.get(name or "", ()):
                self.flow.builder.listed_as(*entry)
        if tag == "br":
            self.flow.line_break()
        elif tag == _END:
            self.is_whole = _HIDDEN.isdisjoint(self._tags)
        elif tag == "hr":
            self.flow.builder.scene_break()
        elif tag in ("td", "th"):
            self.flow.text(" ")
        elif tag == "img" and len(initial := attributes.get("alt", "").strip()) == 1 and initial.isupper():
            self.flow.text(initial)  # a chapter's decorated first letter

    def end(self, tag: str) -> None:
        self.flow.end()
        self._is_in_main &= self._tags.pop() != "main"

    def data(self, text: str) -> None:
        if self._tags[-2:] == ["head", "title"]:
            self._titles.append(text)
        elif self._has_main and not self._is_in_main:
            if _HIDDEN.isdisjoint(self._tags[-2:]):
                self.flow.builder.set_aside(text, kinds.NAVIGATION)
        else:
            self.flow.text(text)

    def close(self) -> str:
        return " ".join("".join(self._titles).split())


def _look(tag: str, attributes: Mapping[str, str]) -> Look:
    """What a book says of an element counts before its classes, and those of `body` may be anything."""
    keys = ("epub:type", "role") if tag in ("html", "body") else ("epub:type", "role", "id", "class")
    names = [*(name for key in keys for name in attributes.get(key, "").lower().split()), tag]
    is_block = tag in _BLOCKS
    aside = next((_ASIDES[name] for name in names if name in _ASIDES), None)
    # Word processors call a paragraph `pagebreak` when it merely begins a page.
    is_page_start = is_block and aside == kinds.RUNNING_HEADS and "pagebreak" in attributes.get("class", "").lower()
    return Look(
        block=is_block,
        hidden=tag in _HIDDEN or "hidden" in attributes,
        verbatim=tag == "pre",
        level=int(tag[1]) if is_block and tag[1:].isdigit() else None,
        matter=next((_MATTER[name] for name in names if name in _MATTER), None) if is_block else None,
        aside=None if is_page_start else aside,
    )
