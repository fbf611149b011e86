"""The nodes that people have settled, through pins, decisions and voices."""

from collections.abc import Sequence

import torch

from meicore.meira.nodes import SPEAKER
from meicore.meira.reading import MeiraReading
from meicore.story import Entity, Mention, Role, Span, Status, Voice
from meicore.text.names import core_of, words_of
from meicore.text.pronouns import Pronoun

NOBODY = -1
_LONGEST_MENTION = 600
"""In characters: how far before a span to look for a node that overlaps it."""


def decided_nodes(reading: MeiraReading, cast: Sequence[Entity], decisions: Sequence[Mention]) -> dict[int, int]:
    """Each pinned or decided node's column in the cast, or NOBODY. A rejection says nothing of who anyone is."""
    column_of = {entity.id: column for column, entity in enumerate(cast)}
    exact = reading.node_by_span
    fixed: dict[int, int] = {}
    owned = [(pin, column) for column, entity in enumerate(cast) for pin in entity.pins]
    owned += [(d.span, column_of.get(d.entity or "", NOBODY)) for d in decisions if d.status != Status.REJECTED]
    for span, column in sorted(owned, key=lambda pair: pair[0] in exact):
        if (node := node_at(reading, span)) is not None:
            fixed[node] = column
    return fixed


def voiced_nodes(reading: MeiraReading, cast: Sequence[Entity], voices: Sequence[Voice]) -> dict[int, int]:
    """The column of each I, you and quotation that a voice covers."""
    column_of = {entity.id: column for column, entity in enumerate(cast)}
    fixed: dict[int, int] = {}
    for voice in sorted(voices, key=lambda voice: voice.span.start - voice.span.end):
        rows = reading.starting_in(voice.span)
        nodes = reading.nodes.select(rows)
        kinds = (Pronoun.YOU,) if voice.role == Role.ADDRESSEE else (Pronoun.I, SPEAKER)
        # A letter may have no quotation marks, and then the speeches in it are other people's.
        quoted = voice.role != Role.NARRATOR and 2 * int(nodes.quoted.sum()) > len(nodes.quoted)
        covered = torch.isin(nodes.kind, torch.tensor(kinds)) & (nodes.quoted == quoted)
        fixed |= dict.fromkeys(
            (covered.nonzero()[:, 0] + rows.start).tolist(), column_of.get(voice.entity or "", NOBODY)
        )
    return fixed


def node_at(reading: MeiraReading, span: Span) -> int | None:
    """The proposed mention that stands for a span, which a user may have drawn with other edges."""
    if span in reading.node_by_span:
        return reading.node_by_span[span]
    rows = reading.starting_in(Span(span.start - _LONGEST_MENTION, span.end))
    nearby = [Span(*edges) for edges in reading.spans[rows].tolist()]
    head = _head(reading, span)
    alike = [near for near in nearby if near.overlaps(span) and near in reading.node_by_span]
    alike = [near for near in alike if _head(reading, near) == head]
    closest = min(alike, key=lambda near: abs(near.start - span.start) + abs(near.end - span.end), default=None)
    return reading.node_by_span[closest] if closest else None


def _head(reading: MeiraReading, span: Span) -> list[str]:
    return [word.removesuffix("'s") for word in core_of(words_of(reading.story.text[span.start : span.end]))[-1:]]
