"""Correct a story's text. The correction is a new revision, and everyone's work is carried over to it."""

import re
from collections.abc import Iterator, Sequence

from meicore.errors import MeiError
from meicore.store import DeskRecord, Store, StoryRecord
from meicore.store.choices import Choice, Choices, Claims
from meicore.store.history import History
from meicore.story import Chapter, Matter, Span, Story
from meicore.text import ranges
from meicore.text.alignment import Alignment
from meicore.workspace import transfer
from meicore.workspace.carrying import Note, carry, note


def occurrences(text: str, words: str) -> list[Span]:
    """Where the words stand, however the lines wrap: as whole words if they do so anywhere, or else within words."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    if not pattern:
        return []
    found = list(re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text)) or re.finditer(pattern, text)
    return [Span(*match.span()) for match in found]


def replaced(text: str, places: Sequence[Span], words: str) -> str:
    edges = [0, *(edge for place in sorted(places) for edge in place), len(text)]
    return words.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def revise(store: Store, record: StoryRecord, corrected: Story) -> list[Note]:
    """All or nothing. Gold stays on the revision for which it was saved."""
    old, history = store.story(record.revision_id), History(store.database)
    if corrected.text == old.text:
        raise MeiError("The text is the same as before, so there is nothing to correct.")
    alignment = Alignment(old.text, corrected.text)
    story = _with_outline(corrected, old, alignment)
    with store.database.writing():
        refuse_outdated(store, record)
        revision_id = history.add_revision(record.id, story)
        desks = history.desks(record.revision_id)
        notes = [found for desk in desks for found in _carry_desk(store, desk, revision_id, story, alignment)]
        return [*notes, *_carry_choices(Choices(store.database), record.revision_id, revision_id, alignment)]


def refuse_outdated(store: Store, record: StoryRecord) -> None:
    if record.revision_id not in (current.revision_id for current in store.stories()):
        raise MeiError("This story was corrected or deleted just now. Look at its text again first.")


def _with_outline(corrected: Story, old: Story, alignment: Alignment) -> Story:
    """The chapters, and what was left out or kept, stay as they were. The corrected file adds only what is new."""
    matter = [Matter(at, kind) for span, kind in old.matter if (at := alignment.passage(span))]
    excluded = list(filter(None, map(alignment.passage, old.excluded)))
    known = [*excluded, *(span for span, _ in matter)]
    excluded += [span for span in corrected.excluded if not any(map(span.overlaps, known))]
    matter += [found for found in corrected.matter if not any(map(found.span.overlaps, known))]
    starts = {alignment.position(start): title for start, title in old.sections}
    sections = tuple(Chapter(*section) for section in sorted(starts.items()) if section[0] < len(corrected.text))
    outline = tuple(ranges.merge(excluded)), sections or corrected.sections, tuple(sorted(matter))
    return Story(corrected.text, old.title, *outline)


def _carry_desk(store: Store, old: DeskRecord, revision_id: int, story: Story, alignment: Alignment) -> list[Note]:
    work, notes = carry(transfer.take(store, old), story, alignment)
    new = store.desk(revision_id, old.annotator_id)
    transfer.put(store, new, work, label=None)
    store.set_bookmark(new.id, alignment.position(store.bookmark(old.id)))
    name = dict(store.annotators())[old.annotator_id]
    return [found._replace(annotator=name) for found in notes]


def _carry_choices(choices: Choices, old_id: int, new_id: int, alignment: Alignment) -> Iterator[Note]:
    moved: list[Choice] = []
    for choice in choices.standing(old_id).values():
        question, answer = _claims(choice.question, alignment), _claims(choice.answer or (), alignment)
        if question is None or answer is None:
            yield note("the settled disagreement over", alignment.old, choice.question[0].span, "could not move")
        else:
            moved.append(choice._replace(question=question, answer=answer))
    choices.add(new_id, moved)


def _claims(claims: Claims, alignment: Alignment) -> Claims | None:
    moved = [(claim, alignment.phrase(claim.span)) for claim in claims]
    kept = tuple(claim._replace(span=span) for claim, span in moved if span)
    return kept if len(kept) == len(moved) else None
