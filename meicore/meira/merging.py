"""After a first linking, find the rivals that turn out to be someone already known by another name.

A name says little alone, but with its pronouns and speeches it shows that `Mr. Lockwood` is the narrator, or that
`Mr. Woodhouse` is `her father`.
"""

from collections import Counter
from itertools import product
from math import inf

from meicore.meira.affinity import Affinity
from meicore.meira.claims import Claim, Claims
from meicore.meira.linker import Links
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import NARRATOR, Roster
from meicore.text.names import Likeness
from meicore.text.pronouns import Pronoun

# The mean probability of coreference that two groups of columns need in order to join.
_NEEDED = 0.5
_NEEDED_FOR_NARRATOR = 0.08
"""Little, if the narration never calls the other by name, he or she. If it often does, no amount will do."""
_NEEDED_FOR_TWO_NAMES = 0.62
"""Much, since two people who often talk together are easily confused, and the mistake would run through a book."""
_WELL_NAMED = 3
_STRAY_MENTIONS, _STRAY_SHARE = 3, 0.05
_PRIOR_WEIGHT, _WEIGHT_A_NAMING = 0.2, 0.5
"""Two common names for one person would often meet, so a single meeting proves little."""


def find_mergers(reading: MeiraReading, roster: Roster, claims: Claims, links: Links) -> dict[int, int]:
    """The column that each such rival should join. Members of the cast never join each other."""
    judge = _Judge(reading, roster, claims, links)
    groups = {column: [column] for column in range(claims.columns)}
    for one, other in sorted(judge.affinity.pairs(), key=lambda pair: -judge.margin([pair[0]], [pair[1]])):
        ours, theirs = groups[one], groups[other]
        if ours is not theirs and judge.margin(ours, theirs) >= 0 and not judge.clash(ours, theirs):
            joined = sorted(ours + theirs)
            groups.update(dict.fromkeys(joined, joined))
    return {column: group[0] for column, group in groups.items() if group[0] != column}


class _Judge:
    def __init__(self, reading: MeiraReading, roster: Roster, claims: Claims, links: Links) -> None:
        self._roster, self._claims = roster, claims
        members, nodes = links.columns.masked_fill(links.odds < 0.5, -1), reading.nodes
        self.affinity = Affinity(reading, members)
        in_third_person = (nodes.quoted == 0) & (nodes.kind != Pronoun.I) & (nodes.kind != Pronoun.YOU)
        self._mentions, self._narrated = Counter(members.tolist()), Counter(members[in_third_person].tolist())
        self._named = Counter(claims.rows[claims.rows[:, 2] == Claim.NAMED, 1].tolist())
        self._narrator = next((column for column, names in enumerate(claims.names) if NARRATOR in names), None)

    def margin(self, ours: list[int], theirs: list[int]) -> float:
        doubt = _PRIOR_WEIGHT + _WEIGHT_A_NAMING * self._fewest_namings(ours, theirs)
        return self.affinity.between(ours, theirs, prior_weight=doubt) - self._needed(ours, theirs)

    def clash(self, ours: list[int], theirs: list[int]) -> bool:
        claims = self._claims
        our_names, their_names = ([name for column in side for name in claims.names[column]] for side in (ours, theirs))
        in_cast = sum(side[0] < claims.cast_size for side in (ours, theirs))
        if in_cast == 2 or (in_cast and not claims.outsiders.isdisjoint(our_names + their_names)):
            return True
        return any(self._roster.likeness(*pair) == Likeness.CLASH for pair in product(our_names, their_names))

    def _needed(self, ours: list[int], theirs: list[int]) -> float:
        if self._narrator in ours + theirs:
            other = theirs if self._narrator in ours else ours
            narrated = _total(self._narrated, other)
            if narrated > max(_STRAY_MENTIONS, _STRAY_SHARE * _total(self._mentions, other)):
                return inf
            return _NEEDED_FOR_NARRATOR if narrated <= 1 else _NEEDED
        return _NEEDED_FOR_TWO_NAMES if self._fewest_namings(ours, theirs) >= _WELL_NAMED else _NEEDED

    def _fewest_namings(self, ours: list[int], theirs: list[int]) -> int:
        return min(_total(self._named, side) for side in (ours, theirs))


def _total(counts: Counter[int], columns: list[int]) -> int:
    return sum(counts[column] for column in columns)
