"""Open HTML and XML, with no entities of the file's own and nothing fetched."""

import re
from html.entities import name2codepoint

from lxml import etree

from meicore.errors import MeiError
from meicore.formats.files import decode

MAX_TAGS = 5_000_000
_NAMED_CHARACTER = re.compile(r"&(\w{2,8});")


class MalformedError(MeiError):
    """The XML is not well-formed."""


def decode_markup(data: bytes, filename: str) -> str:
    text = decode(data, filename, declared=True)
    if "<!ENTITY" in text:
        raise MeiError(
            f"{filename} declares XML entities, which are not expanded because they can read other files or fill the "
            "memory. Save a copy with them expanded, as `xmllint --noent --dropdtd` does for a file that you trust."
        )
    refuse_more_tags(text.count("<"), filename)
    return text


def refuse_more_tags(count: int, filename: str) -> None:
    if count > MAX_TAGS:
        raise MeiError(f"{filename} has more than the limit of {MAX_TAGS:,} tags. Split it, or save it as plain text.")


def parse_xml(data: bytes, filename: str) -> etree._Element:
    """Older files count on a DTD for the names of HTML's characters, such as `&mdash;`."""
    text = _NAMED_CHARACTER.sub(_numbered, decode_markup(data, filename))
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        advice = "Fix it, or save it as plain text."
        raise MalformedError(f"{filename} is not well-formed XML: {error.msg}. {advice}") from None
    for entity in root.iter(etree.Entity):
        raise MeiError(f"{filename} uses the XML entity {entity.text}. Replace it with the text that it stands for.")
    return root


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: etree._Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _numbered(match: re.Match[str]) -> str:
    return f"&#{name2codepoint[match[1]]};" if match[1] in name2codepoint else match[0]
