"""What the text component asks to see, and the data that answers it."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice
from typing import Any

from pydantic import BaseModel

from meicore.palette import COLOURS, OUTSIDER
from meicore.story import Mention, Span, Status, Voice
from meicore.text.breaks import breaks
from meicore.text.context import window
from meicore.text.pronouns import Pronoun, pronoun_of
from meicore.workspace import Desk, Sheet
from meicore.workspace.finding import find, wording
from meicore.workspace.page import MAX_MENTION_CHARACTERS, is_doubtful
from meicore.workspace.queue import still_open
from meicore.workspace.relinking import Outlook

Json = dict[str, Any]

_QUEUE_LENGTH, _WORDINGS = 20, 200
_CONTEXT_BEFORE, _CONTEXT_AFTER = 130, 60


class View(BaseModel):
    at: int
    """An offset on the page in view."""
    token: str = ""
    find: str = ""
    queue: bool = False
    editing: str | None = None


def describe(desk: Desk, sheet: Sheet, view: View, outlook: Outlook) -> Json:
    """Only the page in view is sent, with a line for each of the others."""
    number = sheet.page_number(view.at)
    return {
        "token": view.token,
        "run": sheet.run_id,
        "cast": _cast(sheet),
        "page": _page(sheet, number),
        "pages": _pages(sheet),
        "chapters": [chapter._asdict() for chapter in desk.chapters],
        "found": _found(sheet, view.find, sheet.pages[number].span),
        "queue": _queue(sheet, outlook) if view.queue else None,
        "wordings": _wordings(sheet, view.editing) if view.editing else None,
        "stage": outlook.stage,
        "isLinked": sheet.is_linked,
        "isPartial": sheet.is_partial,
        "problem": outlook.problem,
        "undo": sheet.undo_label,
        "redo": sheet.redo_label,
        "colours": COLOURS,
        "outsider": OUTSIDER,
        "longestMention": MAX_MENTION_CHARACTERS,
    }


def _cast(sheet: Sheet) -> list[Json]:
    return [
        {"id": entity.id, "name": entity.name, "aliases": entity.aliases, "narrator": entity.narrator}
        | {"number": number, "count": sheet.counts[entity.id]}
        | {"colour": (number - 1 if colour is None else colour) % len(COLOURS)}
        for entity, number, colour in sheet.members
    ]


def _pages(sheet: Sheet) -> list[Json]:
    return [
        {**page.span._asdict(), "reviewed": page.is_reviewed, "mentions": page.counts.total()}
        | {"doubtful": page.doubtful, "changed": len(changed)}
        for page, changed in zip(sheet.pages, sheet.changed, strict=True)
    ]


def _page(sheet: Sheet, number: int) -> Json:
    page, changed = sheet.pages[number], set(sheet.changed[number])
    text = sheet.story.text[page.span.start : page.span.end]
    mentions = [mention for mention in page.mentions if mention.status != Status.REJECTED]
    dropped = changed - {mention.span for mention in mentions}
    return {
        **page.span._asdict(),
        "number": number,
        "text": text,
        "breaks": list(breaks(text)),
        "mentions": [_mention(mention) | {"changed": mention.span in changed} for mention in mentions]
        + [{**span._asdict(), "entity": None, "look": "untagged", "changed": True} for span in sorted(dropped)],
        "voices": [_voice(voice) for voice in sheet.voices(page.span)],
        "firstPerson": sorted({word for word in re.findall(r"\w+", text) if pronoun_of(word) == Pronoun.I}),
    }


def _mention(mention: Mention) -> Json:
    if mention.status != Status.SUGGESTED:
        look = "checked"
    else:
        look = "doubtful" if is_doubtful(mention.confidence) else "suggested"
    return {**mention.span._asdict(), "entity": mention.entity, "confidence": mention.confidence, "look": look}


def _voice(voice: Voice) -> Json:
    checked = voice.status != Status.SUGGESTED
    return {**voice.span._asdict(), "role": voice.role, "entity": voice.entity, "checked": checked}


def _found(sheet: Sheet, query: str, page: Span) -> Json:
    """The matches on the page, and the nearest on either side of it, going round at the ends of the story."""
    matches = find(sheet.story, query)
    first, last = (bisect_left(matches, (edge,)) for edge in page)
    return {
        "query": query,
        "total": len(matches),
        "before": first,
        "here": [span._asdict() for span in matches[first:last]],
        "previous": matches[first - 1]._asdict() if matches else None,
        "next": matches[last % len(matches)]._asdict() if matches else None,
    }


def _queue(sheet: Sheet, outlook: Outlook) -> list[Json] | None:
    if outlook.doubts is None:
        return None
    return [
        {**mention.span._asdict(), "entity": mention.entity, "gain": gain} | _context(sheet.story.text, mention)
        for mention, gain in islice(still_open(sheet, outlook.doubts), _QUEUE_LENGTH)
    ]


def _context(text: str, mention: Mention) -> Json:
    start, end = window(text, mention.span, _CONTEXT_BEFORE).start, window(text, mention.span, _CONTEXT_AFTER).end
    before, after = text[start : mention.start], text[mention.end : end]
    return {
        "before": f"…{before}" if start else before,
        "words": mention.text,
        "after": after + "…" * (end < len(text)),
    }


def _wordings(sheet: Sheet, entity: str) -> Json:
    """The names and descriptions by which an entity is mentioned, the commonest first."""
    texts = Counter(" ".join(mention.text.split()) for mention in sheet.mentions() if mention.entity == entity)
    usual: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text, count in texts.most_common():
        counts[usual.setdefault(wording(text), text)] += count
    ranked = sorted(counts.most_common(), key=lambda item: pronoun_of(item[0]) != Pronoun.NONE)
    return {"entity": entity, "counts": ranked[:_WORDINGS]}
