"""Where in a book each character is mentioned, and how often."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from meicore.analysis.book import KINDS, Book
from meicore.analysis.prose import one_line
from meicore.story import Span

_APPEARANCE = (
    "character mentions per_thousand_words first_chapter last_chapter first_start first_end last_start last_end"
)


def mentions(book: Book, characters: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each mention. `word` counts the words of the book before it, which is what a dispersion plot shows."""
    rows = book.mentions[np.isin(book.mentions["character"], book.numbers(characters))]
    text = book.prose.text
    columns = {
        "character": book.who(rows["character"].tolist()),
        "mention": [one_line(text[start:end]) for start, end in rows[["start", "end"]].tolist()],
        "kind": [KINDS[kind] for kind in rows["kind"].tolist()],
        "speaker": book.who(rows["speaker"].tolist()),
        "chapter": book.chapter_titles(rows["chapter"].tolist()),
    }
    places = {"chapter_number": rows["chapter"], "word": book.prose.words_before(rows["start"])}
    return pd.DataFrame(columns, dtype="str").assign(**places, start=rows["start"], end=rows["end"])


def chapters(book: Book) -> pd.DataFrame:
    rows = [
        (number, title, label, int(book.prose.words_before(start)), book.prose.words_in(Span(start, end)))
        for number, title, label, start, end in book.chapters
    ]
    return pd.DataFrame(rows, columns=["chapter_number", "chapter", "chapter_label", "first_word", "words"])


def by_chapter(book: Book, characters: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each character and chapter, those with no mention too."""
    numbers, sections = book.numbers(characters), chapters(book).drop(columns="first_word")
    counts = np.zeros((len(book.characters), len(sections)), int)
    np.add.at(counts, (book.mentions["character"], book.mentions["chapter"] - book.chapters[0].number), 1)
    frame = pd.DataFrame({"character": book.who(numbers)}).merge(sections, how="cross")
    frame["mentions"] = counts[numbers].ravel()
    return frame.assign(per_thousand_words=(1000 * frame["mentions"] / frame["words"].clip(lower=1)).round(2))


def absences(book: Book, character: str) -> pd.DataFrame:
    """The chapters that never mention a character."""
    frame = by_chapter(book, [character])
    return frame.loc[frame["mentions"] == 0, ["character", "chapter_number", "chapter"]].reset_index(drop=True)


def appearances(book: Book, characters: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each character: how often it is mentioned, and where first and last."""
    words, rows = max(1, book.prose.words_in(book.span)), []
    for number in book.numbers(characters):
        own = book.mentions_of(number)
        edges = own[[0, -1]] if len(own) else own
        places = [*book.chapter_titles(edges["chapter"]), *np.ravel(edges[["start", "end"]].tolist())] or [None] * 6
        rows.append([book.names[number], len(own), round(1000 * len(own) / words, 2), *places])
    columns = _APPEARANCE.split()
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[-4:], "Int64"))
