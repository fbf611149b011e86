"""The paper's identification module: score mentions against a static or a hybrid memory of the entities."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from meicore.meira.pairs import bucket
from meicore.meira.products import Linear

NEVER_SEEN, _STATIC = 16, 17
_BLOCK = 16


class Identifier(nn.Module):
    """The paper's f([m, e, metadata]). A score above 0 prefers the entity to nobody."""

    def __init__(self, width: int, hidden: int = 64) -> None:
        super().__init__()
        self.mention, self.entity, self.product = (Linear(width, hidden) for _ in range(3))
        self.distance = nn.Embedding(_STATIC + 1, hidden)
        nn.init.normal_(self.distance.weight, std=0.2)
        self.output = nn.Sequential(nn.ReLU(inplace=True), Linear(hidden, 1))

    def forward(self, mentions: Tensor, memory: Tensor, distance: Tensor | None = None) -> Tensor:
        """mentions: (n_mentions, width)
        memory:   (n_entities, width), or (n_mentions, n_entities, width) as it stood at each mention
        returns:  (n_mentions, n_entities)
        """
        metadata = self.distance.weight[_STATIC] if distance is None else self.distance(distance)
        product = mentions[:, None] * memory
        hidden = self.product(product).add_(self.mention(mentions)[:, None]).add_(self.entity(memory)).add_(metadata)
        scores: Tensor = self.output(hidden)[..., 0] + product.sum(-1) / product.shape[-1] ** 0.5
        return scores


class Memory(NamedTuple):
    """Each entity's vector (n_entities, width), and the number of mentions that it averages (n_entities,)."""

    vectors: Tensor
    weights: Tensor


def hybrid_scores(identifier: Identifier, mentions: Tensor, initial: Tensor, start: Memory, assigned: Tensor) -> Tensor:
    """Average the scores against the initial memory and against a running mean that goes on from `start`.

    Given the assignments, the running mean is a cumulative sum, so no loop over mentions is needed.

    initial:  (n_entities, width)
    assigned: (n_mentions, n_entities) in 0..1
    """
    added = assigned[..., None] * mentions[:, None]
    totals = _sums_before(added.flatten(1), (start.vectors * start.weights[:, None]).flatten()).view_as(added)
    memory = totals / (start.weights + assigned.cumsum(0) - assigned)[..., None]
    gap = nodes_since(assigned > 0.5)
    distance = torch.where(gap > len(gap), NEVER_SEEN, bucket(gap - 1))
    scores: Tensor = (identifier(mentions, initial) + identifier(mentions, memory, distance)) / 2
    return scores


def _sums_before(rows: Tensor, start: Tensor) -> Tensor:
    """A cumulative sum that leaves out each row itself. By blocks it is several times as fast as `cumsum`."""
    blocks = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _BLOCK)).unflatten(0, (-1, _BLOCK))
    sums = blocks.sum(1, keepdim=True)
    earlier = rows.new_ones(_BLOCK, _BLOCK).tril(-1).expand(len(blocks), -1, -1)
    return torch.baddbmm(start + sums.cumsum(0) - sums, earlier, blocks).flatten(0, 1)[: len(rows)]


def nodes_since(marked: Tensor) -> Tensor:
    """For each row and column, how many rows back the column was last marked; more than n_rows if never."""
    rows = torch.arange(len(marked), device=marked.device)[:, None]
    never = -len(marked) - 1
    latest = torch.where(marked, rows, never).cummax(0).values
    return rows - nn.functional.pad(latest, (0, 0, 1, 0), value=never)[:-1]
