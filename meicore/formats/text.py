"""Plain text, kept exactly as given. Project Gutenberg's header and footer are marked as not story."""

import re

from meicore.story import Span, Story

_MARKER = r"\*{{3}}\s?{}\sOF\s(?:THE|THIS)\sPROJECT\sGUTENBERG"
# A long title wraps, so the closing stars may be on the next line.
_HEADER_END = re.compile(_MARKER.format("START") + r"(?:[^*]{0,300}\*{3}|[^\r\n]*)", re.IGNORECASE)
_FOOTER_START = re.compile(
    _MARKER.format("END") + r"|(?<![^\r\n])End\sof\s(?:the\s|this\s)?Project\sGutenberg", re.IGNORECASE
)


def story_from_text(text: str, title: str = "") -> Story:
    return Story(text, title, _gutenberg_matter(text))


def _gutenberg_matter(text: str) -> tuple[Span, ...]:
    """All that lies outside the markers. Books may have been joined end to end, each with markers of its own."""
    excluded: list[Span] = []
    position = 0
    header = _HEADER_END.search(text)
    footer = _FOOTER_START.search(text)
    if header and (not footer or header.start() < footer.start()):
        excluded.append(Span(0, position := header.end()))
    while footer := _FOOTER_START.search(text, position):
        header = _HEADER_END.search(text, footer.end())
        excluded.append(Span(footer.start(), position := header.end() if header else len(text)))
    return tuple(excluded)
