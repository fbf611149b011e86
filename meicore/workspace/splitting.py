"""Split a collection into stories, each with a cast of its own. The collection stays as it is."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from meicore.store import Store, StoryRecord
from meicore.store.history import History
from meicore.story import Chapter, Mention, Span, Story
from meicore.text import ranges
from meicore.text.chapters import chapter_spans
from meicore.text.headings import FIRST, is_frame, is_part, label_of
from meicore.text.outline import OPENING, cut, rebased, sections_of
from meicore.work import Work
from meicore.workspace import transfer

_LONGEST_COLLECTION_TITLE = 100
_NUMERAL_OR_INITIALS = re.compile(r"(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})\W*|(\w\.)+")


class Piece(NamedTuple):
    span: Span
    title: str


def likely_openings(story: Story) -> list[Chapter]:
    """The chapters that have a title and no number, or else all but a preface and the like."""
    sections = [s for s in sections_of(story) if s.title != OPENING and not is_frame(s.title)]
    names = [section.title.partition(" · ")[0] for section in sections]
    titled = [s for at, s in enumerate(sections) if _may_open_a_story(names[at]) and not _continues(names, at)]
    return titled if len(titled) > 1 else sections


def pieces(story: Story, openings: Iterable[Chapter]) -> list[Piece]:
    """Each runs up to the next, less any matter at its ends."""
    ordered = sorted(openings)
    told = ranges.trimmed(story, chapter_spans(story, ordered))
    collection = story.title[:_LONGEST_COLLECTION_TITLE]
    return [Piece(span, f"{_name(at.title)} ({collection})") for at, span in zip(ordered, told, strict=True) if span]


def split(
    store: Store, record: StoryRecord, openings: Sequence[Chapter], add_story: Callable[[Story], StoryRecord]
) -> list[StoryRecord]:
    """All or nothing. A story that was split off before is not added again."""
    collection, added = store.story(record.revision_id), []
    with store.database.writing():
        known = {(other.title, other.words) for other in store.stories()}
        desks = History(store.database).desks(record.revision_id)
        works = {desk.annotator_id: transfer.take(store, desk) for desk in desks}
        # The library lists the newest first.
        for span, title in reversed(pieces(collection, openings)):
            story = cut(collection, span, title)
            if (title, len(story.text.split())) in known:
                continue
            added.append(new := add_story(story))
            for annotator_id, work in works.items():
                if (share := _share(work, span, story)).annotation.mentions:
                    transfer.put(store, store.desk(new.revision_id, annotator_id), share, label=None)
    return added[::-1]


def _may_open_a_story(name: str) -> bool:
    is_numbered = label_of(name) or label_of(name.partition(". ")[0])
    return not is_numbered or (is_part(name) and bool(FIRST.match(name)))


def _continues(names: Sequence[str], at: int) -> bool:
    """`PART I` after `PART I. The Quay`."""
    return at > 0 and names[at] in (names[at - 1], label_of(names[at - 1]))


def _name(title: str) -> str:
    name = next((part for part in title.split(" · ") if label_of(part) != part), title)
    if not name.isupper():
        return name
    return " ".join(word if _NUMERAL_OR_INITIALS.fullmatch(word) else word.capitalize() for word in name.split())


def _share(work: Work, part: Span, story: Story) -> Work:
    """The work that lies in the part. Its cast is those who are mentioned there."""

    def moved(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
        inside = (mention for mention in mentions if part.contains(mention.span))
        return tuple(replace(m, start=m.start - part.start, end=m.end - part.start) for m in inside)

    old = work.annotation
    mentions = moved(old.mentions)
    ids = {None, *(mention.entity for mention in mentions)}
    cast = tuple(replace(e, pins=rebased(filter(part.contains, e.pins), part)) for e in old.entities if e.id in ids)
    voices = tuple(replace(v, span=at) for v in old.voices if v.entity in ids for at in rebased([v.span], part))
    reviewed = rebased(old.reviewed, part)
    return Work(
        replace(old, story=story, entities=cast, mentions=mentions, voices=voices, reviewed=reviewed),
        reviews={id_: rebased(spans, part) for id_, spans in work.reviews.items() if id_ in ids},
        ruled_out={rebased([at], part)[0]: out for at, out in work.ruled_out.items() if part.contains(at)},
        dormant=moved(work.dormant),
    )
