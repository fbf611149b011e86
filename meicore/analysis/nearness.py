"""What stands near what."""

from typing import Literal

import numpy as np

from meicore.analysis.book import Book
from meicore.analysis.prose import Array

Unit = Literal["paragraph", "chapter"]
Reach = int | Unit
"""So many words each way, or the same paragraph or chapter."""


def units_at(book: Book, offsets: Array, unit: Unit) -> Array:
    if unit == "paragraph":
        return book.prose.paragraph_at(offsets)
    return np.searchsorted([chapter.start for chapter in book.chapters], offsets, side="right") - 1


def nearest(book: Book, spans: tuple[Array, Array], others: tuple[Array, Array], reach: Reach) -> Array:
    """For each span, the closest of the others within reach, or -1. Both are starts and ends, in order of start."""
    (firsts, stops), (other_firsts, other_stops) = (_extents(book, *edges, reach) for edges in (spans, others))
    if not len(other_firsts):
        return np.full(len(firsts), -1)
    after = np.searchsorted(other_firsts, firsts)
    # Spans nest, so of those that start earlier it need not be the last that ends latest.
    is_furthest = other_stops == np.maximum.accumulate(other_stops)
    furthest = np.maximum.accumulate(np.where(is_furthest, np.arange(len(other_stops)), 0))
    before = furthest[after - 1]
    gap_before = np.where(after > 0, firsts - other_stops[before], np.inf)
    gap_after = np.append(other_firsts, np.inf)[after] - stops
    closest = np.where(gap_before <= gap_after, before, after)
    return np.where(np.minimum(gap_before, gap_after) < (0 if isinstance(reach, str) else reach), closest, -1)


def _extents(book: Book, starts: Array, ends: Array, reach: Reach) -> tuple[Array, Array]:
    if isinstance(reach, str):
        units = units_at(book, starts, reach)
        return units, units + 1
    return book.prose.words_before(starts), book.prose.words_before(ends)
