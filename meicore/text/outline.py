"""Change where a story's chapters begin and what is left out of it, or cut a part out. The text never changes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from meicore.errors import MeiError
from meicore.story import Chapter, Matter, Span, Story
from meicore.text import ranges
from meicore.text.chapters import find_chapters
from meicore.text.headings import LONGEST_TITLE
from meicore.text.matter import kinds

OPENING = "Opening"


def sections_of(story: Story) -> list[Chapter]:
    """At least one, and all that is told lies in them. Unlike `find_chapters`, it lists those that are left out."""
    sections = list(story.sections) or find_chapters(story)
    has_opening = not sections or ranges.told_within(story, Span(0, sections[0].start))
    return [Chapter(0, OPENING), *sections] if has_opening else sections


def with_break(story: Story, start: int, title: str) -> Story:
    """A chapter begins there, or the one that does is renamed."""
    if not 0 <= start < len(story.text):
        raise MeiError("That place is not in the story. Choose one of its paragraphs.")
    if not 0 < len(title := " ".join(title.split())) <= LONGEST_TITLE:
        raise MeiError(f"A chapter needs a title of 1 to {LONGEST_TITLE} characters. Type one.")
    others = (section for section in sections_of(story) if section.start != start)
    return replace(story, sections=tuple(sorted([*others, Chapter(start, title)])))


def without_break(story: Story, start: int) -> Story:
    """The chapter that begins there joins the one before."""
    first, *rest = sections_of(story)
    return replace(story, sections=(first, *(section for section in rest if section.start != start)))


def matter_of(story: Story) -> list[Matter]:
    """Left out or kept, in order. A range that was stored with no kind is "Other matter"."""
    named = [span for span, _ in story.matter]
    unnamed = (part for span in ranges.merge(story.excluded) for part in ranges.subtract(span, named))
    return sorted([*story.matter, *(Matter(part, kinds.OTHER) for part in unnamed)])


def keeping(story: Story, spans: Sequence[Span]) -> Story:
    excluded = tuple(part for span in story.excluded for part in ranges.subtract(span, spans))
    return replace(story, excluded=excluded, matter=tuple(matter_of(story)))


def leaving_out(story: Story, spans: Sequence[Span]) -> Story:
    """What was not matter before is filed as left out by the user."""
    matter = matter_of(story)
    added = [part for span in spans for part in ranges.subtract(span, (known.span for known in matter))]
    result = replace(
        story,
        excluded=tuple(ranges.merge([*story.excluded, *spans])),
        matter=tuple(sorted([*matter, *(Matter(span, kinds.CHOSEN) for span in added)])),
        sections=tuple(sections_of(story)) if added else story.sections,
    )
    if not ranges.told_within(result, Span(0, len(story.text))):
        raise MeiError("That would leave out the whole story. Keep some of it, or delete the story instead.")
    return result


def cut(story: Story, part: Span, title: str) -> Story:
    """That stretch as a story of its own, with the chapters and the matter that lie in it."""
    inside = [section for section in sections_of(story) if part.start < section.start < part.end]
    opening = [section for section in sections_of(story) if section.start <= part.start][-1:] if inside else []
    sections = tuple(Chapter(max(0, start - part.start), name) for start, name in (*opening, *inside))
    matter = tuple(Matter(at, kind) for span, kind in story.matter for at in rebased([span], part))
    return Story(story.text[slice(*part)], title, rebased(story.excluded, part), sections, matter)


def rebased(spans: Iterable[Span], part: Span) -> tuple[Span, ...]:
    """What lies within the part, counted from its start."""
    return tuple(
        Span(max(span.start, part.start) - part.start, min(span.end, part.end) - part.start)
        for span in spans
        if span.overlaps(part)
    )
