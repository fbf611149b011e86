"""Find the headings of a story's chapters."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from meicore.story import Span, Story

_SHORTEST_CHAPTER = 400
"""In characters. A heading that is followed by less lists the contents, or names the part that a chapter opens."""
_LONGEST_TITLE = 90
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty seventy eighty "
    "ninety first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth twentieth last"
)
_NUMERAL = r"(?:\d{1,3}|(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC]))"
_NUMBER = rf"(?:{_NUMERAL}|(?:the )?(?:{'|'.join(_NUMBER_WORDS.split())}|[a-z]+teen(?:th)?))\b"
_NAMED = re.compile(
    rf"(?=[A-Z])(?i:(?:chapter|book|part|volume|stave|letter|canto) {_NUMBER})(?:$|[.:—–-]| [^a-z])"
    r"|(?=[A-Z])(?i:prologue|epilogue|preface|introduction|conclusion)(?:\.?$|:)"
    r"|#{1,3} \S"
)
_NUMBERED = re.compile(rf"{_NUMERAL}(?:\.?$|\. [^a-z]{{4,}}$)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")


class Chapter(NamedTuple):
    start: int
    title: str


def find_chapters(story: Story) -> list[Chapter]:
    """In order, and none unless there are several. Each runs up to the next."""
    body = [
        heading
        for heading in _headings(story.text)
        if not any(part.contains(Span(heading.start, heading.start + 1)) for part in story.excluded)
    ]
    chapters: list[Chapter] = []
    opened: list[int] = []
    for heading, following in pairwise([*body, Chapter(len(story.text), "")]):
        opened.append(heading.start)
        if following.start - heading.start >= _SHORTEST_CHAPTER:
            # One short heading before belongs with this chapter; more are a table of contents.
            chapters.append(Chapter(opened[0] if len(opened) == 2 else heading.start, heading.title))
            opened = []
    return chapters if len(chapters) > 1 else []


def _headings(text: str) -> Iterator[Chapter]:
    lines = [(match.start(), " ".join(match[0].split())) for match in _LINE.finditer(text)]
    is_spaced = any(not line for _, line in lines[:-2])
    for index, (start, line) in enumerate(lines):
        stands_apart = not (is_spaced and index and lines[index - 1][1])
        if stands_apart and len(line) <= _LONGEST_TITLE and (_NAMED.match(line) or _NUMBERED.match(line)):
            following = next((later for _, later in lines[index + 1 : index + 4] if later), "")
            is_subtitle = following.isupper() and len(line) + len(following) < _LONGEST_TITLE and len(line) < 20
            title = line.lstrip("# ").rstrip(".")
            yield Chapter(start, f"{title} · {following.rstrip('.')}" if is_subtitle else title)
