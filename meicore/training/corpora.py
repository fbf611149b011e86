"""Read the training corpora into one form."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from meicore.errors import MeiError
from meicore.formats.conll import read_conll
from meicore.formats.detokenise import detokenise
from meicore.formats.files import read_bytes
from meicore.story import Span
from meicore.training.labelling.standoff import read_excerpts, read_labels

# One of the paper's test sets holds the whole of this book.
_LEFT_OUT = "11_alices_adventures_in_wonderland_brat"
_ONE_HELD_OUT_IN = 8


class Marking(Enum):
    """Which mentions a corpus marks, and so what an unmarked span means."""

    PEOPLE_AND_PLACES = auto()
    CHAINS = auto()
    BOTH = auto()
    SOME = auto()
    """An unmarked span may be anyone, bar the clusters that are `complete` there."""


@dataclass(frozen=True)
class Example:
    name: str
    text: str
    marking: Marking
    clusters: list[list[Span]]
    speakers: dict[Span, int] = field(default_factory=dict)
    """The cluster that speaks each quotation."""
    proper: dict[Span, bool] = field(default_factory=dict)
    inanimate: frozenset[Span] = frozenset()
    complete: dict[int, list[Span]] = field(default_factory=dict)
    """With Marking.SOME, the ranges in which a cluster has no other mention."""
    strangers: dict[Span, list[int]] = field(default_factory=dict)
    """Mentions of someone else, each with the clusters that it was ruled out of."""
    rejected: tuple[Span, ...] = ()
    """Spans that mention nobody."""


@dataclass(frozen=True)
class Corpora:
    public: list[Example]
    labelled: list[Example]
    held_out: list[Example]
    """The model-labelled passages of some books and tales, which only the referee trains on."""

    def fingerprint(self) -> str:
        examples = (*self.public, *self.labelled, *self.held_out)
        return hashlib.sha256(repr([(e.text, e.clusters, e.speakers) for e in examples]).encode()).hexdigest()


def read_corpora(data: Path, labels: Path) -> Corpora:
    public, labelled = public_examples(data), labelled_examples(labels, data, "train")
    if not labelled:
        raise MeiError(f"{labels} holds no labelled passages. Give the `labels` folder of a checkout with --labels.")
    source_of = {name: excerpt.source for name, excerpt in read_excerpts(labels).items()}
    for_referee = sorted({source_of[example.name] for example in labelled})[::_ONE_HELD_OUT_IN]
    return Corpora(
        public,
        [example for example in labelled if source_of[example.name] not in for_referee],
        [example for example in labelled if source_of[example.name] in for_referee],
    )


def public_examples(data: Path) -> list[Example]:
    tales = data / "fantasycoref" / "dev.conll"
    if not tales.is_file():
        raise MeiError(f"{tales} is missing. docs/training.md says how to lay out the data folder.")
    return litbank_examples(data, "train") + [
        Example(tale.story.title, tale.text, Marking.CHAINS, clusters)
        for tale in read_conll(tales)
        if (clusters := [[m.span for m in tale.mentions if m.entity == entity.id] for entity in tale.entities])
    ]


def litbank_examples(data: Path, split: str) -> list[Example]:
    names = sorted(path.stem for path in (data / "litbank" / split).glob("*.conll"))
    if not names:
        raise MeiError(f"No documents in {data / 'litbank' / split}. docs/training.md says how to lay it out.")
    return [_litbank_example(data / "litbank", name) for name in names if name != _LEFT_OUT]


def labelled_examples(labels: Path, data: Path, split: str) -> list[Example]:
    return [
        Example(
            passage.name,
            passage.text,
            Marking.BOTH,
            passage.clusters,
            {quotation: speaker for quotation, speaker, _ in passage.speeches if speaker is not None},
        )
        for passage in read_labels(labels, data)
        if passage.split == split
    ]


def _litbank_example(folder: Path, name: str) -> Example:
    text, tokens = detokenise([line.split(" ") for line in _lines(folder / "tsv" / f"{name}.txt")])
    rows = [line.split("\t") for file in ("tsv", "quotations") for line in _lines(folder / file / f"{name}.ann")]
    spans = {
        row[1]: Span(tokens[int(row[2])][int(row[3])].start, tokens[int(row[4])][int(row[5])].end)
        for row in rows
        if row[0] in ("MENTION", "QUOTE")
    }
    mentions = [row for row in rows if row[0] == "MENTION"]
    entity_of = {row[1]: row[2] for row in rows if row[0] == "COREF"}
    clusters = defaultdict(list)
    for row in mentions:
        clusters[entity_of.get(row[1], row[1])].append(spans[row[1]])
    numbers = {entity: number for number, entity in enumerate(clusters)}
    return Example(
        name,
        text,
        Marking.PEOPLE_AND_PLACES,
        [sorted(cluster) for cluster in clusters.values()],
        speakers={spans[row[1]]: numbers[row[2]] for row in rows if row[0] == "ATTRIB" and row[2] in numbers},
        proper={spans[row[1]]: row[8] == "PROP" for row in mentions},
        inanimate=frozenset(spans[row[1]] for row in mentions if row[7] != "PER"),
    )


def _lines(path: Path) -> list[str]:
    return read_bytes(path).decode().splitlines()
