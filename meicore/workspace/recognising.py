"""Recognise a story that is in the library already."""

import re
from itertools import islice

from meicore.store import Store
from meicore.store.history import History, Revision
from meicore.story import Story
from meicore.text import ranges

_OPENING_CHARACTERS = 200


class Recogniser:
    """It remembers how each stored text opens, and compares in full only those that open alike or are as long."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._glimpses: dict[int, tuple[int, str]] = {}

    def revision_of(self, story: Story) -> Revision | None:
        """One with the very text, or else with the same words: CoNLL and e-mail both change white space."""
        revisions, (length, opening) = History(self._store.database).revisions(), _glimpse(story)
        self._glimpses |= {r.id: _glimpse(self._story(r)) for r in revisions if r.id not in self._glimpses}
        same = (r for r in revisions if self._glimpses[r.id][0] == length and self._story(r).text == story.text)
        alike = (r for r in revisions if self._glimpses[r.id][1] == opening and _told(self._story(r)) == _told(story))
        return next(same, None) or next(alike, None)

    def forget(self) -> None:
        self._glimpses.clear()

    def _story(self, revision: Revision) -> Story:
        return self._store.story(revision.id)


def _glimpse(story: Story) -> tuple[int, str]:
    letters = (match[0] for part in ranges.told(story) for match in re.compile(r"\S").finditer(story.text, *part))
    return len(story.text), "".join(islice(letters, _OPENING_CHARACTERS))


def _told(story: Story) -> str:
    return "".join(word for part in ranges.told(story) for word in story.text[slice(*part)].split())
