"""A story's chapters: those that it came with or was given, or else those that its headings make."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from meicore.story import Chapter, Span, Story
from meicore.text import ranges
from meicore.text.headings import CHAPTER, LONGEST_TITLE, PART, Heading, find_headings, is_frame, is_part, label_of

__all__ = ["Chapter", "chapter_spans", "chapters_under", "find_chapters"]

_SHORTEST_CHAPTER = 200
"""In characters. In a plain text, a heading that is followed by less is an item of some list."""
_LONGEST_EPIGRAPH = 400
"""Between the heading of a part and that of its first chapter."""


def find_chapters(story: Story) -> list[Chapter]:
    """In order. Each runs up to the next. None is wholly left out, and a plain text has none or several."""
    if not story.sections:
        return list(_found_in(story))
    told = ranges.trimmed(story, chapter_spans(story, story.sections))
    return [section._replace(start=span.start) for section, span in zip(story.sections, told, strict=True) if span]


def chapter_spans(story: Story, chapters: Sequence[Chapter]) -> list[Span]:
    return [Span(*edges) for edges in pairwise([*(chapter.start for chapter in chapters), len(story.text)])]


def chapters_under(headings: Sequence[Heading], story: Story, shortest: int) -> list[Chapter]:
    """A heading with less than `shortest` under it makes no chapter, unless it has a chapter number of its own.

    It may still open one, as the title of a part.
    """
    headings = [h._replace(level=PART) if is_part(h.title) else h for h in _with_subtitles(headings, story)]
    chapters: list[tuple[Chapter, Heading | None]] = []
    enclosing: list[Heading] = []
    waiting: set[Heading] = set()
    whole = ranges.told(story)
    book_title = _book_title(headings)
    labels = Counter(label_of(heading.title) for heading in headings)
    for heading, following in pairwise([*headings, Heading(len(story.text), 0, "", PART)]):
        enclosing = [*(outer for outer in enclosing if outer.level < heading.level), heading]
        waiting.add(heading)
        told = ranges.clipped(whole, Span(heading.end, following.start))
        is_sure = heading.level == CHAPTER and label_of(heading.title) and labels[label_of(heading.title)] == 1
        least = _LONGEST_EPIGRAPH if following.level > heading.level else 1 if is_sure else shortest
        if sum(len(story.text[start:end].strip()) for start, end in told) >= least:
            named = [h for h in enclosing if h is heading or h is not book_title]
            opened = [h for h in named if h in waiting]
            parent = next((h for h in reversed(named) if h not in waiting and not is_frame(h.title)), None)
            chapters.append((Chapter(opened[0].start, " · ".join(h.title for h in opened)), parent))
            waiting.clear()
    titles = [chapter.title.rpartition(" · ")[2] for chapter, _ in chapters]
    repeat = len(set(titles)) < len(titles)
    return [_titled(chapter, parent if repeat else None) for chapter, parent in chapters] if len(chapters) > 1 else []


@lru_cache(maxsize=2)
def _found_in(story: Story) -> list[Chapter]:
    return chapters_under(find_headings(story), story, _SHORTEST_CHAPTER)


def _with_subtitles(headings: Sequence[Heading], story: Story) -> Iterator[Heading]:
    """`Chapter 3` and `The Quay` may be set as two headings."""
    held: Heading | None = None
    for heading in headings:
        is_bare = held and label_of(held.title) == held.title and not is_part(held.title)
        is_unnumbered = not (label_of(heading.title) or is_frame(heading.title))
        if held and is_bare and is_unnumbered and not story.text[held.end : heading.start].strip():
            held = held._replace(end=heading.end, title=f"{held.title} · {heading.title}")
            continue
        if held:
            yield held
        held = heading
    if held:
        yield held


def _book_title(headings: Sequence[Heading]) -> Heading | None:
    """The first heading, if it is the only one of its rank."""
    if not headings or headings[0].level == PART or is_frame(headings[0].title):
        return None
    return headings[0] if all(other.level != headings[0].level for other in headings[1:]) else None


def _titled(chapter: Chapter, part: Heading | None) -> Chapter:
    """Where the numbers begin again in each part, its name tells the chapters apart."""
    title = (
        f"{label_of(part.title) or part.title} · {chapter.title}"
        if part and not is_frame(chapter.title)
        else chapter.title
    )
    return chapter._replace(title=textwrap.shorten(title, LONGEST_TITLE, placeholder=" …"))
