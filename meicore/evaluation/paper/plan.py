"""Which documents and which models each of the paper's tables has."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.evaluation.benchmark import TABLE_NAME, read_benchmark
from meicore.evaluation.corpus import GoldDocument, read_gold
from meicore.evaluation.gold import MAJOR_ENTITIES

_DEV_FIGURES = 3
_TEST_SETS = {"FantasyCoref": "fantasycoref/test.conll", "LitBank": "litbank/test", "AFT": "fantasycoref/aft.conll"}
_GUM, _DEV = "gum", "litbank/dev"


class Row(NamedTuple):
    model: str
    label: str
    pinned: bool

    @property
    def cast(self) -> str:
        return "pinned" if self.pinned else "typed"


_MEIRA = {
    "meira-s-plain": "Plain MEIRa-S",
    "meira-h-plain": "Plain MEIRa-H",
    "meira-s": "MEIRa-S",
    "meira-h": "MEIRa-H",
}
ROWS = (
    Row("names", "Names", pinned=False),
    *(Row(f"coref-{kind}", f"Coref-{kind.upper()}", pinned=True) for kind in ("id", "cm", "fm")),
    *(Row(model, label, pinned) for pinned in (True, False) for model, label in _MEIRA.items()),
)
MAIN_ROWS = tuple(row for row in ROWS if row.model == "meira-h")


class Plan(NamedTuple):
    datasets: Mapping[str, list[GoldDocument]]
    in_domain: tuple[str, ...]
    """The datasets of Tables 2, 5 and 7."""
    long: tuple[str, ...]
    """Of Table 4."""
    out_of_domain: tuple[str, ...]
    drawn: list[GoldDocument]
    """The documents of Figures 4 to 6."""


def full_plan(data: Path) -> Plan:
    _require(data, [TABLE_NAME, *_TEST_SETS.values(), _GUM])
    benchmark = read_benchmark(data / TABLE_NAME)
    datasets = {
        name: [document for document in read_gold([data / place], benchmark, MAJOR_ENTITIES) if document.in_benchmark]
        for name, place in _TEST_SETS.items()
    }
    found = {document.gold.story.title for documents in datasets.values() for document in documents}
    if missing := [title for title in benchmark if title not in found]:
        raise MeiError(f"{TABLE_NAME} lists {missing[0]}, which is not in {data}. Add the whole of each test set.")
    datasets["GUM"] = _by_rule(data / _GUM)
    if empty := [name for name, documents in datasets.items() if not documents]:
        raise MeiError(f"{data} has no entities to score in {empty[0]}. Check it against {TABLE_NAME}.")
    return Plan(datasets, ("FantasyCoref", "LitBank"), ("AFT",), ("GUM",), datasets["AFT"])


def dev_plan(data: Path) -> Plan:
    """No test set is opened. FantasyCoref's dev split is among the training data, so that leaves LitBank's."""
    _require(data, [_DEV])
    if not (documents := _by_rule(data / _DEV)):
        raise MeiError(f"No entity in {data / _DEV} is mentioned often enough to score. Put LitBank's dev split there.")
    return Plan({"LitBank dev": documents}, ("LitBank dev",), (), (), documents[:_DEV_FIGURES])


def _by_rule(path: Path) -> list[GoldDocument]:
    return [document for document in read_gold([path], {}, MAJOR_ENTITIES) if document.gold.entities]


def _require(data: Path, places: list[str]) -> None:
    if missing := [place for place in places if not (data / place).exists()]:
        raise MeiError(f"{data} lacks {', '.join(missing)}. docs/researchers.md says how to lay out the folder.")
