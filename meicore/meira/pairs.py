"""Score each node against those before it. The scores know nothing of the cast, so they belong to the reading."""

from functools import cache

import torch
from torch import Tensor, nn

from meicore.meira.nodes import N_KINDS, SPEAKER, Nodes
from meicore.meira.products import Linear

REACH = 192
"""How many nodes back a node looks: about 1,100 words. Column k of a band is the node k + 1 places back."""
SPEAKER_REACH = 48
ANTECEDENT, SAME_ENTITY, SPEAKS = range(3)
_IMPOSSIBLE = -1e4
_DISTANCES = (0, 1, 2, 3, 4, 5, 7, 10, 15, 23, 35, 63, 127, 255, 511)
_FEATURE_SIZES = (16, 16, 16, 4 * 6, 4, N_KINDS * N_KINDS * 3)
_HEADS, _HEAD_WIDTH = 16, 32


def bucket(distances: Tensor) -> Tensor:
    """One of 16 classes, finer for short distances."""
    return torch.bucketize(distances.contiguous(), _on_device(_DISTANCES, distances.device))


@cache
def _on_device(values: tuple[int, ...], device: torch.device) -> Tensor:
    """Each copy to a GPU waits for all its work to finish."""
    return torch.tensor(values, device=device)


def earlier_nodes(rows: Tensor, reach: int = REACH) -> Tensor:
    """returns: (n_rows, reach) the node in each cell of a band; negative before the story starts."""
    return rows[:, None] - 1 - torch.arange(reach, device=rows.device)


class PairScorer(nn.Module):
    def __init__(self, width: int, hidden: int = 96) -> None:
        super().__init__()
        self.later = Linear(width, _HEADS * _HEAD_WIDTH + hidden)
        self.earlier = Linear(width, _HEADS * _HEAD_WIDTH + hidden)
        self.features = nn.EmbeddingBag(sum(_FEATURE_SIZES), hidden, mode="sum")
        nn.init.normal_(self.features.weight, std=0.2)
        self.similarities = Linear(_HEADS, hidden)
        self.shortcut = Linear(_HEADS, 3)
        self.output = nn.Sequential(nn.ReLU(inplace=True), Linear(hidden, 48), nn.ReLU(inplace=True), Linear(48, 3))

    def forward(self, vectors: Tensor, nodes: Nodes, start: int = 0) -> Tensor:
        """Score the nodes from `start` on.

        vectors: (n_nodes, width)
        returns: (n_nodes - start, REACH, 3) logits for ANTECEDENT, SAME_ENTITY and SPEAKS
        """
        rows = torch.arange(start, len(vectors), device=vectors.device)
        reached = earlier_nodes(rows)
        columns, split = reached.clamp(min=0), _HEADS * _HEAD_WIDTH
        later, earlier = self.later(vectors[start:]), self.earlier(vectors)
        queries, keys = (side[:, :split].unflatten(1, (_HEADS, -1)).transpose(0, 1) for side in (later, earlier))
        dots = (queries @ keys.mT).gather(2, columns.expand(_HEADS, -1, -1)).permute(1, 2, 0) / _HEAD_WIDTH**0.5
        hidden = self.features(_pair_features(nodes, rows, columns).flatten(0, 1)).unflatten(0, columns.shape)
        hidden = self.similarities(dots).add_(hidden).add_(later[:, None, split:])
        hidden += nn.functional.embedding(columns, earlier[:, split:].contiguous())
        logits: Tensor = self.output(hidden) + self.shortcut(dots) - 2
        return logits.masked_fill((reached < 0)[..., None], _IMPOSSIBLE)


def antecedent_log_odds(band: Tensor) -> Tensor:
    """returns: (n_nodes, REACH + 1) log probabilities; the last column is "no antecedent"."""
    return nn.functional.pad(band, (0, 1)).log_softmax(1)


def speaker_choices(band: Tensor, nodes: Nodes) -> tuple[Tensor, Tensor, Tensor]:
    """Choose each quotation's speaker among the mentions in the narration on both sides.

    returns: the speaker nodes (n,), their candidates (n, 2 * SPEAKER_REACH), and the candidates' log
             probabilities with a last column for "none of them"
    """
    rows = (nodes.kind == SPEAKER).nonzero()[:, 0]
    steps = torch.arange(SPEAKER_REACH, device=band.device)
    reached = torch.cat([earlier_nodes(rows, SPEAKER_REACH), rows[:, None] + 1 + steps], 1)
    candidates = reached.clamp(0, len(band) - 1)
    logits = torch.cat([band[rows, :SPEAKER_REACH], band[candidates[:, SPEAKER_REACH:], steps]], 1)
    logits = logits.masked_fill((reached != candidates) | nodes.quoted[candidates].bool(), _IMPOSSIBLE)
    return rows, candidates, antecedent_log_odds(logits)


def _pair_features(nodes: Nodes, rows: Tensor, columns: Tensor) -> Tensor:
    later, earlier = nodes.select(rows[:, None]), nodes.select(columns)
    turns = (later.turn - earlier.turn).clamp(0, 5)
    setting = torch.where(later.quoted + earlier.quoted == 0, 0, torch.where((turns == 0) & (later.quoted == 1), 1, 2))
    features = (
        bucket(rows[:, None] - columns - 1),
        bucket(later.first - earlier.last),
        bucket(later.first_sentence - earlier.last_sentence),
        (later.quoted * 2 + earlier.quoted) * 6 + turns,
        (later.wording == earlier.wording) * 2 + (later.head == earlier.head),
        (later.kind * N_KINDS + earlier.kind) * 3 + setting,
    )
    offsets = _on_device((0, *_FEATURE_SIZES[:-1]), rows.device).cumsum(0)
    return torch.stack(features, -1) + offsets
