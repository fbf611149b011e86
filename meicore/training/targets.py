"""Move an example's labels from characters to the words and nodes that the network scores."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

import torch
from torch import Tensor

from meicore.meira.document import Document
from meicore.meira.network import AGREEMENTS
from meicore.meira.nodes import SPEAKER, Nodes
from meicore.story import Span
from meicore.text.pronouns import Pronoun, pronoun_of
from meicore.training.corpora import Example

UNKNOWN = -1
WordSpan = tuple[int, int]


@dataclass(frozen=True)
class Targets:
    cluster_of: dict[WordSpan, int]
    speaker_of: dict[int, int]
    """By a quotation's first word."""
    proper: dict[WordSpan, bool]
    agreements: list[int]
    """For each cluster, an index into AGREEMENTS, or UNKNOWN."""

    def clusters(self, nodes: Nodes) -> Tensor:
        """Each node's cluster. An unmarked span is a cluster of its own; an unmarked speaker is UNKNOWN."""
        rows = zip(nodes.first.tolist(), nodes.last.tolist(), nodes.kind.tolist(), strict=True)
        clusters = [
            self.speaker_of.get(first, UNKNOWN) if kind == SPEAKER else self.cluster_of.get((first, last), unmarked)
            for unmarked, (first, last, kind) in enumerate(rows, len(self.agreements))
        ]
        return torch.tensor(clusters, dtype=torch.long)


def make_targets(example: Example, document: Document) -> Targets:
    cluster_of = {
        words: number
        for number, cluster in enumerate(example.clusters)
        for span in cluster
        if (words := mention_words(document, span))
    }
    proper = {document.words.covering(span): is_proper for span, is_proper in example.proper.items()}
    agreements = [_agreement(example, cluster) for cluster in example.clusters]
    return Targets(cluster_of, _speakers(example, document, cluster_of), proper, agreements)


def mention_words(document: Document, span: Span) -> WordSpan | None:
    """Without a closing `'s`."""
    first, last = document.words.covering(span)
    if last > first and document.words.forms[last] == "'s":
        last -= 1
    return (first, last) if first <= last else None


def _speakers(example: Example, document: Document, cluster_of: dict[WordSpan, int]) -> dict[int, int]:
    """Whoever says "I" in a quotation speaks it, unless the corpus names the speaker."""
    speaker_of = {}
    for (first, last), cluster in sorted(cluster_of.items(), reverse=True):
        turn = int(document.quotation[first])
        if turn >= 0 and first == last and pronoun_of(document.words.forms[first]) == Pronoun.I:
            speaker_of[document.quotations[turn].first] = cluster
    spoken = sorted(example.speakers)
    for first, last in document.quotations:
        inside = document.words.starts[min(first + 1, last)]
        latest = bisect_right(spoken, inside, key=lambda span: span.start) - 1
        if latest >= 0 and inside < spoken[latest].end:
            speaker_of[first] = example.speakers[spoken[latest]]
    return speaker_of


def _agreement(example: Example, cluster: list[Span]) -> int:
    pronouns = Counter(pronoun_of(example.text[start:end]) for start, end in cluster)
    pronouns[Pronoun.THEY] += pronouns[Pronoun.WE]
    commonest = max(AGREEMENTS, key=lambda pronoun: pronouns[pronoun])
    if pronouns[commonest]:
        return AGREEMENTS.index(commonest)
    return AGREEMENTS.index(Pronoun.IT) if example.inanimate.intersection(cluster) else UNKNOWN
