"""After a first linking, find the rivals that turn out to be someone already known by another name.

A name says little alone, but with its pronouns and speeches it shows that `Mr. Lockwood` is the narrator, or that
`Mr. Woodhouse` is `her father`.
"""

from itertools import product

from meicore.meira.affinity import Affinity
from meicore.meira.claims import Claims
from meicore.meira.linker import Links
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import Roster
from meicore.text.names import Likeness

_NEEDED = 0.4
_PRIOR_WEIGHT = 1.0


def find_mergers(reading: MeiraReading, roster: Roster, claims: Claims, links: Links) -> dict[int, int]:
    """The column that each such rival should join. Members of the cast never join each other."""
    affinity = Affinity(reading, links.columns.masked_fill(links.odds < 0.5, -1))
    groups = {column: [column] for column in range(claims.columns)}

    def belief(one: int, other: int) -> float:
        return affinity.between(groups[one], groups[other], prior_weight=_PRIOR_WEIGHT)

    def clash(one: int, other: int) -> bool:
        ours, theirs = ([name for column in groups[side] for name in claims.names[column]] for side in (one, other))
        members = sum(groups[side][0] < claims.cast_size for side in (one, other))
        if members == 2 or (members and not claims.outsiders.isdisjoint(ours + theirs)):
            return True
        return any(roster.likeness(*pair) == Likeness.CLASH for pair in product(ours, theirs))

    likely = sorted((pair for pair in affinity.pairs() if belief(*pair) >= _NEEDED), key=lambda pair: -belief(*pair))
    for one, other in likely:
        if groups[one] is not groups[other] and belief(one, other) >= _NEEDED and not clash(one, other):
            joined = sorted(groups[one] + groups[other])
            groups.update(dict.fromkeys(joined, joined))
    return {column: group[0] for column, group in groups.items() if group[0] != column}
