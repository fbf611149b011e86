"""Find words in a story, whatever their case, line breaks and kind of quotation mark."""

import re
from functools import lru_cache

from meicore.story import Span, Status, Story
from meicore.text import ranges
from meicore.workspace.sheet import Sheet

_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}


@lru_cache(maxsize=8)
def find(story: Story, query: str, *, whole_words: bool = False) -> list[Span]:
    pattern = r"\s+".join("".join(_ALIKE.get(mark) or re.escape(mark) for mark in word) for word in query.split())
    search = re.compile(rf"(?<!\w){pattern}(?!\w)" if whole_words else pattern, re.IGNORECASE)
    parts = ranges.told(story) if pattern else []
    return [Span(*match.span()) for part in parts for match in search.finditer(story.text, *part)]


def wording(text: str) -> str:
    """The same for any two ways of setting the same words."""
    return " ".join(text.replace("’", "'").split()).casefold()


def worded_alike(sheet: Sheet, span: Span) -> list[Span]:
    """The unchecked mentions with this wording. If these words are untagged, so may the others be."""
    is_tagged = any(m.span == span and m.status != Status.REJECTED for m in sheet.page_at(span.start).mentions)
    found = []
    for other in find(sheet.story, sheet.story.text[span.start : span.end], whole_words=True):
        there = [m for m in sheet.page_at(other.start).mentions if m.start < other.end and other.start < m.end]
        is_suggested = any(m.span == other and m.status == Status.SUGGESTED for m in there)
        if is_suggested or not (is_tagged or there or ranges.covers(sheet.reviewed, other)):
            found.append(other)
    return found
