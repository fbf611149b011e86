"""An annotation together with all else that a desk or a gold version knows, so that moving it loses nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from meicore.story import Annotation, Mention, Span, Status


class Origin(NamedTuple):
    annotator: str | None = None
    annotator_id: str | None = None
    """Tells apart two people of one name, and outlasts a change of name."""
    changed_at: datetime | None = None
    gold: str | None = None
    """The name, if this is a gold version."""
    began_as: tuple[str, ...] = ()
    """The models whose suggestions a gold version's annotator had been shown."""


class Seat(NamedTuple):
    number: int
    colour: int | None = None


@dataclass(frozen=True, slots=True)
class Work:
    annotation: Annotation
    origin: Origin = field(default_factory=Origin)
    seats: Mapping[str, Seat] = field(default_factory=dict)
    reviews: Mapping[str, tuple[Span, ...]] = field(default_factory=dict)
    """For the entities whose reviewed passages are not those of the whole cast."""
    ruled_out: Mapping[Span, frozenset[str]] = field(default_factory=dict)
    """Whom each "someone else" decision excludes. A suggestion of a later entity may stand on the same span."""
    dormant: tuple[Mention, ...] = ()
    """Decisions for entities that have left the cast."""

    @property
    def has_decisions(self) -> bool:
        annotation = self.annotation
        statuses = {m.status for m in annotation.mentions} | {voice.status for voice in annotation.voices}
        return bool(statuses - {Status.SUGGESTED} or annotation.reviewed or self.reviews or self.ruled_out)

    def reviewed_for(self, entity: str) -> tuple[Span, ...]:
        return self.reviews.get(entity, self.annotation.reviewed)
