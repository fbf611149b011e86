"""What a baseline is given: a reading, and each entity's designative phrase as a vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from meicore.meira.fixed import NOBODY, decided_nodes, voiced_nodes
from meicore.meira.lookup import guess, look_up
from meicore.meira.network import Network
from meicore.meira.nodes import SPEAKER
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import NARRATOR, Roster
from meicore.meira.study import Study
from meicore.story import Entity, Mention, Span, Voice

STAGE = "Linking mentions to the cast"
_DETECTED = 0.5
_CONTEXT = 2048
"""How many nodes before a range are linked too, since each choice depends on the last: about 11,000 words."""


class Choices(NamedTuple):
    """For each node of a task's rows: its column in the cast or NOBODY, and how sure that is, from 0 to 1."""

    columns: Tensor
    odds: Tensor


@dataclass(frozen=True)
class Task:
    reading: MeiraReading
    network: Network
    cast: Sequence[Entity]
    rows: slice
    """The nodes to link."""
    placed: Tensor
    """(n_placed,) the columns of the entities whose phrase, pin or decision was found."""
    vectors: Tensor
    """(n_placed, identity_width)"""
    designated: dict[int, int]
    """Each placed entity's most typical node, not before the rows if it can be, and its column."""
    fixed: dict[int, int]
    """The column, or NOBODY, of each node that a pin, a decision or a voice settles."""
    decided: dict[int, int]
    """The same without the pins, which only say where a phrase stands."""


def set_task(
    study: Study,
    network: Network,
    cast: Sequence[Entity],
    decisions: Sequence[Mention] = (),
    voices: Sequence[Voice] = (),
    within: Span | None = None,
) -> Task:
    """An entity's vector is the mean of its pins, or else of its phrase's occurrences, and of its decided mentions."""
    reading = study.reading
    pinned = decided_nodes(reading, cast, ())
    fixed = voiced_nodes(reading, cast, voices) | decided_nodes(reading, cast, decisions)
    decided = {node: column for node, column in fixed.items() if pinned.get(node) != column}
    wanted = reading.starting_in(within) if within else slice(0, len(reading))
    rows = slice(max(0, wanted.start - _CONTEXT), wanted.stop)
    placed, designated = [], {}
    vectors = torch.zeros(len(cast), reading.identities.shape[1])
    for column, entity in enumerate(cast):
        phrase = _owned(pinned, column) or _occurrences(study.roster, entity)
        if nodes := [node for node in phrase if fixed.get(node, column) == column] + _owned(decided, column):
            vectors[column] = reading.identities[nodes].float().mean(0)
            nearby = [node for node in nodes if node >= rows.start] or nodes
            likeness = torch.cosine_similarity(reading.identities[nearby].float(), vectors[column])
            designated[nearby[int(likeness.argmax())]] = column
            placed.append(column)
    columns = torch.tensor(placed, dtype=torch.long)
    return Task(reading, network, cast, rows, columns, vectors[columns], designated, fixed, decided)


def detected(reading: MeiraReading, rows: slice) -> Tensor:
    """Which nodes are linked at all: likely mentions, and quotations, which stand for their speakers."""
    return (reading.mention_odds[rows] > _DETECTED) | (reading.nodes.kind[rows] == SPEAKER)


def nobody(task: Task) -> Choices:
    size = task.rows.stop - task.rows.start
    return Choices(torch.full((size,), NOBODY), torch.ones(size))


def _owned(columns: dict[int, int], column: int) -> list[int]:
    return [node for node, owner in columns.items() if owner == column]


def _occurrences(roster: Roster, entity: Entity) -> list[int]:
    """The phrase as typed, or else the nearest thing to it. A narrator's phrase is also `I`."""
    narrating = roster.named.get(NARRATOR, []) if entity.narrator else []
    for find in (look_up, guess):
        found = [find(roster, phrase) for phrase in (entity.name, *entity.aliases)]
        named = [node for names, _ in found for name in names for node in roster.named[name]]
        described = [node for _, wordings in found for wording in wordings for node in roster.described[wording]]
        if nodes := sorted({*named, *described, *narrating}):
            return nodes
    return []
