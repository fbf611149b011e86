"""Who speaks, how much, and to whom."""

import pandas as pd

from meicore.analysis.book import Book
from meicore.analysis.prose import one_line


def quotations(book: Book) -> pd.DataFrame:
    """A row for each quotation. A speaker or an addressee who is unknown or outside the cast is `Someone else`."""
    rows, prose = book.quotations, book.prose
    columns = {
        "chapter": book.chapter_titles(rows["chapter"].tolist()),
        "speaker": book.who(rows["speaker"].tolist()),
        "addressee": book.who(rows["addressee"].tolist()),
        "quotation": [one_line(prose.text[start:end]) for start, end in rows[["start", "end"]].tolist()],
    }
    words = prose.words_before(rows["end"]) - prose.words_before(rows["start"])
    return pd.DataFrame(columns, dtype="str").assign(words=words, start=rows["start"], end=rows["end"])


def speakers(book: Book) -> pd.DataFrame:
    """A row for each speaker, the wordiest first, with their percentage of all the words spoken."""
    frame = _totals(book, ["speaker"])
    return frame.assign(percent_of_speech=(100 * frame["words"] / max(1, frame["words"].sum())).round(1))


def exchanges(book: Book) -> pd.DataFrame:
    """A row for each speaker and addressee."""
    return _totals(book, ["speaker", "addressee"])


def _totals(book: Book, keys: list[str]) -> pd.DataFrame:
    totals = quotations(book).groupby(keys, sort=False).agg(quotations=("words", "size"), words=("words", "sum"))
    return totals.sort_values("words", ascending=False, kind="stable").reset_index()
