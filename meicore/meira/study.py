"""All the linking done on one reading, with what is worth keeping from one cast to the next."""

from collections.abc import Hashable, Sequence

from meicore.meira.claims import Claims, stake_claims
from meicore.meira.described import described_entities
from meicore.meira.linker import Linker, Links
from meicore.meira.merging import find_mergers
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import Roster
from meicore.meira.weights import Weights
from meicore.model import Progress, no_progress
from meicore.story import Entity, Mention, Span, Voice


class Study:
    def __init__(self, reading: MeiraReading, weights: Weights) -> None:
        self.reading, self.roster = reading, Roster(reading)
        self._linker = Linker(reading, weights.network, weights.referee)
        self._described = list(described_entities(reading, self.roster))
        self._known_as: dict[frozenset[str], dict[Hashable, str]] = {}
        """For each cast, the entity that each rival joined when the whole story was last linked."""

    def link(
        self,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
        *,
        hybrid: bool,
        progress: Progress = no_progress,
    ) -> tuple[Links, Claims]:
        """Link once, merge the rivals that prove to be someone known, and link again."""
        everything = slice(0, len(self.reading))
        rows = everything if within is None else self._linker.with_context(self.reading.starting_in(within))
        claims = stake_claims(self.reading, self.roster, cast, decisions, voices, self._described)
        ids = frozenset(entity.id for entity in cast)
        if rows != everything and ids in self._known_as:
            # A page alone may not show who a name is, and should agree with the rest of the book.
            claims = claims.merged(_earlier_mergers(claims, cast, self._known_as[ids]))
            return self._linker.link(claims, rows, hybrid=hybrid), claims
        links = self._linker.link(claims, rows, hybrid=hybrid, progress=progress)
        mergers = find_mergers(self.reading, self.roster, claims, links)
        if rows == everything:
            joined = {rival: column for rival, column in mergers.items() if column < len(cast)}
            self._known_as[ids] = {claims.label(rival): cast[column].id for rival, column in joined.items()}
        if mergers:
            claims = claims.merged(mergers)
            links = self._linker.link(claims, rows, hybrid=hybrid, progress=progress)
        return links, claims


def _earlier_mergers(claims: Claims, cast: Sequence[Entity], known_as: dict[Hashable, str]) -> dict[int, int]:
    column_of = {entity.id: column for column, entity in enumerate(cast)}
    return {
        rival: column_of[known_as[claims.label(rival)]]
        for rival in range(len(cast), claims.columns)
        if claims.label(rival) in known_as and claims.outsiders.isdisjoint(claims.names[rival])
    }
