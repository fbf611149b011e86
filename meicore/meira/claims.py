"""What the wording and people's decisions say, before any linking, about who each node is.

Columns are the cast, then the story's other named characters. Those compete for mentions as hidden rivals, so that
an entity's tags hardly depend on who else is in the cast.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor

from meicore.meira.lookup import guess, look_up
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import NARRATOR, Roster
from meicore.story import NARRATOR_NAME, Entity, Mention, Span, Status
from meicore.text.names import Name, core_of, parse_name, words_of

NOBODY = -1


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


@dataclass(frozen=True)
class Claims:
    rows: Tensor
    """(n_claims, 3): node, column or NOBODY, and claim; sorted by node."""
    columns: int
    as_typed: dict[int, int]
    """The column of each node that bears a cast member's very name."""

    def between(self, start: int, stop: int) -> Tensor:
        first, last = torch.searchsorted(self.rows[:, 0].contiguous(), torch.tensor([start, stop])).tolist()
        return self.rows[first:last]


def stake_claims(reading: MeiraReading, roster: Roster, cast: Sequence[Entity], decisions: Sequence[Mention]) -> Claims:
    fixed = _fixed_nodes(reading, cast, decisions)
    rows: list[Row] = [(node, column, Claim.FIXED) for node, column in fixed.items()]
    wanted: dict[Name, set[int]] = defaultdict(set)
    typed = _typed_names(cast)
    for column, entity in enumerate(cast):
        pinned = [node for node, owner in fixed.items() if owner == column]
        for phrase in _phrases(entity):
            names, described = look_up(roster, phrase)
            if not (names or described or entity.pins):
                guessed, described = guess(roster, phrase)
                names = [name for name in guessed if typed.get(name, {column}) == {column}]
            for name in names:
                wanted[name].add(column)
            rows += _description_claims(reading, roster, described, column, pinned)
        if entity.narrator and NARRATOR in roster.named:
            wanted[NARRATOR].add(column)
    as_typed = {
        node: min(columns)
        for name, columns in typed.items()
        if len(columns) == 1 and name not in roster.shared
        for node in roster.named.get(name, ())
        if node not in fixed
    }
    name_rows, columns = _name_claims(roster, _names_taught(roster, fixed) | wanted, len(cast))
    rows += [row for row in name_rows if row[2] > LIKELY or fixed.get(row[0], row[1]) == row[1]]
    return Claims(torch.tensor(sorted(set(rows)), dtype=torch.long).reshape(-1, 3), columns, as_typed)


def node_at(reading: MeiraReading, span: Span) -> int | None:
    """The proposed mention that best stands for a span, which a user may have drawn differently."""
    starts, ends = reading.spans.T
    shared = (ends.clamp(max=span.end) - starts.clamp(min=span.start)).clamp(min=0) * (reading.mention_odds > 0)
    candidates = shared.nonzero()[:, 0]
    head = _head(reading.story.text[span.start : span.end])
    for node in candidates[(shared / (ends - starts + span.end - span.start))[candidates].argsort(descending=True)]:
        if _head(reading.story.text[starts[node] : ends[node]]) == head:
            return int(node)
    return None


def _head(wording: str) -> list[str]:
    return core_of(words_of(wording.removesuffix("'s").removesuffix("’s")))[-1:]


def _phrases(entity: Entity) -> list[str]:
    return [phrase for phrase in (entity.name, *entity.aliases) if phrase.strip().upper() != NARRATOR_NAME]


def _typed_names(cast: Sequence[Entity]) -> dict[Name, set[int]]:
    typed = defaultdict(set)
    for column, entity in enumerate(cast):
        for phrase in _phrases(entity):
            if name := parse_name(phrase, any_case=True):
                typed[name].add(column)
    return typed


def _fixed_nodes(reading: MeiraReading, cast: Sequence[Entity], decisions: Sequence[Mention]) -> dict[int, int]:
    column_of = {entity.id: column for column, entity in enumerate(cast)}
    exact = {Span(*span): node for node, span in enumerate(reading.spans.tolist())} if decisions else {}
    # A rejection is about one exact span, and yields to the span that was drawn in its place.
    fixed = {exact[d.span]: NOBODY for d in decisions if d.status == Status.REJECTED and d.span in exact}
    owned = [(pin, column) for column, entity in enumerate(cast) for pin in entity.pins]
    owned += [(d.span, column_of.get(d.entity or "", NOBODY)) for d in decisions if d.status != Status.REJECTED]
    for span, column in owned:
        if (node := exact[span] if span in exact else node_at(reading, span)) is not None:
            fixed[node] = column
    return fixed


def _names_taught(roster: Roster, fixed: dict[int, int]) -> dict[Name, set[int]]:
    """Whoever was once said to be `Lizzy` is taken to be her elsewhere too."""
    taught = {name: {fixed[node] for node in nodes if node in fixed} for name, nodes in roster.named.items()}
    return {name: columns - {NOBODY} for name, columns in taught.items() if columns - {NOBODY}}


def _description_claims(
    reading: MeiraReading, roster: Roster, wordings: list[tuple[str, ...]], column: int, pinned: list[int]
) -> Iterator[Row]:
    nodes = torch.tensor([node for wording in wordings for node in roster.described[wording]], dtype=torch.long)
    if not len(nodes):
        return
    yield from ((node, column, Claim.DESCRIBED) for node in nodes.tolist())
    same_head = torch.isin(reading.nodes.head, reading.nodes.head[nodes]).nonzero()[:, 0]
    yield from ((node, column, Claim.HEAD_SHARED) for node in same_head.tolist())
    if not pinned:
        identities = torch.nn.functional.normalize(reading.identities[nodes].float())
        yield int(nodes[(identities @ identities.mean(0)).argmax()]), column, Claim.DESIGNATED


def _name_claims(roster: Roster, wanted: dict[Name, set[int]], cast_size: int) -> tuple[list[Row], int]:
    """returns: the claims of every name in the story, and the number of columns with the rivals"""
    owners = {name: min(columns) for name, columns in wanted.items() if len(columns) == 1}
    disputed = {name: columns for name, columns in wanted.items() if len(columns) > 1}
    rows = [
        (node, column, Claim.NAME_SHARED)
        for name, columns in disputed.items()
        for column in columns
        for node in roster.named[name]
    ]
    rivals = cast_size
    for group in roster.group(owners | {name: NOBODY - at for at, name in enumerate(disputed)}):
        if any(name in disputed for name in group):
            continue
        column = next((owners[name] for name in group if name in owners), rivals)
        rivals += column == rivals
        for name in group:
            claim = Claim.NARRATES if name == NARRATOR else Claim.NAME_SHARED if name in roster.shared else Claim.NAMED
            rows += [(node, column, claim) for node in roster.named[name]]
        related = {other for name in group for other in roster.relatives[name]}.difference(group)
        rows += [(node, column, Claim.NAME_RELATED) for name in related for node in roster.named[name]]
    return rows, rivals
