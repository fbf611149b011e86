"""Labels as offsets into texts that are kept elsewhere."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from meicore.errors import MeiError
from meicore.story import Span

Speech = tuple[Span, int | None, int | None]
"""A quotation, and the clusters of its speaker and its addressee."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Where a passage lies. `source` is relative to the data folder."""

    source: str
    start: int
    end: int
    split: str


@dataclass(frozen=True, slots=True)
class LabelledPassage:
    """Spans point into `text`."""

    name: str
    split: str
    text: str
    clusters: list[list[Span]]
    speeches: list[Speech]


def read_source(path: Path) -> str:
    if not path.is_file():
        raise MeiError(f"There is no file {path}. Give the data folder that holds novels/ and tales/.")
    return path.read_bytes().decode("utf-8")


def read_labels(labels_folder: Path, data_folder: Path) -> list[LabelledPassage]:
    return [_read(path, data_folder) for path in sorted(labels_folder.glob("*.json"))]


def read_excerpts(labels_folder: Path) -> dict[str, Excerpt]:
    """Where each passage lies, by its name."""
    records = {path.stem: json.loads(path.read_bytes()) for path in labels_folder.glob("*.json")}
    return {name: Excerpt(r["source"], r["start"], r["end"], r["split"]) for name, r in records.items()}


def write_labels(labelled: LabelledPassage, excerpt: Excerpt, labels_folder: Path) -> Path:
    record = {
        **asdict(excerpt),
        "checksum": _checksum(labelled.text),
        "clusters": labelled.clusters,
        "speeches": labelled.speeches,
    }
    labels_folder.mkdir(parents=True, exist_ok=True)
    path = labels_folder / f"{labelled.name}.json"
    path.write_text(json.dumps(record, separators=(",", ":")) + "\n", encoding="utf-8")
    return path


def _read(path: Path, data_folder: Path) -> LabelledPassage:
    record = json.loads(path.read_bytes())
    source = data_folder / record["source"]
    text = read_source(source)[record["start"] : record["end"]]
    if _checksum(text) != record["checksum"]:
        raise MeiError(f"{source} is not the text that {path.name} labels. Use the same edition, unchanged.")
    clusters = [[Span(*span) for span in cluster] for cluster in record["clusters"]]
    speeches = [(Span(*span), speaker, addressee) for span, speaker, addressee in record["speeches"]]
    return LabelledPassage(path.stem, record["split"], text, clusters, speeches)


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
