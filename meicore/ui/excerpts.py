"""A few lines of the story as HTML, around one place."""

import html
import re
from collections.abc import Mapping

from meicore.story import Span
from meicore.text.context import window

_PARAGRAPH_END = re.compile(r"\s*\n\s*\n\s*")


def excerpt(
    text: str, place: Span, reach: int, *, labels: Mapping[Span, str] | None = None, replacement: str | None = None
) -> str:
    """The place is marked, or struck out for its `replacement`. Each label follows its span."""
    start, end = window(text, place, reach)
    inserts = [
        (span.end, -span.start, f"<sub>{html.escape(label)}</sub>")
        for span, label in (labels or {}).items()
        if start < span.end <= end
    ]
    opening, closing = "<mark>", "</mark>"
    if replacement is not None:
        opening, closing = "<del>", f"</del><ins>{html.escape(replacement)}</ins>"
    inserts += [(place.start, 1, opening), (place.end, -place.start, closing)]
    pieces, position = ["…&nbsp;" if start else ""], start
    for offset, _, markup in sorted(inserts):
        pieces += _escaped(text[position:offset]), markup
        position = offset
    pieces += _escaped(text[position:end]), "&nbsp;…" if end < len(text) else ""
    return f'<div class="mei-excerpt">{"".join(pieces)}</div>'


def _escaped(text: str) -> str:
    return _PARAGRAPH_END.sub('<span class="mei-gap"></span>', html.escape(text))
