"""Project Gutenberg's header and footer, and what its transcribers put into a book."""

import re
from collections.abc import Iterator
from textwrap import shorten

from meicore.story import Matter, Span, Story
from meicore.text.matter import kinds

_MARKER = r"\*{{3}}\s?{}\sOF\s(?:THE|THIS)\sPROJECT\sGUTENBERG"
# A long title wraps, so the closing stars may be on the next line.
_HEADER_END = re.compile(
    _MARKER.format("START") + r"(?:[^*]{0,300}\*{3}|[^\r\n]*)|\*END[* ]THE SMALL PRINT[^\r\n]*", re.IGNORECASE
)
_FOOTER_START = re.compile(
    _MARKER.format("END") + r"|(?<![^\r\n])End\sof\s(?:the\s|this\s)?Project\sGutenberg", re.IGNORECASE
)
_PARAGRAPH = r"[^\r\n]*(?:\r?\n[ \t]*\S[^\r\n]*){0,12}"
_CREDIT = re.compile(
    rf"\s*((?:Produced|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced|scanned)|Transcribed|Scanned) "
    rf"(?:by|from)\b{_PARAGRAPH}|Note: Project Gutenberg{_PARAGRAPH})",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"^[ \t]*(?:\[_?Transcriber['’]?s?['’]? note[^\]]{0,3000}\]"
    r"|_?(?:Transcriber['’]?s?['’]? notes?\b|(?:Appendix: )?Production notes for e-?book)"
    rf"(?:[ \t_.:]*\r?\n\s*)?{_PARAGRAPH})",
    re.IGNORECASE | re.MULTILINE,
)
_CAPTION = re.compile(r"\[Illustration\b(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,1000}\]")
_TITLE = re.compile(r"^Title:(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_LONGEST_TITLE = 150
_CLOSING_NOTES = 0.03
"""A note in this last share of a book runs to its end."""


def find(text: str) -> Iterator[Matter]:
    lowered = text.lower()
    frames = list(_frames(text)) if "gutenberg" in lowered else []
    yield from frames
    for span, _ in frames:
        position = span.end
        while credit := _CREDIT.match(text, position):
            yield Matter(Span(credit.start(1), position := credit.end()), kinds.NOTICE)
    end = frames[-1].span.start if frames and frames[-1].span.end == len(text) else len(text)
    for note in _NOTE.finditer(text, 0, end) if "transcriber" in lowered or "production notes" in lowered else ():
        is_closing = note.start() > (1 - _CLOSING_NOTES) * end and not note[0].endswith("]")
        yield Matter(Span(note.start(), end if is_closing else note.end()), kinds.NOTICE)
    yield from (Matter(Span(*caption.span()), kinds.CAPTIONS) for caption in _CAPTION.finditer(text))


def title(story: Story) -> str:
    """What its header gives, if anything. A title may go on in indented lines."""
    end = next((span.end for span, kind in story.matter if kind == kinds.GUTENBERG_HEADER), 0)
    match = _TITLE.search(story.text, 0, end)
    return shorten(match[1], _LONGEST_TITLE, placeholder="…") if match else ""


def _frames(text: str) -> Iterator[Matter]:
    """All that lies outside the markers. Books may have been joined end to end, each with markers of its own."""
    position = 0
    header = _HEADER_END.search(text)
    footer = _FOOTER_START.search(text)
    if header and (not footer or header.start() < footer.start()):
        yield Matter(Span(0, position := header.end()), kinds.GUTENBERG_HEADER)
    while footer and (footer := footer if footer.start() >= position else _FOOTER_START.search(text, position)):
        header = _HEADER_END.search(text, footer.end())
        yield Matter(Span(footer.start(), position := header.end() if header else len(text)), kinds.GUTENBERG_FOOTER)
