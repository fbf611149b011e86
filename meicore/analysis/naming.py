"""What a character is called, by whom, and when."""

import pandas as pd

from meicore.analysis.book import Book
from meicore.analysis.presence import mentions
from meicore.analysis.prose import plain_form


def namings(book: Book, character: str, *, pronouns: bool = False) -> pd.DataFrame:
    """A row for each mention, with its `wording`: the usual spelling of those words."""
    frame = mentions(book, [character])
    frame = frame if pronouns else frame[frame["kind"] != "pronoun"]
    usual: dict[str, str] = {}
    for spelling in frame["mention"].value_counts().index:
        usual.setdefault(plain_form(spelling), spelling.replace("_", ""))
    wordings = pd.Series([usual[plain_form(spelling)] for spelling in frame["mention"]], frame.index, "str")
    return frame.assign(wording=wordings).reset_index(drop=True)


def wordings(book: Book, character: str, *, pronouns: bool = False, turn: int | None = None) -> pd.DataFrame:
    """A row for each wording, the commonest first. `turn` is a chapter's number, to count before it and from it on."""
    frame = namings(book, character, pronouns=pronouns)
    counts = {"mentions": ("kind", "size")}
    if turn is not None:
        frame = frame.assign(before=frame["chapter_number"] < turn, after=frame["chapter_number"] >= turn)
        counts |= {"before": ("before", "sum"), "after": ("after", "sum")}
    places = {"first_chapter": ("chapter", "first"), "last_chapter": ("chapter", "last")}
    table = frame.groupby("wording", sort=False).agg(kind=("kind", "first"), **counts, **places)
    return table.sort_values("mentions", ascending=False, kind="stable").reset_index()


def wordings_by_speaker(book: Book, character: str, *, pronouns: bool = False) -> pd.DataFrame:
    return _counted(namings(book, character, pronouns=pronouns), ["speaker", "wording"], "mentions", ascending=False)


def wordings_by_chapter(book: Book, character: str, *, pronouns: bool = False) -> pd.DataFrame:
    frame = namings(book, character, pronouns=pronouns)
    return _counted(frame, ["chapter_number", "chapter", "wording"], "chapter_number", ascending=True)


def _counted(frame: pd.DataFrame, keys: list[str], order: str, *, ascending: bool) -> pd.DataFrame:
    counts = frame.groupby(keys, sort=False).size().rename("mentions").reset_index()
    return counts.sort_values(order, ascending=ascending, kind="stable", ignore_index=True)
