"""Rank nodes by how many wrong tags a person's decision on each is expected to put right."""

from collections.abc import Sequence

import torch
from torch import Tensor

from meicore.meira.linker import Links
from meicore.meira.mentions import mention_at
from meicore.meira.pairs import REACH, earlier_nodes
from meicore.meira.reading import MeiraReading
from meicore.model import Doubt
from meicore.story import Entity, Mention

MAX_DOUBTS = 200
_SMALLEST_GAIN = 0.05
_BLOCK = 4096


def list_doubts(
    reading: MeiraReading, cast: Sequence[Entity], decisions: Sequence[Mention], links: Links
) -> list[Doubt]:
    settled = reading.node_by_span
    links.risk[[settled[decision.span] for decision in decisions if decision.span in settled]] = 0
    return [Doubt(mention_at(reading, cast, links, node), gain) for node, gain in _rank(reading, links)]


def _rank(reading: MeiraReading, links: Links) -> list[tuple[int, float]]:
    """Errors come in chains, so a doubtful node is worth the doubt that it shares with those it corefers with.

    Each choice is taken to settle its chain, so that the next goes to another.
    """
    risk = links.risk * reading.mention_odds
    gains = torch.cat([_gains(reading, links, risk, rows) for rows in torch.arange(len(reading)).split(_BLOCK)])
    ranked: list[tuple[int, float]] = []
    while len(ranked) < MAX_DOUBTS and len(gains) and gains.max() >= _SMALLEST_GAIN:
        node = int(gains.argmax())
        ranked.append((node, float(gains[node])))
        [others], [ties] = _chain(reading, links, torch.tensor([node]))
        touched = ties > 0
        risk[others[touched]] *= 1 - ties[touched]
        risk[node] = 0
        nearby = torch.arange(max(0, node - REACH), min(len(reading), node + REACH + 1))
        gains[nearby] = _gains(reading, links, risk, nearby)
    return ranked


def _gains(reading: MeiraReading, links: Links, risk: Tensor, rows: Tensor) -> Tensor:
    others, ties = _chain(reading, links, rows)
    # Given that one node of a chain is wrong, the rest are likelier to be.
    return risk[rows] * (1 + (ties * (2 * risk[others]).clamp(max=1)).sum(1))


def _chain(reading: MeiraReading, links: Links, rows: Tensor) -> tuple[Tensor, Tensor]:
    """returns: the nodes within reach on both sides of each row, and how likely each is to share its fate"""
    steps = torch.arange(REACH)
    reached = torch.cat([earlier_nodes(rows), rows[:, None] + 1 + steps], 1)
    others = reached.clamp(0, len(reading) - 1)
    logits = torch.cat([reading.same_entity[rows], reading.same_entity[others[:, REACH:], steps]], 1)
    alike = (reached == others) & (links.columns[others] == links.columns[rows, None])
    return others, logits.float().sigmoid() ** 2 * alike
