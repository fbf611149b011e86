"""MUC, B³, CEAF and their mean, the CoNLL F1, for full coreference. All are fractions of 1."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from meicore.evaluation.gold import gold_mentions
from meicore.story import Annotation, Mention, Span

Clusters = Iterable[Iterable[Hashable]]
"""One document's clusters. A mention is any value that both sides agree on, such as its span."""


@dataclass(frozen=True, slots=True)
class Metric:
    """Numerators and denominators, so that documents add up as they do in the CoNLL-2012 scorer."""

    recalled: float = 0
    wanted: float = 0
    precise: float = 0
    found: float = 0

    def __add__(self, other: Metric) -> Metric:
        return Metric(
            self.recalled + other.recalled,
            self.wanted + other.wanted,
            self.precise + other.precise,
            self.found + other.found,
        )

    @property
    def recall(self) -> float:
        return self.recalled / self.wanted if self.wanted else 0.0

    @property
    def precision(self) -> float:
        return self.precise / self.found if self.found else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall) if self.recall else 0.0


@dataclass(frozen=True, slots=True)
class ConllScores:
    """For a corpus, add them up: `sum(documents, ConllScores())`."""

    muc: Metric = field(default_factory=Metric)
    b_cubed: Metric = field(default_factory=Metric)
    ceaf: Metric = field(default_factory=Metric)
    """Entity-based CEAF, with φ4."""

    def __add__(self, other: ConllScores) -> ConllScores:
        return ConllScores(self.muc + other.muc, self.b_cubed + other.b_cubed, self.ceaf + other.ceaf)

    @property
    def conll_f1(self) -> float:
        return fmean((self.muc.f1, self.b_cubed.f1, self.ceaf.f1))


def conll_scores(gold_clusters: Clusters, predicted_clusters: Clusters) -> ConllScores:
    """Singletons count as they are given. A mention that one side has in two clusters stays in the first."""
    wanted, found = _cluster_of(gold_clusters), _cluster_of(predicted_clusters)
    ours, theirs = Counter(wanted.values()), Counter(found.values())
    shared = Counter((cluster, found[mention]) for mention, cluster in wanted.items() if mention in found)
    links = sum(size - 1 for size in shared.values())
    similarity = {(one, other): 2 * size / (ours[one] + theirs[other]) for (one, other), size in shared.items()}
    aligned = sum(similarity[pair] for pair in best_pairing(similarity))
    recalled = sum(size**2 / ours[one] for (one, _), size in shared.items())
    precise = sum(size**2 / theirs[other] for (_, other), size in shared.items())
    return ConllScores(
        muc=Metric(links, len(wanted) - len(ours), links, len(found) - len(theirs)),
        b_cubed=Metric(recalled, len(wanted), precise, len(found)),
        ceaf=Metric(aligned, len(ours), aligned, len(theirs)),
    )


def score_clusters(gold: Annotation, found: Iterable[list[Span]]) -> ConllScores:
    """As in the paper, singletons are left out where the gold marks none."""
    wanted = clusters_of(gold_mentions(gold))
    smallest = min([2, *map(len, wanted)])
    return conll_scores(wanted, [cluster for cluster in found if len(cluster) >= smallest])


def clusters_of(mentions: Iterable[Mention]) -> list[list[Span]]:
    """The spans of each entity."""
    clusters = defaultdict(list)
    for mention in mentions:
        if mention.entity is not None:
            clusters[mention.entity].append(mention.span)
    return list(clusters.values())


def best_pairing(gains: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The listed pairs, one to one, that gain the most in all (Kuhn-Munkres)."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only clusters need it

    rows, columns = (sorted({pair[side] for pair in gains}) for side in (0, 1))
    table = np.zeros((len(rows), len(columns)))
    table[np.searchsorted(rows, [r for r, _ in gains]), np.searchsorted(columns, [c for _, c in gains])] = [
        *gains.values()
    ]
    chosen = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return [(rows[row], columns[column]) for row, column in chosen if table[row, column] > 0]


def _cluster_of(clusters: Clusters) -> dict[Hashable, int]:
    numbers: dict[Hashable, int] = {}
    for number, cluster in enumerate(clusters):
        for mention in cluster:
            numbers.setdefault(mention, number)
    return numbers
