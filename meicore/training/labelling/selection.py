"""Choose what to label: the middles of novels, which LitBank lacks, and whole tales."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

from meicore.errors import MeiError
from meicore.story import Span
from meicore.training.labelling.standoff import Excerpt, read_source

_SHARE_OF_TALES, _ONE_DEV_IN = 0.25, 7
_TALE_WORDS = range(500, 4_500)
_PASSAGE_WORDS = range(2_100, 2_500)
_OPENING_WORDS = 6_000
# Ulysses marks speech with dashes; the others are scored as whole books.
_NEVER = ("ulysses", "pride_and_prejudice", "sense_and_sensibility", "sport_of_the_gods", "alice")

_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
_LICENCE = re.compile(r"END OF (?:THE |THIS )?PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg")
_NOT_STORY = re.compile(r"Gutenberg|GUTENBERG|\[Illustration|\[Footnote")
_SPEECH = re.compile(r"""\n\s*\n["“‘']""")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_TITLED = re.compile(r"\b(Mr|Mrs|Miss|Lady|Lord|Sir|Madame)\.?\s+([A-Z]\w+)")
_LETTER = re.compile(r"""\n[\s"“‘'_]*(?:(?:My dear|MY DEAR|Dear|DEAR) [\w. ]{2,25}[,:]_?(?:\s*\n|--|—)|Yours\b)""")

Interest = Callable[[str], float]


def choose_excerpts(data_folder: Path, count: int, labelled: Collection[Excerpt], seed: int) -> list[Excerpt]:
    """New passages, shuffled so that any run of them is a mix. A book or tale gives to one split only."""
    random = Random(seed)
    tales = _from_tales(data_folder, labelled, random)[: int(count * _SHARE_OF_TALES)]
    excerpts = [*tales, *islice(_from_novels(data_folder, labelled, random), count - len(tales))]
    random.shuffle(excerpts)
    return excerpts


def _from_tales(data_folder: Path, labelled: Collection[Excerpt], random: Random) -> list[Excerpt]:
    taken = {excerpt.source for excerpt in labelled}
    texts = {f"tales/{path.name}": read_source(path) for path in _files(data_folder / "tales", "*.txt")}
    sources = [source for source, text in texts.items() if source not in taken and len(text.split()) in _TALE_WORDS]
    random.shuffle(sources)
    return [
        Excerpt(source, 0, len(texts[source]), "train" if number % _ONE_DEV_IN else "dev")
        for number, source in enumerate(sources)
    ]


def _from_novels(data_folder: Path, labelled: Collection[Excerpt], random: Random) -> Iterator[Excerpt]:
    """One from each book in turn, until they run out. A book stays in the split that it has."""
    texts = {f"novels/{path.name}": read_source(path) for path in usable_novels(data_folder)}
    taken = {(excerpt.source, excerpt.start) for excerpt in labelled}
    windows = {
        source: [window for window in middle_passages(text) if (source, window.start) not in taken]
        for source, text in texts.items()
    }
    books = random.sample(list(texts), len(texts))
    splits = {excerpt.source: excerpt.split for excerpt in labelled} or dict.fromkeys(books[::_ONE_DEV_IN], "dev")
    interests = cycle((_dialogue, _family, _dialogue, _letters, _names, _dialogue, _anything))
    while books := [source for source in books if windows[source]]:
        for source, interest in zip(books, interests, strict=False):
            window = _best(windows[source], texts[source], interest, random)
            windows[source].remove(window)
            yield Excerpt(source, *window, splits.get(source, "train"))


def usable_novels(data_folder: Path) -> list[Path]:
    """All but the books that models are scored on."""
    held_out = [
        path.stem.removesuffix("_brat")
        for split in ("dev", "test")
        for path in _files(data_folder / "litbank" / split, "*.conll")
    ]
    novels = _files(data_folder / "novels", "*.txt")
    return [path for path in novels if not any(title in path.stem for title in (*held_out, *_NEVER))]


def _files(folder: Path, pattern: str) -> list[Path]:
    if not (paths := sorted(folder.glob(pattern))):
        raise MeiError(f"{folder} has no {pattern} files. Give the data folder that holds litbank/, novels/, tales/.")
    return paths


def middle_passages(text: str) -> Iterator[Span]:
    """Runs of whole paragraphs, clear of the opening and of any notes at the end."""
    licence = _LICENCE.search(text)
    end = (licence.start() if licence else len(text)) * 95 // 100
    start, words = 0, -_OPENING_WORDS
    for paragraph in _PARAGRAPH.finditer(text, 0, end):
        if words <= 0:
            start = paragraph.start()
        words = min(words + len(paragraph[0].split()), 0) if words < 0 else words + len(paragraph[0].split())
        if words >= _PASSAGE_WORDS.start and paragraph.end() < end - 1:
            if words in _PASSAGE_WORDS and not _NOT_STORY.search(text, start, paragraph.end()):
                yield Span(start, paragraph.end())
            words = 0


def _best(windows: list[Span], text: str, interest: Interest, random: Random) -> Span:
    """The best of a random half, so that the choice is rich without being freakish."""
    half = random.sample(windows, (len(windows) + 1) // 2)
    return max(half, key=lambda window: interest(text[window.start : window.end]))


def _dialogue(text: str) -> float:
    return min(len(_SPEECH.findall(text)), 40) + _names(text) / 4


def _names(text: str) -> float:
    return len(_NAME.findall(text))


def _family(text: str) -> float:
    surnames = [surname for _, surname in set(_TITLED.findall(text))]
    return 30 * (len(surnames) - len(set(surnames))) + _dialogue(text)


def _letters(text: str) -> float:
    return 100 * len(_LETTER.findall(text)) + _dialogue(text)


def _anything(text: str) -> float:
    return 0
