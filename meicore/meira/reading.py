"""A reading: a story's proposed mentions and quotations, and how they bear on each other."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import torch
from torch import Tensor

from meicore.meira.nodes import SPEAKER, Nodes
from meicore.story import Span, Story


@dataclass(frozen=True, eq=False)
class MeiraReading:
    """Each tensor has a row for each node, and lives on the CPU."""

    story: Story
    read_to: int
    nodes: Nodes
    spans: Tensor
    """(n_nodes, 2) offsets in the story."""
    mention_odds: Tensor
    """The probability that the span is a mention; 0 for a quotation."""
    traits: Tensor
    identities: Tensor
    antecedents: Tensor
    same_entity: Tensor
    speaks: Tensor
    """Those three are bands of logits from `PairScorer`."""

    def __len__(self) -> int:
        return len(self.spans)

    def __bool__(self) -> bool:
        """A story with nobody in it has still been read."""
        return True

    @cached_property
    def node_by_span(self) -> dict[Span, int]:
        """Mentions only."""
        rows = enumerate(zip(self.spans.tolist(), self.nodes.kind.tolist(), strict=True))
        return {Span(*edges): node for node, (edges, kind) in rows if kind != SPEAKER}

    def starting_in(self, span: Span) -> slice:
        return slice(*self.spans[:, 0].numpy().searchsorted(span).tolist())

    def tensors(self) -> dict[str, Tensor]:
        return {"nodes": torch.stack(self.nodes, 1), **{name: getattr(self, name) for name in _COLUMNS}}


_COLUMNS = [field.name for field in fields(MeiraReading)][3:]


def from_tensors(story: Story, read_to: int, tensors: dict[str, Tensor]) -> MeiraReading:
    return MeiraReading(story, read_to, Nodes(*tensors["nodes"].T.contiguous()), *(tensors[name] for name in _COLUMNS))


def join_readings(parts: Sequence[MeiraReading]) -> MeiraReading:
    """Consecutive stretches of one story."""
    if len(parts) == 1:
        return parts[0]
    tables = [part.tensors() for part in parts]
    joined = {name: torch.cat([table[name] for table in tables]) for name in tables[0]}
    return from_tensors(parts[0].story, parts[-1].read_to, joined)
