"""All the linking done on one reading, with what is worth keeping from one cast to the next."""

from collections.abc import Sequence
from functools import lru_cache

from meicore.meira.claims import Claims, stake_claims
from meicore.meira.graph import build_graph
from meicore.meira.linker import Linker, Links
from meicore.meira.merging import find_mergers
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import Roster
from meicore.meira.weights import Weights
from meicore.model import Progress, no_progress
from meicore.story import Entity, Mention, Span, Voice
from meicore.text.names import Name

_KEPT_GRAPHS = 3


class Study:
    def __init__(self, reading: MeiraReading, weights: Weights) -> None:
        self.reading, self.roster = reading, Roster(reading)
        graphs = lru_cache(_KEPT_GRAPHS)(lambda start, stop: build_graph(reading, slice(start, stop)))
        self._linker = Linker(reading, graphs, weights.network, weights.referee)
        self._known_as: dict[frozenset[str], dict[Name, str]] = {}
        """For each cast, the entity that each name went to when the whole story was last linked."""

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
        claims = stake_claims(self.reading, self.roster, cast, decisions, voices)
        everything = slice(0, len(self.reading))
        rows = everything if within is None else self._linker.with_context(self.reading.starting_in(within))
        ids = frozenset(entity.id for entity in cast)
        if rows != everything and ids in self._known_as:
            # A page alone may not show who a name is, and should agree with the rest of the book.
            claims = claims.merged(_earlier_mergers(claims, cast, self._known_as[ids]))
            return self._linker.link(claims, rows, hybrid=hybrid), claims
        links = self._linker.link(claims, rows, hybrid=hybrid, progress=progress)
        if mergers := find_mergers(self.reading, self.roster, claims, links):
            claims = claims.merged(mergers)
            links = self._linker.link(claims, rows, hybrid=hybrid, progress=progress)
        if rows == everything:
            self._known_as[ids] = {
                name: entity.id for entity, names in zip(cast, claims.names, strict=False) for name in names
            }
        return links, claims


def _earlier_mergers(claims: Claims, cast: Sequence[Entity], known_as: dict[Name, str]) -> dict[int, int]:
    column_of = {entity.id: column for column, entity in enumerate(cast)}
    return {
        rival: column_of[known_as[names[0]]]
        for rival, names in enumerate(claims.names[len(cast) :], len(cast))
        if known_as.get(names[0]) in column_of and claims.outsiders.isdisjoint(names)
    }
