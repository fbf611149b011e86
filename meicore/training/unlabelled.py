"""Passages of novels and tales that nobody has labelled, clear of every book that a model is judged on."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.story import Span
from meicore.training.characters import find_characters
from meicore.training.corpora import Corpora, Example, Marking
from meicore.training.free_labels import free_example
from meicore.training.labelling.selection import middle_passages, usable_novels
from meicore.training.labelling.standoff import read_excerpts, read_source

_SHARE_OF_TALES = 0.2
_TALE_WORDS = range(300, 3_001)


class Shelves(NamedTuple):
    """Whole texts, by their path in the data folder."""

    novels: dict[str, str]
    tales: dict[str, str]
    labelled: set[tuple[str, int]]
    """The source and start of each passage that has labels."""


def read_unlabelled(data: Path, labels: Path, corpora: Corpora) -> Shelves:
    """The books of the dev passages are left out, and so are those of the referee's, which must stay new to it."""
    for_referee = {example.name for example in corpora.held_out}
    excerpts = read_excerpts(labels)
    avoided = {excerpt.source for name, excerpt in excerpts.items() if excerpt.split == "dev" or name in for_referee}

    def texts(paths: Iterable[Path]) -> dict[str, str]:
        sources = (path.relative_to(data).as_posix() for path in paths)
        return {source: read_source(data / source) for source in sources if source not in avoided}

    labelled = {(excerpt.source, excerpt.start) for excerpt in excerpts.values()}
    return Shelves(texts(usable_novels(data)), texts(sorted((data / "tales").glob("*.txt"))), labelled)


def plain_examples(shelves: Shelves, words: int) -> list[Example]:
    """With no labels at all, for a teacher to read. A larger budget gives the same passages and more."""
    random = Random(0)
    tales = [_plain(source, text) for source, text in shelves.tales.items() if len(text.split()) in _TALE_WORDS]
    random.shuffle(tales)
    tales = _take(tales, min(int(words * _SHARE_OF_TALES), _count_words(tales)))
    novels = (_plain(f"{s} {span.start}", shelves.novels[s][slice(*span)]) for s, span in _in_turn(shelves, random))
    return tales + _take(novels, words - _count_words(tales))


def free_examples(shelves: Shelves, words: int) -> list[Example]:
    """Passages of novels, altered so that the words which were taken out are their labels."""
    random = Random(1)
    casts = {source: find_characters(text) for source, text in shelves.novels.items()} if words else {}
    everyone = [character for cast in casts.values() for character in cast]
    examples = (
        free_example(f"free {s} {span.start}", shelves.novels[s][slice(*span)], casts[s], everyone, random)
        for s, span in _in_turn(shelves, random)
    )
    return _take(filter(None, examples), words)


def _in_turn(shelves: Shelves, random: Random) -> Iterator[tuple[str, Span]]:
    """One passage from each novel, then another from each, so that long books do not crowd out the rest."""
    books = [
        [(source, span) for span in middle_passages(text) if (source, span.start) not in shelves.labelled]
        for source, text in shelves.novels.items()
    ]
    for passages in books:
        random.shuffle(passages)
    random.shuffle(books)
    for round_ in zip_longest(*books):
        yield from filter(None, round_)


def _take(examples: Iterable[Example], words: int) -> list[Example]:
    taken, count, remaining = [], 0, iter(examples)
    while count < words:
        if (example := next(remaining, None)) is None:
            raise MeiError(f"The unlabelled texts fall {words - count:,} words short. Ask for fewer, or add novels.")
        taken.append(example)
        count += len(example.text.split())
    return taken


def _plain(name: str, text: str) -> Example:
    return Example(name, text, Marking.SOME, [])


def _count_words(examples: Iterable[Example]) -> int:
    return sum(len(example.text.split()) for example in examples)
