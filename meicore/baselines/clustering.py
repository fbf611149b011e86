"""Full coreference from a reading, a mention at a time, as in longdoc: join the best cluster, or begin a new one.

Within the band, the trained antecedent and same-entity scores decide. Beyond it, a cluster is its names and its
mean vector.
"""

from collections.abc import Iterator, Mapping
from math import sqrt
from typing import NamedTuple

import numpy as np

from meicore.baselines.task import STAGE, detected
from meicore.meira.nodes import CAPITALISED, SPEAKER
from meicore.meira.pairs import REACH, antecedent_log_odds
from meicore.meira.reading import MeiraReading
from meicore.model import Progress, no_progress
from meicore.story import Span

UNCLUSTERED = -1
_REMEMBERED = 500
"""Only the largest clusters can be rejoined, which keeps the time linear in a long book."""
_BLOCK = 1024
_NO_NAME = -1
_NEARNESS = 1 / (1 + np.arange(REACH, dtype=np.float32) / 8)


class Thresholds(NamedTuple):
    """Chosen on LitBank's dev split, by `benchmarks/clustering.py`."""

    join: float = 0.4
    """The least evidence from the band, from 0 to 1."""
    rejoin_name: float = 0.9
    rejoin_other: float = 0.97
    """The least cosine with a cluster that has no mention in the band, for a name and for any other mention."""


class Clusters(NamedTuple):
    labels: np.ndarray
    """(n_rows,) each node's cluster, or UNCLUSTERED."""
    odds: np.ndarray
    """(n_rows,) the evidence for that choice, from 0 to 1."""
    vectors: np.ndarray
    """(n_clusters, identity_width) of length 1."""


class Seeds(NamedTuple):
    """Clusters that exist from the start. No others are made, and a mention that fits none is discarded."""

    vectors: np.ndarray
    members: Mapping[int, int]
    """Nodes whose cluster, or UNCLUSTERED, is known."""


FULL = Thresholds()


def cluster(
    reading: MeiraReading,
    rows: slice,
    thresholds: Thresholds = FULL,
    seeds: Seeds | None = None,
    progress: Progress = no_progress,
) -> Clusters:
    size, known = rows.stop - rows.start, seeds.members if seeds else {}
    memory = _Memory(seeds.vectors if seeds else np.zeros((0, reading.identities.shape[1])), room=0 if seeds else size)
    # Padded in front, so that every node has a whole band before it.
    labels, odds = np.full(REACH + size, UNCLUSTERED), np.ones(size, dtype=np.float32)
    for node, evidence in _evidence(reading, rows, known, progress):
        at = node - rows.start
        if (label := known.get(node)) is None:
            label, odds[at] = _choose(labels[at : at + REACH][::-1], evidence, memory, thresholds)
        if label == UNCLUSTERED and not seeds:
            label = memory.begin()
        if label != UNCLUSTERED:
            labels[REACH + at] = label
            memory.add(label, evidence.vector)
            if evidence.name != _NO_NAME:
                memory.last_named[evidence.name] = label
    return Clusters(labels[REACH:], odds, memory.directions[: memory.size])


def mention_clusters(reading: MeiraReading, thresholds: Thresholds = FULL) -> list[list[Span]]:
    """The story's full coreference, singletons included."""
    labels = cluster(reading, slice(0, len(reading)), thresholds).labels
    spans: dict[int, list[Span]] = {}
    for label, edges, kind in zip(labels.tolist(), reading.spans.tolist(), reading.nodes.kind.tolist(), strict=True):
        if label != UNCLUSTERED and kind != SPEAKER:
            spans.setdefault(label, []).append(Span(*edges))
    return list(spans.values())


class _Memory:
    def __init__(self, seeds: np.ndarray, room: int) -> None:
        self.size = len(seeds)
        self._totals = np.zeros((self.size + room, seeds.shape[1]), dtype=np.float32)
        self._counts = np.zeros(len(self._totals), dtype=np.int64)
        self.directions = np.zeros_like(self._totals)
        self._remembered = np.arange(self.size)
        self.last_named: dict[int, int] = {}
        for label, vector in enumerate(seeds):
            self.add(label, vector)

    def begin(self) -> int:
        if len(self._remembered) >= 2 * _REMEMBERED:
            ranked = np.lexsort((self._remembered, self._counts[self._remembered]))
            self._remembered = self._remembered[ranked[-_REMEMBERED:]]
        self._remembered = np.append(self._remembered, self.size)
        self.size += 1
        return self.size - 1

    def add(self, label: int, vector: np.ndarray) -> None:
        self._totals[label] += vector
        self._counts[label] += 1
        self.directions[label] = _unit(self._totals[label])

    def nearest(self, vector: np.ndarray, but: np.ndarray) -> tuple[int, float]:
        candidates = self._remembered[~np.isin(self._remembered, but, kind="table")]
        if not len(candidates):
            return UNCLUSTERED, 0.0
        cosines = self.directions[candidates] @ _unit(vector)
        return int(candidates[cosines.argmax()]), float(cosines.max())


class _Evidence(NamedTuple):
    name: int
    """The hash of a name's wording, or _NO_NAME."""
    vector: np.ndarray
    antecedents: np.ndarray
    same_entity: np.ndarray
    """Those two are (REACH,) probabilities, the nearest node first."""


def _choose(band: np.ndarray, evidence: _Evidence, memory: _Memory, least: Thresholds) -> tuple[int, float]:
    """A cluster scores the mean of two odds: that it holds the antecedent, and that it is the same entity."""
    present, places = np.unique(band, return_inverse=True)
    same = np.bincount(places, evidence.same_entity * _NEARNESS) / np.bincount(places, _NEARNESS)
    scores = (np.bincount(places, evidence.antecedents) + same) / 2 * (present != UNCLUSTERED)
    if (best := float(scores.max())) > least.join:
        return int(present[scores.argmax()]), best
    if (namesake := memory.last_named.get(evidence.name)) is not None and namesake not in present:
        return namesake, least.rejoin_name
    label, cosine = memory.nearest(evidence.vector, but=present)
    rejoins = cosine > (least.rejoin_name if evidence.name != _NO_NAME else least.rejoin_other)
    return (label, min(cosine, 1)) if rejoins else (UNCLUSTERED, 1 - best)


def _evidence(
    reading: MeiraReading, rows: slice, known: Mapping[int, int], progress: Progress
) -> Iterator[tuple[int, _Evidence]]:
    """For each node that is detected or known."""
    for start in range(rows.start, rows.stop, _BLOCK):
        progress(STAGE, start, rows.stop)
        block = slice(start, min(start + _BLOCK, rows.stop))
        columns = (
            reading.nodes.wording[block].where(reading.nodes.kind[block] == CAPITALISED, _NO_NAME).tolist(),
            reading.identities[block].float().numpy(),
            antecedent_log_odds(reading.antecedents[block].float()).exp()[:, :-1].numpy(),
            reading.same_entity[block].float().sigmoid().numpy(),
        )
        for node, (is_detected, *row) in enumerate(
            zip(detected(reading, block).tolist(), *columns, strict=True), start
        ):
            if is_detected or node in known:
                yield node, _Evidence(*row)


def _unit(vector: np.ndarray) -> np.ndarray:
    unit: np.ndarray = vector / max(sqrt(vector @ vector), 1e-9)
    return unit
