"""Who appears, or talks, with whom."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, get_args

import numpy as np
import pandas as pd

from meicore.analysis.book import Book
from meicore.analysis.nearness import Unit, units_at
from meicore.analysis.prose import Array
from meicore.errors import MeiError

Tie = Literal["appears", "talks"]


def network(
    book: Book, characters: Sequence[str] | None = None, *, tie: Tie = "appears", unit: Unit = "paragraph"
) -> pd.DataFrame:
    """A row for each tied pair, the strongest first.

    `weight` counts the paragraphs or chapters in which both are mentioned, or in which one speaks to the other.
    """
    if tie not in get_args(Tie) or unit not in get_args(Unit):
        raise MeiError("A tie is “appears” or “talks”, and it is counted by “paragraph” or by “chapter”.")
    weights = _appearing(book, unit) if tie == "appears" else _talking(book, unit)
    names, pairs = book.names, combinations(book.numbers(characters), 2)
    rows = [(names[one], names[other], int(weights[one, other])) for one, other in pairs if weights[one, other]]
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"])
    return frame.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def _appearing(book: Book, unit: Unit) -> Array:
    units, place = np.unique(units_at(book, book.mentions["start"], unit), return_inverse=True)
    is_there = np.zeros((len(units), len(book.characters)), np.float32)
    is_there[place, book.mentions["character"]] = 1
    return is_there.T @ is_there


def _talking(book: Book, unit: Unit) -> Array:
    rows = book.quotations[(book.quotations["speaker"] >= 0) & (book.quotations["addressee"] >= 0)]
    pairs = np.sort([rows["speaker"], rows["addressee"]], axis=0)
    _, ones, others = np.unique([units_at(book, rows["start"], unit), *pairs], axis=1)
    weights = np.zeros((len(book.characters),) * 2, int)
    np.add.at(weights, (ones, others), 1)
    return weights + weights.T
