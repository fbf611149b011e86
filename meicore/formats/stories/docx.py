"""Word documents, as they read with every tracked change accepted. Heading styles make the chapters."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence

import docx
from docx.exceptions import PythonDocxError
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from docx.styles.style import BaseStyle
from lxml import etree

from meicore.errors import MeiError
from meicore.formats.stories.archive import Archive
from meicore.formats.stories.builder import Builder
from meicore.formats.stories.markup import decode_markup, parse_xml
from meicore.story import Story
from meicore.text.matter import kinds

_TEXT, _PARAGRAPH, _VALUE = qn("w:t"), qn("w:p"), qn("w:val")
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_GONE = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_MATTER = {"toc": kinds.CONTENTS, "table of figures": kinds.ILLUSTRATIONS, "caption": kinds.CAPTIONS}
_OTHER_PARTS = {kinds.RUNNING_HEADS: r"word/(?:header|footer)\d*\.xml", kinds.NOTES: r"word/(?:foot|end)notes\.xml"}
_BODY_LEVEL = 9


def read(archive: Archive, data: bytes, filename: str) -> Story:
    parts = _checked_parts(archive, filename)
    (body, styles), builder, title = _open(data, filename), Builder(filename), ""
    for paragraph, text in _paragraphs(body):
        style = styles.get(_setting(paragraph, "pStyle"))
        name = _name(style) if style else ""
        matter = next((kind for prefix, kind in _MATTER.items() if name.startswith(prefix)), None)
        title = title or (text if name == "title" else "")
        builder.paragraph(text, level=_level(paragraph, _lineage(style, styles)), matter=matter)
    for kind, pattern in _OTHER_PARTS.items():
        for name in (name for name in parts if re.fullmatch(pattern, name)):
            for _, text in _paragraphs(parse_xml(parts[name], filename)):
                builder.set_aside(text, kind)
    return builder.story(title)


def _checked_parts(archive: Archive, filename: str) -> dict[str, bytes]:
    """The library unpacks whatever it is given, so each part first passes the archive's limits."""
    parts = {name: archive.read(name) for name in archive}
    parts = {name: data for name, data in parts.items() if name.endswith((".xml", ".rels")) and data}
    for data in parts.values():
        decode_markup(data, filename)
    return parts


def _open(data: bytes, filename: str) -> tuple[etree._Element, dict[str, BaseStyle]]:
    try:
        document = docx.Document(io.BytesIO(data))
        return document.element, {style.style_id: style for style in document.styles}
    except (OpcError, PythonDocxError, AttributeError, KeyError, TypeError, ValueError, etree.XMLSyntaxError):
        raise MeiError(f"{filename} is damaged, or is not a Word document. Save it again as DOCX or text.") from None


def _paragraphs(root: etree._Element) -> Iterator[tuple[etree._Element, str]]:
    """Those of tables and text boxes too."""
    etree.strip_elements(root, *_GONE, qn("w:tabs"), with_tail=False)
    for paragraph in root.iter(_PARAGRAPH):
        own = (mark for mark in paragraph.iter(_TEXT, *_MARKS) if next(mark.iterancestors(_PARAGRAPH)) is paragraph)
        yield paragraph, "".join(_MARKS.get(str(mark.tag)) or mark.text or "" for mark in own)


def _setting(element: etree._Element, name: str) -> str:
    setting = element.find(f"{qn('w:pPr')}/{qn(f'w:{name}')}")
    return "" if setting is None else setting.get(_VALUE, "")


def _name(style: BaseStyle) -> str:
    return (style.name or "").lower()


def _lineage(style: BaseStyle | None, styles: Mapping[str, BaseStyle]) -> list[BaseStyle]:
    """The style and those that it is based on, the nearest first. In a damaged file they may go round in a circle."""
    lineage: dict[str, BaseStyle] = {}
    while style is not None and style.style_id not in lineage:
        lineage[style.style_id] = style
        style = styles.get(style.element.basedOn_val or "")
    return list(lineage.values())


def _level(paragraph: etree._Element, lineage: Sequence[BaseStyle]) -> int | None:
    """The nearest setting holds, but Word's own headings keep their level whatever is set on them."""
    outline = _setting(paragraph, "outlineLvl")
    for style in lineage:
        if heading := re.fullmatch(r"heading ([1-9])", _name(style)):
            return int(heading[1])
        if outline := outline or _setting(style.element, "outlineLvl"):
            break
    return int(outline) + 1 if outline.isdecimal() and int(outline) < _BODY_LEVEL else None
