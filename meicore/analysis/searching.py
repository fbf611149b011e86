"""A character's mentions in context, in one book or many."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from meicore.analysis.book import KINDS, MENTION, NARRATION, Book, Character, full_name, numbers_called
from meicore.analysis.lines import CONTEXT_CHARACTERS, Lines, Source, source_of
from meicore.analysis.nearness import Reach, Unit, nearest
from meicore.analysis.prose import Array, plain_form
from meicore.errors import MeiError

Place = Literal["speech", "narration"]
Order = Literal["story", "left", "right", "confidence"]
DEFAULT_REACH = 10
_SORTED_WORDS = 3


@dataclass(frozen=True)
class Query:
    character: str
    chapters: tuple[int, int] | None = None
    """The first and the last, by number."""
    kinds: Collection[str] = ()
    wording: str | None = None
    place: Place | None = None
    speaker: str | None = None
    checked: bool | None = None
    confidence: tuple[float, float] = (0, 1)
    """The least and the most. A checked mention counts as 1."""
    near: str = ""
    """A word or a phrase. Commas part alternatives, and `*` stands for any letters."""
    company: str | None = None
    within: Reach = DEFAULT_REACH
    sort: Order = "story"

    def __post_init__(self) -> None:
        for kind in self.kinds:
            _check("kind", kind, KINDS)
        _check("place", self.place or "speech", get_args(Place))
        _check("order", self.sort, get_args(Order))
        if self.within not in get_args(Unit) and not (isinstance(self.within, int) and self.within > 0):
            raise MeiError(f"“{self.within}” is no distance. Give a number of words from 1, paragraph or chapter.")
        if not 0 <= self.confidence[0] <= self.confidence[1] <= 1:
            raise MeiError("Confidence runs from 0 to 1. Give the least first, and then the most.")
        if self.chapters and self.chapters[0] > self.chapters[1]:
            raise MeiError("The range of chapters runs backwards. Give the first chapter, and then the last.")

    def in_full(self, casts: Sequence[Sequence[Character]]) -> "Query":
        """With its names as the casts have them. One that fits nobody, or several, is refused."""
        speaker, company = (full_name(name, casts) if name else None for name in (self.speaker, self.company))
        return replace(self, character=full_name(self.character, casts), speaker=speaker, company=company)


class _Found(NamedTuple):
    source: Source
    mentions: Array
    cues: Array
    words: list[str]
    keys: Array
    """For each mention, the places in `words` of the words to sort it by."""


def concordance(
    books: Book | Sequence[Book], character: str, *, context: int = CONTEXT_CHARACTERS, **filters: Any
) -> pd.DataFrame:
    """A row for each mention. The filters are the fields of `Query`."""
    books = [books] if isinstance(books, Book) else books
    query = Query(character, **filters).in_full([book.characters for book in books])
    return search(books, query).to_pandas(context)


def search(books: Iterable[Book], query: Query) -> Lines:
    """The query's names must be in full. Only the text of a book is held on to, and only if it has a line."""
    found = [part for part in (_search(book, query) for book in books) if len(part.mentions)]
    mentions = np.concatenate([np.empty(0, MENTION), *(part.mentions for part in found)])
    cues = np.concatenate([np.empty((0, 2), int), *(part.cues for part in found)])
    numbers = np.repeat(np.arange(len(found)), [len(part.mentions) for part in found])
    order: Array | slice = slice(None)
    if query.sort == "confidence":
        order = np.argsort(mentions["confidence"], kind="stable")
    elif query.sort != "story" and found:
        order = _alphabetical(found)
    return Lines([part.source for part in found], numbers[order], mentions[order], cues[order])


def _search(book: Book, query: Query) -> _Found:
    mentions = _mentions_of(book, query.character)
    mentions = mentions[_passes(book, mentions, query)]
    cues = np.zeros((len(mentions), 2), int)
    for starts, ends in _cues(book, query) if len(mentions) else ():
        closest = nearest(book, (mentions["start"], mentions["end"]), (starts, ends), query.within)
        mentions, cues = mentions[closest >= 0], np.column_stack([starts, ends])[closest[closest >= 0]]
    return _Found(source_of(book), mentions, cues, *_sort_words(book, mentions, query.sort))


def _mentions_of(book: Book, name: str) -> Array:
    rows: Array = book.mentions[np.isin(book.mentions["character"], numbers_called(name, book.characters))]
    return rows


def _passes(book: Book, mentions: Array, query: Query) -> Array:
    keep = np.ones(len(mentions), bool)
    if query.chapters:
        keep &= (query.chapters[0] <= mentions["chapter"]) & (mentions["chapter"] <= query.chapters[1])
    if query.kinds:
        keep &= np.isin(mentions["kind"], [KINDS.index(kind) for kind in query.kinds])
    if query.place:
        keep &= (mentions["speaker"] == NARRATION) == (query.place == "narration")
    if query.speaker:
        keep &= np.isin(mentions["speaker"], numbers_called(query.speaker, book.characters))
    if query.checked is not None:
        keep &= mentions["checked"] == query.checked
    if tuple(query.confidence) != (0, 1):
        least, most = np.array(query.confidence, mentions["confidence"].dtype)
        keep &= (least <= mentions["confidence"]) & (mentions["confidence"] <= most)
    if query.wording:
        text, wanted = book.prose.text, plain_form(query.wording)
        keep &= np.array([plain_form(text[a:b]) == wanted for a, b in mentions[["start", "end"]].tolist()], bool)
    return keep


def _cues(book: Book, query: Query) -> Iterable[tuple[Array, Array]]:
    if query.company:
        others = _mentions_of(book, query.company)
        yield others["start"], others["end"]
    if query.near.strip():
        firsts, lasts = book.prose.find(query.near)
        yield book.prose.starts[firsts], book.prose.starts[lasts] + 1


def _sort_words(book: Book, mentions: Array, order: Order) -> tuple[list[str], Array]:
    """The words beside each mention, the closest first. Past either end of the text, the word is empty."""
    if order not in ("left", "right") or not len(book.prose.forms):
        return [""], np.zeros((len(mentions), _SORTED_WORDS), int)
    prose, steps = book.prose, np.arange(_SORTED_WORDS)
    edges = prose.words_before(mentions["start" if order == "left" else "end"])[:, None]
    places = edges - 1 - steps if order == "left" else edges + steps
    forms = np.where((places >= 0) & (places < len(prose.forms)), prose.forms.take(places, mode="clip"), -1)
    keys, used = pd.factorize(forms.ravel())
    return [prose.vocabulary[form] if form >= 0 else "" for form in used.tolist()], keys.reshape(forms.shape)


def _alphabetical(found: Sequence[_Found]) -> Array:
    ranks, _ = pd.factorize(np.array([word for part in found for word in part.words], object), sort=True)
    offsets = np.cumsum([0, *(len(part.words) for part in found)])
    keys = ranks[np.concatenate([part.keys + offset for part, offset in zip(found, offsets, strict=False)])]
    return np.lexsort(keys.T[::-1])


def _check(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise MeiError(f"There is no {what} “{value}”. Choose from {', '.join(choices)}.")
