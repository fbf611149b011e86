"""From files and folders to the documents, and the entities in each, that a model is scored on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.evaluation.benchmark import Benchmark, as_listed
from meicore.evaluation.gold import major_entities
from meicore.formats import STORY_SUFFIXES, conll
from meicore.formats.incoming import read_clusters, read_ours, read_with_text
from meicore.story import Annotation
from meicore.work import Origin, Work

# OntoNotes names its files *.gold_conll.
_SUFFIXES = (".json", "conll", ".conllu", ".ann")


class GoldDocument(NamedTuple):
    dataset: str
    gold: Annotation
    in_benchmark: bool = False
    full: Annotation | None = None
    """Every cluster, if the file has full coreference."""
    origin: Origin = Origin()

    @property
    def work(self) -> Work:
        return Work(self.gold, self.origin)


def read_gold(paths: Sequence[Path], benchmark: Benchmark, top: int) -> list[GoldDocument]:
    """Our JSON brings its own cast. Clusters get the benchmark's if that lists them, or else the `top` major ones."""
    datasets = {file.resolve(): path.resolve().stem for path in paths for file in annotation_files(path)}
    return [document for file, dataset in datasets.items() for document in _documents(file, dataset, benchmark, top)]


def annotation_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Names with a leading dot are macOS's metadata.
    files = sorted(f for f in path.glob("[!.]*") if f.is_file() and f.suffix.lower().endswith(_SUFFIXES))
    if not files:
        raise MeiError(
            f"{path} holds no .json, .conll, .conllu or .ann files. Give the folder that the files are directly in."
        )
    return files


def read_annotations(file: Path) -> Work | list[Annotation]:
    """Our JSON, or each document's clusters. A file of no known kind is taken for CoNLL, which will name the line."""
    data = read_with_text(file)
    if content := read_ours(data, file.name) or read_clusters(data, file.name):
        return content
    if file.suffix.lower() in {*STORY_SUFFIXES, ".csv"} and b"#begin document" not in data:
        raise MeiError(f"{file.name} has no annotations that can be scored. Give our JSON, CoNLL, CoNLL-U or brat.")
    return conll.loads(data, file.name)


def _documents(file: Path, dataset: str, benchmark: Benchmark, top: int) -> Iterator[GoldDocument]:
    content = read_annotations(file)
    if isinstance(content, Work):
        yield GoldDocument(dataset, content.annotation, origin=content.origin)
        return
    for full in content:
        if listings := benchmark.get(full.story.title):
            yield GoldDocument(listings[0].dataset, as_listed(full, listings), in_benchmark=True, full=full)
        else:
            yield GoldDocument(dataset, major_entities(full, top), full=full)
