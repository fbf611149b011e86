"""From files and folders to the documents, and the entities in each, that a model is scored on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.evaluation.benchmark import Benchmark, as_listed
from meicore.evaluation.gold import major_entities
from meicore.formats import json
from meicore.formats.conll import read_conll
from meicore.formats.files import read_bytes
from meicore.story import Annotation


class GoldDocument(NamedTuple):
    dataset: str
    gold: Annotation
    in_benchmark: bool = False


def read_gold(paths: Sequence[Path], benchmark: Benchmark, top: int) -> list[GoldDocument]:
    """Our JSON brings its own cast. CoNLL gets the benchmark's if that lists it, or else its `top` major entities."""
    datasets = {file.resolve(): path.resolve().stem for path in paths for file in _gold_files(path)}
    return [document for file, dataset in datasets.items() for document in _documents(file, dataset, benchmark, top)]


def _gold_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # OntoNotes names its files *.gold_conll; names with a leading dot are macOS's metadata.
    files = sorted(f for f in path.glob("[!.]*") if f.is_file() and f.suffix.lower().endswith((".json", "conll")))
    if not files:
        raise MeiError(f"{path} holds no .json or .conll files. Give the folder that the gold files are directly in.")
    return files


def _documents(file: Path, dataset: str, benchmark: Benchmark, top: int) -> Iterator[GoldDocument]:
    if file.suffix.lower() == ".json":
        gold = json.loads(read_bytes(file), file.name)
        yield GoldDocument(dataset, replace(gold, story=replace(gold.story, title=gold.story.title or file.stem)))
        return
    for gold in read_conll(file):
        if listings := benchmark.get(gold.story.title):
            yield GoldDocument(listings[0].dataset, as_listed(gold, listings), in_benchmark=True)
        else:
            yield GoldDocument(dataset, major_entities(gold, top))
