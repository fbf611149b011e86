"""TEI, P5 or P4: the reading text of an edition, with a chapter for each division."""

from lxml import etree

from meicore.errors import MeiError
from meicore.formats.stories.builder import Builder
from meicore.formats.stories.flow import Flow, Look
from meicore.formats.stories.markup import local_name, parse_xml, text_of
from meicore.story import Story
from meicore.text.matter import kinds

_DIVISIONS = frozenset({"div", *(f"div{depth}" for depth in range(8))})
_BLOCKS = _DIVISIONS | frozenset(
    "text front body back p ab head lg sp speaker list item table row opener closer salute signed dateline byline "
    "trailer epigraph argument postscript titlePage titlePart docAuthor docImprint castItem".split()
)
_HIDDEN = frozenset("teiHeader facsimile sourceDoc standOff del figDesc desc index interp interpGrp".split())
_BETTER_READINGS = {"sic": "corr", "abbr": "expan", "orig": "reg"}
_ASIDES = {"note": kinds.NOTES, "fw": kinds.RUNNING_HEADS, "figure": kinds.CAPTIONS}
_MATTER = {
    "titlepage": kinds.TITLE_PAGE,
    "contents": kinds.CONTENTS,
    "toc": kinds.CONTENTS,
    "notes": kinds.NOTES,
    "colophon": kinds.PUBLISHER,
    "imprint": kinds.PUBLISHER,
    "advertisement": kinds.PUBLISHER,
}
_SPEECH = frozenset({"q", "said"})
_OPENING_MARKS = tuple("\"'“‘«—–-")
_CLOSES_UP = tuple(".,;:!?)”’'")


def read(data: bytes, filename: str) -> Story:
    root = parse_xml(data, filename)
    if local_name(root) not in ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2"):
        raise MeiError(f"{filename} is XML, but not TEI: it begins with <{local_name(root)}>. Save it as plain text.")
    flow = Flow(Builder(filename))
    _pour(root, flow, depth=0, speeches=0)
    flow.end_paragraph()
    return flow.builder.story(text_of(root.find("{*}teiHeader//{*}title")))


def _pour(element: etree._Element, flow: Flow, depth: int, speeches: int) -> None:
    """The parser refuses elements that nest more than 256 deep, so this cannot overflow."""
    name = local_name(element)
    if name in _DIVISIONS:
        depth += 1
        _list_division(element, flow, depth)
    is_unmarked_speech = name in _SPEECH and _lacks_marks(element)
    opening, closing = ("‘’" if speeches % 2 else "“”") if is_unmarked_speech else ("", "")
    flow.start(_look(element, name, depth))
    flow.text(opening + _own_text(element, element.text))
    for child in element:
        _pour(child, flow, depth, speeches + is_unmarked_speech)
        tail = _own_text(element, child.tail)
        flow.text(tail.lstrip() if child.get("break") == "no" else tail)
    flow.text(closing)
    flow.end()
    _after(element, name, flow)


def _look(element: etree._Element, name: str, depth: int) -> Look:
    parent = element.getparent()
    is_heading = name == "head" and parent is not None and local_name(parent) in {*_DIVISIONS, "body"}
    kind = (element.get("type", "") if name in _DIVISIONS else name).lower().replace("_", "").replace(" ", "")
    return Look(
        block=name in _BLOCKS,
        hidden=name in _HIDDEN or _is_passed_over(element, name),
        level=depth + 1 if is_heading else None,
        matter=_MATTER.get(kind),
        aside=_ASIDES.get(name),
    )


def _after(element: etree._Element, name: str, flow: Flow) -> None:
    if element.get("break") == "no":
        flow.join_words()
    elif name == "l":
        flow.end_line()
    elif name in ("lb", "cell"):
        flow.text(" ")
    elif name == "milestone" and element.get("unit", "").lower() in ("section", "subsection", "subchapter", "scene"):
        flow.builder.scene_break()
    elif name in ("w", "pc") and not element.tail and element.get("join") not in ("right", "both"):
        following = element.getnext()
        is_joined = following is not None and following.get("join") in ("left", "both")
        flow.text("" if is_joined or text_of(following).startswith(_CLOSES_UP) else " ")


def _list_division(division: etree._Element, flow: Flow, depth: int) -> None:
    kind = division.get("type", "")
    if (head := division.find("{*}head")) is not None:
        heads = [head, *head.itersiblings("{*}head")]
        flow.end_paragraph()
        flow.builder.listed_as(" · ".join(map(_heading_text, heads)), depth)
    elif kind.lower() in ("chapter", "letter", "part", "book", "volume", "story"):
        number = division.get("n") or sum(s.get("type") == kind for s in division.itersiblings(preceding=True)) + 1
        flow.end_paragraph()
        flow.builder.listed_as(f"{kind.capitalize()} {number}", depth)


def _heading_text(head: etree._Element) -> str:
    return " ".join(" ".join(head.xpath(".//text()[not(ancestor::*[local-name()='note'])]")).split()).rstrip(".")


def _lacks_marks(speech: etree._Element) -> bool:
    """Many editions put the element in place of the quotation marks. Some keep the marks, inside it or outside."""
    previous, parent = speech.getprevious(), speech.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    has_marks = text_of(speech).startswith(_OPENING_MARKS) or (before or "").endswith(_OPENING_MARKS[:5])
    return not has_marks and speech.get("direct") != "false" and not any(local_name(c) in _BLOCKS for c in speech)


def _own_text(element: etree._Element, text: str | None) -> str:
    """Between alternative readings, white space only lays out the file."""
    return "" if local_name(element) in ("choice", "app", "rdgGrp", "subst") else text or ""


def _is_passed_over(element: etree._Element, name: str) -> bool:
    """Of an apparatus's readings the lemma is taken, or else the first."""
    if name == "rdg":
        better = "ancestor::*[local-name()='app'][1]//*[local-name()='lem'] | preceding-sibling::*[local-name()='rdg']"
        return bool(element.xpath(f"{better} | parent::*/preceding-sibling::*[local-name()='rdgGrp']"))
    better = "parent::*[local-name()='choice']/*[local-name()=$name]"
    return name in _BETTER_READINGS and bool(element.xpath(better, name=_BETTER_READINGS[name]))
