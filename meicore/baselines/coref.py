"""The three ways, in section 5.1 of the paper, of making a coreference model find chosen entities."""

from collections import Counter, defaultdict
from weakref import WeakKeyDictionary

import numpy as np
import torch
from rapidfuzz import fuzz, process
from scipy.optimize import linear_sum_assignment

from meicore.baselines.clustering import UNCLUSTERED, Clusters, Seeds, Thresholds, cluster
from meicore.baselines.task import Choices, Task
from meicore.meira.fixed import NOBODY
from meicore.meira.nodes import SPEAKER
from meicore.meira.reading import MeiraReading
from meicore.model import Progress, no_progress
from meicore.story import NARRATOR_NAME

# Chosen on LitBank's dev split, by `benchmarks/clustering.py`.
SEEDED = Thresholds(join=0.2, rejoin_name=0.7, rejoin_other=0.8)
LEAST_LIKENESS = 80
"""Out of 100. Without it, the faint likeness of many pronouns would outweigh a name."""

_clusters: WeakKeyDictionary[MeiraReading, Clusters] = WeakKeyDictionary()
_wordings: WeakKeyDictionary[MeiraReading, Counter[tuple[str, int]]] = WeakKeyDictionary()


def coref_id(task: Task, progress: Progress = no_progress, thresholds: Thresholds = SEEDED) -> Choices:
    """The entities' phrases are the only clusters, and no new one is ever made."""
    place_of = {column: place for place, column in enumerate(task.placed.tolist())}
    members = {node: place_of.get(column, UNCLUSTERED) for node, column in (task.designated | task.fixed).items()}
    clusters = cluster(task.reading, task.rows, thresholds, Seeds(task.vectors.numpy(), members), progress)
    columns = np.array([*place_of, NOBODY])[clusters.labels]
    return Choices(torch.from_numpy(columns), torch.from_numpy(clusters.odds))


def coref_cm(task: Task, progress: Progress = no_progress) -> Choices:
    """Each entity takes one cluster, by the cosine between its phrase and the cluster's vector."""
    clusters = _clustered(task.reading, progress)
    gains = np.zeros((len(task.cast), len(clusters.vectors)))
    gains[task.placed.numpy()] = torch.nn.functional.normalize(task.vectors).numpy() @ clusters.vectors.T
    return _mapped(task, clusters, gains)


def coref_fm(task: Task, progress: Progress = no_progress, least_likeness: int = LEAST_LIKENESS) -> Choices:
    """Each entity takes one cluster, by the summed likeness of its phrase to the cluster's mentions."""
    clusters = _clustered(task.reading, progress)
    counts = _worded(task.reading, clusters)
    wordings, labels = [wording for wording, _ in counts], np.array([label for _, label in counts], dtype=np.int64)
    gains = np.zeros((len(task.cast), len(clusters.vectors)))
    for column, entity in enumerate(task.cast):
        phrases = [phrase.casefold() for phrase in (entity.name, *entity.aliases, *[NARRATOR_NAME] * entity.narrator)]
        likeness = process.cdist(phrases, wordings, scorer=fuzz.ratio, score_cutoff=least_likeness).max(0)
        np.add.at(gains[column], labels, likeness * list(counts.values()))
    return _mapped(task, clusters, gains)


def _clustered(reading: MeiraReading, progress: Progress) -> Clusters:
    """Clusters know nothing of the cast, so a reading is clustered once."""
    if reading not in _clusters:
        _clusters[reading] = cluster(reading, slice(0, len(reading)), progress=progress)
    return _clusters[reading]


def _worded(reading: MeiraReading, clusters: Clusters) -> Counter[tuple[str, int]]:
    """How often each cluster has each wording."""
    if reading not in _wordings:
        nodes = zip(reading.spans.tolist(), reading.nodes.kind.tolist(), clusters.labels.tolist(), strict=True)
        _wordings[reading] = Counter(
            (" ".join(reading.story.text[start:end].casefold().split()), label)
            for (start, end), kind, label in nodes
            if label != UNCLUSTERED and kind != SPEAKER
        )
    return _wordings[reading]


def _mapped(task: Task, clusters: Clusters, gains: np.ndarray) -> Choices:
    """Kuhn-Munkres pairs entities with clusters. People's decisions then vote on each cluster, the pairing as one."""
    columns = np.full(len(clusters.vectors) + 1, NOBODY)
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for column, label in zip(*linear_sum_assignment(gains, maximize=True), strict=True):
        if gains[column, label] > 0:
            votes[int(label)][int(column)] += 1
    for node, column in task.decided.items():
        votes[int(clusters.labels[node])][column] += 1
    votes.pop(UNCLUSTERED, None)
    for label, ballot in votes.items():
        [(columns[label], _)] = ballot.most_common(1)
    return Choices(torch.from_numpy(columns[clusters.labels[task.rows]]), torch.from_numpy(clusters.odds[task.rows]))
