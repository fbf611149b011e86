"""What partial labels settle about spans and nodes, and no more."""

from typing import NamedTuple

import torch
from torch import Tensor

from meicore.meira.document import Document
from meicore.meira.nodes import SPEAKER, Nodes, head_word, list_nodes
from meicore.meira.reader import proposed_spans
from meicore.story import Span
from meicore.text.ranges import covers
from meicore.training.corpora import Example
from meicore.training.targets import UNKNOWN, WordSpan, make_targets, mention_words


class Relations(NamedTuple):
    """For pairs of nodes. A pair that is neither may or may not corefer."""

    same: Tensor
    apart: Tensor


class PartialLabels:
    def __init__(self, example: Example, document: Document) -> None:
        self._document, self._complete, self._targets = document, example.complete, make_targets(example, document)
        strangers = ((mention_words(document, span), ruled_out) for span, ruled_out in example.strangers.items())
        self._ruled_out = {words: ruled_out for words, ruled_out in strangers if words}
        self.mentions: set[WordSpan] = {*self._targets.cluster_of, *self._ruled_out}
        self.no_mentions = {words for span in example.rejected if (words := mention_words(document, span))}
        """The rejected spans, and the proposals that `choose_nodes` has found to stand in a mention's way."""
        self.no_mentions -= self.mentions

    def choose_nodes(self, logits: Tensor) -> Nodes:
        """The marked mentions, and the proposals that are not just one of those with other edges."""
        marked, window = self.mentions, self._document.whole
        proposed = set(proposed_spans(self._document, window, logits.amax(-1).cpu()))
        missed, unmarked = marked - proposed, proposed - marked
        heads = {head_word(self._document, *span) for span in missed}
        wrong = {s for s in unmarked if head_word(self._document, *s) in heads or any(_cross(s, m) for m in missed)}
        self.no_mentions |= wrong
        others = {(a, b) for a, b in unmarked - wrong if all(a != first and b != last for first, last in missed)}
        return list_nodes(self._document, window.words, marked | others)

    def clusters(self, nodes: Nodes) -> Tensor:
        """Each node's cluster, or UNKNOWN."""
        clusters = self._targets.clusters(nodes)
        return clusters.masked_fill(clusters >= len(self._targets.agreements), UNKNOWN)

    def agreements(self, nodes: Nodes) -> Tensor:
        """Each node's index into AGREEMENTS, or UNKNOWN."""
        return torch.tensor([*self._targets.agreements, UNKNOWN])[self.clusters(nodes)]

    def relations(self, nodes: Nodes) -> Relations:
        """(n_nodes, n_nodes) each. Two unmarked nodes are never settled, and nor is an unmarked speaker."""
        clusters = self.clusters(nodes)
        marked = clusters != UNKNOWN
        # The spare last column is the one that UNKNOWN picks.
        outside = torch.zeros(len(clusters), len(self._targets.agreements) + 1, dtype=torch.bool)
        outside[marked, :-1] = True
        for node in (~marked & (nodes.kind != SPEAKER)).nonzero()[:, 0].tolist():
            words = int(nodes.first[node]), int(nodes.last[node])
            span = self._document.words.characters(*words)
            complete = [cluster for cluster, ranges in self._complete.items() if covers(ranges, span)]
            outside[node, complete + self._ruled_out.get(words, [])] = True
        same = marked[:, None] & (clusters[:, None] == clusters)
        apart = outside[:, clusters]
        return Relations(same, (apart | apart.T) & ~same)


def _cross(one: WordSpan, other: WordSpan) -> bool:
    return Span(one[0], one[1] + 1).crosses(Span(other[0], other[1] + 1))
