"""The words that stand near one character more often than near the others."""

import numpy as np
import pandas as pd

from meicore.analysis.book import Book
from meicore.analysis.lines import Lines, lines_of
from meicore.analysis.nearness import nearest
from meicore.analysis.prose import Array, plain_form
from meicore.analysis.searching import DEFAULT_REACH
from meicore.text.pronouns import Pronoun, pronoun_of

SIGNIFICANT = 3.84
"""The log-likelihood at which p = 0.05, for one word taken alone."""
FEWEST_USES = 3


def keywords(book: Book, character: str, *, within: int = DEFAULT_REACH) -> pd.DataFrame:
    """The most distinctive first, by Dunning's log-likelihood.

    A word counts once, for the character if it is near one of its mentions, and otherwise for the others if it is
    near one of theirs. Pronouns, and the words of the mentions themselves, are left out.
    """
    prose, is_own = book.prose, book.mentions["character"] == book.number(character)
    free = _free_words(book)
    near = free & _covered(book, book.mentions[is_own], within)
    elsewhere = free & ~near & _covered(book, book.mentions[~is_own], within)
    ours, theirs = (np.bincount(prose.forms[words], minlength=len(prose.vocabulary)) for words in (near, elsewhere))
    our_words, their_words = int(near.sum()), int(elsewhere.sum())
    forms = np.flatnonzero((ours >= FEWEST_USES) & (ours * their_words > theirs * our_words))
    ours, theirs = ours[forms], theirs[forms]
    frame = pd.DataFrame(
        {
            "word": pd.Series([prose.vocabulary[form] for form in forms], dtype="str"),
            "near_character": ours,
            "near_others": theirs,
            "per_thousand_near_character": 1000 * ours / our_words,
            "per_thousand_near_others": 1000 * theirs / their_words,
            "log_likelihood": log_likelihood(ours, our_words, theirs, their_words),
        }
    )
    significant = frame[frame["log_likelihood"] >= SIGNIFICANT]
    return significant.sort_values("log_likelihood", ascending=False, kind="stable", ignore_index=True).round(2)


def keyword_lines(book: Book, character: str, word: str, *, within: int = DEFAULT_REACH) -> Lines:
    """A line for each use of the word that `keywords` counted, around the mention closest to it."""
    prose, own, form = book.prose, book.mentions_of(book.number(character)), plain_form(word)
    is_use = prose.forms == (prose.vocabulary.index(form) if form in prose.vocabulary else -1)
    starts = prose.starts[is_use & _free_words(book)]
    closest = nearest(book, (starts, starts + 1), (own["start"], own["end"]), within)
    return lines_of(book, own[closest[closest >= 0]], starts[closest >= 0])


def log_likelihood(ours: Array, our_words: int, theirs: Array, their_words: int) -> Array:
    """G² of each word's table of two by two: this word or another, here or there."""
    observed = np.array([[ours, our_words - ours], [theirs, their_words - theirs]], float)
    expected = observed.sum(0, keepdims=True) * observed.sum(1, keepdims=True) / (our_words + their_words)
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    scores: Array = 2 * (observed * np.log(ratios)).sum((0, 1))
    return scores


def _free_words(book: Book) -> Array:
    prose = book.prose
    is_pronoun = np.array([pronoun_of(form) != Pronoun.NONE for form in prose.vocabulary], bool)
    is_inside = (book.span.start <= prose.starts) & (prose.starts < book.span.end)
    free: Array = is_inside & ~is_pronoun[prose.forms] & ~_covered(book, book.mentions, 0)
    return free


def _covered(book: Book, mentions: Array, reach: int) -> Array:
    """For each word, whether it is in one of the mentions or within reach of one."""
    prose, size = book.prose, len(book.prose.starts)
    opens, closes = prose.words_before(mentions["start"]) - reach, prose.words_before(mentions["end"]) + reach
    opened, closed = (np.bincount(edges.clip(0, size), minlength=size + 1) for edges in (opens, closes))
    return np.cumsum(opened - closed)[:size] > 0
