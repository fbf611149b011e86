"""What the wording and people's decisions say, before any linking, about who each node is.

Columns are the cast, then the story's other described entities, then its other named characters. Those compete for
mentions as hidden rivals, so that an entity's tags hardly depend on who else is in the cast.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from meicore.meira.fixed import NOBODY, decided_nodes, voiced_nodes
from meicore.meira.lookup import Wording, guess, look_up
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import NARRATOR, Roster
from meicore.story import NARRATOR_NAME, Entity, Mention, Voice
from meicore.text.names import Name, typed_name


class Claim(IntEnum):
    """Why a node may be an entity, strongest first."""

    FIXED = 0
    NAMED = 1
    NARRATES = 2
    DESIGNATED = 3
    """The most typical of the mentions that fit a typed description."""
    DESCRIBED = 4
    NAME_SHARED = 5
    NAME_RELATED = 6
    HEAD_SHARED = 7


LIKELY = Claim.NAME_SHARED
"""Claims up to this one are usually right, and seed the linking."""
Row = tuple[int, int, Claim]
Owners = dict[Name, set[int]]
_TYPED_VOTES, _OWNING_SHARE = 6, 0.25


@dataclass(frozen=True)
class Claims:
    rows: Tensor
    """(n_claims, 3): node, column or NOBODY, and claim; sorted by node."""
    cast_size: int
    names: list[list[Name]]
    """For each column."""
    described: list[Entity]
    """The rivals that have no name, in the columns after the cast."""
    outsiders: frozenset[Name]
    """Names that someone has said are nobody in the cast."""
    as_typed: dict[int, int]
    """The column of each undecided node that bears a cast member's very name, or is the chosen narrator's I."""

    @property
    def columns(self) -> int:
        return len(self.names)

    @property
    def placed(self) -> set[int]:
        return set(self.rows[self.rows[:, 2] <= LIKELY, 1].unique().tolist())

    def label(self, rival: int) -> Hashable:
        """What a rival is known by, whatever the cast."""
        return self.names[rival][0] if self.names[rival] else self.described[rival - self.cast_size].name

    def merged(self, mergers: Mapping[int, int]) -> Claims:
        """The claims once some columns have joined others."""
        targets = [mergers.get(column, column) for column in range(self.columns)]
        rows = self.rows.clone()
        rows[:, 1] = torch.tensor([*targets, NOBODY])[rows[:, 1]]
        names: list[list[Name]] = [[] for _ in targets]
        for target, own in zip(targets, self.names, strict=True):
            names[target] += own
        return replace(self, rows=rows, names=names)

    def between(self, start: int, stop: int) -> Tensor:
        first, last = self.rows[:, 0].numpy().searchsorted([start, stop])
        return self.rows[first:last]


def stake_claims(
    reading: MeiraReading,
    roster: Roster,
    cast: Sequence[Entity],
    decisions: Sequence[Mention] = (),
    voices: Sequence[Voice] = (),
    described: Sequence[Entity] = (),
) -> Claims:
    """Those of the `described` entities that the cast has no claim on become rivals."""
    typed, decided = _typed_names(cast), decided_nodes(reading, cast, decisions)
    fixed = voiced_nodes(reading, cast, voices) | decided
    rows: list[Row] = [(node, column, Claim.FIXED) for node, column in fixed.items()]
    wanted: Owners = defaultdict(set)
    for column, entity in enumerate(cast):
        names, wordings = _meanings(roster, entity, {name for name in typed if column not in typed[name]})
        rows += _description_claims(reading, roster, wordings, column, designate=not entity.pins)
        for name in names:
            wanted[name].add(column)
    rivals: list[Entity] = []
    claimed = {node for node, column, _ in rows if column != NOBODY}
    for entity in described:
        wordings = look_up(roster, entity.name)[1]
        if wordings and all(claimed.isdisjoint(roster.described[wording]) for wording in wordings):
            rows += _description_claims(reading, roster, wordings, len(cast) + len(rivals), designate=True)
            rivals.append(entity)
    owners = _owners(roster, wanted, decided)
    name_rows, names_by_column = _name_claims(roster, owners, len(cast) + len(rivals))
    name_rows = _follow_decided_narrators(roster, decided, name_rows)
    rows += [row for row in name_rows if row[2] > LIKELY or fixed.get(row[0], row[1]) == row[1]]
    table = torch.from_numpy(np.array(rows, dtype=np.int64).reshape(-1, 3))
    outsiders = frozenset(name for name, columns in owners.items() if columns == {NOBODY})
    as_typed = _as_typed(roster, {name: owners[name] for name in typed if name in owners}, fixed)
    return Claims(table[table[:, 0].argsort()], len(cast), names_by_column, rivals, outsiders, as_typed)


def _phrases(entity: Entity) -> list[str]:
    return [phrase for phrase in (entity.name, *entity.aliases) if phrase.strip().upper() != NARRATOR_NAME]


def _typed_names(cast: Sequence[Entity]) -> Owners:
    typed = defaultdict(set)
    for column, entity in enumerate(cast):
        if entity.narrator:
            typed[NARRATOR].add(column)
        for phrase in _phrases(entity):
            if name := typed_name(phrase):
                typed[name].add(column)
    return typed


def _as_typed(roster: Roster, typed: Owners, fixed: Mapping[int, int]) -> dict[int, int]:
    certain = {name: min(columns) for name, columns in typed.items() if len(columns) == 1 and name not in roster.shared}
    certain = {name: column for name, column in certain.items() if column != NOBODY}
    return {node: certain[name] for name in certain for node in roster.named.get(name, ()) if node not in fixed}


def _meanings(roster: Roster, entity: Entity, taken: set[Name]) -> tuple[list[Name], list[Wording]]:
    """Only an entity that nothing else places is guessed at, and never at a name that another has `taken`."""
    found = [look_up(roster, phrase) for phrase in _phrases(entity)]
    if not entity.pins and not any(names or wordings for names, wordings in found):
        guesses = (guess(roster, phrase) for phrase in _phrases(entity))
        found = [([name for name in names if name not in taken], wordings) for names, wordings in guesses]
    narrating = [NARRATOR] if entity.narrator and NARRATOR in roster.named else []
    return narrating + [name for names, _ in found for name in names], [w for _, wordings in found for w in wordings]


def _owners(roster: Roster, wanted: Owners, decided: Mapping[int, int]) -> Owners:
    """Decisions vote on whose each name is. One makes `Lizzy` hers everywhere; a typed name takes two to be shared."""
    owners = {}
    for name, nodes in roster.named.items():
        votes = Counter(decided[node] for node in nodes if node in decided) if decided else Counter()
        votes.update(dict.fromkeys(wanted.get(name, ()), _TYPED_VOTES))
        if columns := {column for column, count in votes.items() if count >= _OWNING_SHARE * max(votes.values())}:
            owners[name] = columns - {NOBODY} or columns
    return owners


def _follow_decided_narrators(roster: Roster, decided: Mapping[int, int], rows: list[Row]) -> list[Row]:
    """Where people have found several narrators, each I goes with the last that was decided, or else the first."""
    says_i = roster.named.get(NARRATOR, [])
    found = [decided[node] for node in says_i if node in decided]
    if len(set(found)) < 2:
        return rows
    narrators = accumulate(says_i, lambda last, node: decided.get(node, last), initial=found[0])
    others = set(says_i)
    return [row for row in rows if row[0] not in others] + [
        (node, column, Claim.NARRATES) for node, column in zip(says_i, list(narrators)[1:], strict=True)
    ]


def _description_claims(
    reading: MeiraReading, roster: Roster, wordings: list[Wording], column: int, *, designate: bool
) -> Iterator[Row]:
    nodes = torch.tensor([node for wording in wordings for node in roster.described[wording]], dtype=torch.long)
    if not len(nodes):
        return
    yield from ((node, column, Claim.DESCRIBED) for node in nodes.tolist())
    same_head = torch.isin(reading.nodes.head, reading.nodes.head[nodes]).nonzero()[:, 0]
    yield from ((node, column, Claim.HEAD_SHARED) for node in same_head.tolist())
    if designate:
        identities = torch.nn.functional.normalize(reading.identities[nodes].float())
        yield int(nodes[(identities @ identities.mean(0)).argmax()]), column, Claim.DESIGNATED


def _name_claims(roster: Roster, wanted: Owners, first_free: int) -> tuple[list[Row], list[list[Name]]]:
    """returns: the claims of every name in the story, and the names of each column, rivals included"""
    owners = {name: min(columns) for name, columns in wanted.items() if len(columns) == 1 and NOBODY not in columns}
    disputed = {name: columns for name, columns in wanted.items() if len(columns) > 1}
    apart = {name: NOBODY - at for at, name in enumerate(wanted) if name not in owners}
    rows = [(node, c, Claim.NAME_SHARED) for name in disputed for c in disputed[name] for node in roster.named[name]]
    names: list[list[Name]] = [[] for _ in range(first_free)]
    for group in roster.group(owners | apart):
        if any(name in disputed for name in group):
            continue
        column = next((owners[name] for name in group if name in owners), len(names))
        names[column : column + 1] = [group]
        for name in group:
            claim = _name_claim(roster, name, is_main=name == group[0] or name in owners)
            rows += [(node, column, claim) for node in roster.named[name]]
        related = {other for name in group for other in roster.relatives[name]}.difference(group)
        rows += [(node, column, Claim.NAME_RELATED) for name in related for node in roster.named[name]]
    return rows, names


def _name_claim(roster: Roster, name: Name, *, is_main: bool) -> Claim:
    """`Miss Bennet` is now one sister and now another, so context decides, unless she is mainly known by it."""
    if name in roster.shared:
        return Claim.NAME_SHARED if is_main else Claim.NAME_RELATED
    return Claim.NARRATES if name == NARRATOR else Claim.NAMED
