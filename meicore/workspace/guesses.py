"""Turn a fresh linking into the few changes that it makes to a desk's suggestions."""

from collections.abc import Iterator, Mapping

from meicore.store import Guess, Slot
from meicore.story import Annotation, Span
from meicore.workspace.page import Edges, Page, is_doubtful
from meicore.workspace.sheet import Sheet

Guesses = Mapping[Slot, Guess]

_DROPPED = Guess(None)
# Every decision nudges confidences all through the book. Storing those would cost a novel's worth at each key.
_NOTABLE_SHIFT, _NOTABLE_SHIFT_OF_LOOK = 0.2, 0.05


def guesses_of(result: Annotation, run: int) -> dict[Slot, Guess]:
    mentions = {Slot(run, mention.span): Guess(mention.entity, mention.confidence) for mention in result.mentions}
    return mentions | {Slot(run, voice.span, voice.role): Guess(voice.entity) for voice in result.voices}


def shown_in(sheet: Sheet, passage: Span, run: int) -> dict[Slot, Guess]:
    """On the pages that make up the passage."""
    pages = [page.layers for page in sheet.pages if passage.contains(page.span)]
    mentions = {Slot(run, span): guess for page in pages for span, guess in page.guesses.items()}
    return mentions | {Slot(run, v.span, v.role): Guess(v.entity) for page in pages for v in page.speeches}


def difference(old: Guesses, new: Guesses) -> dict[Slot, Guess]:
    """What `new` says that is notably unlike `old`."""
    dropped = {slot: _DROPPED for slot, guess in old.items() if guess.entity and not slot.role and slot not in new}
    return dropped | {slot: guess for slot, guess in new.items() if slot not in old or _differs(old[slot], guess)}


def visible_changes(sheet: Sheet, proposed: Guesses) -> dict[Slot, Guess | None]:
    """Those of the proposed changes that would be seen, stamped where they re-tag a mention."""
    by_page: dict[Page, dict[Slot, Guess]] = {}
    for slot, guess in proposed.items():
        by_page.setdefault(sheet.page_at(slot.span.start), {})[slot] = guess
    return {slot: new for page, part in by_page.items() for slot, new in _page_changes(page, part, sheet.basis)}


def _page_changes(page: Page, proposed: Guesses, basis: int) -> Iterator[tuple[Slot, Guess]]:
    present = Edges(span for span, guess in page.layers.guesses.items() if guess.entity)
    for slot, guess in proposed.items():
        old = page.layers.guesses.get(slot.span, _DROPPED)
        before, after = _seen(page, slot.span, old), _seen(page, slot.span, guess)
        if slot.role:
            yield slot, guess
        elif before or after:
            yield slot, _stamped(guess, old, before, after, basis)
            crossed = present.crossing(slot.span) if guess.entity else ()
            yield from ((slot._replace(span=span), _DROPPED) for span in crossed)


def _stamped(guess: Guess, old: Guess, before: str | None, after: str | None, basis: int) -> Guess:
    if before == after:
        return guess._replace(changed_at=old.changed_at, was=old.was)
    # The whole story's linking may put back what the page's own took away, which leaves no change to mark.
    was = old.was if old.changed_at == basis else before
    return guess if was == after else guess._replace(changed_at=basis, was=was)


def _seen(page: Page, span: Span, guess: Guess) -> str | None:
    return guess.entity if page.shows(span, guess.entity) else None


def _differs(old: Guess, new: Guess) -> bool:
    if old.entity != new.entity or old.confidence is None or new.confidence is None:
        return old[:2] != new[:2]
    looks_alike = is_doubtful(old.confidence) == is_doubtful(new.confidence)
    return abs(old.confidence - new.confidence) > (_NOTABLE_SHIFT if looks_alike else _NOTABLE_SHIFT_OF_LOOK)
