"""After a first linking, find the rivals that turn out to be someone already known by another name.

A name says little alone, but with its pronouns and speeches it shows that `Mr. Lockwood` is the narrator, or that
`Mr. Woodhouse` is `her father`.
"""

from itertools import product

import torch

from meicore.meira.affinity import Affinity
from meicore.meira.claims import Claims
from meicore.meira.linker import Links
from meicore.meira.nodes import CAPITALISED
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import NARRATOR, Roster
from meicore.text.names import Likeness
from meicore.text.pronouns import Pronoun

# The mean probability of coreference that two columns need in order to join.
_NEEDED = 0.35
_NEEDED_FOR_NARRATOR = 0.14
"""Little is needed of someone who is spoken to, but whom the narration never calls by name, he or she."""
_MOST_NARRATED = 0.15
_PRIOR_WEIGHT = 1.0


def find_mergers(reading: MeiraReading, roster: Roster, claims: Claims, links: Links) -> dict[int, int]:
    """The column that each such rival should join. Members of the cast never join each other."""
    members = links.columns.masked_fill(links.odds < 0.5, -1)
    affinity, unnarrated = Affinity(reading, members), _unnarrated(reading, members)
    narrators = {column for column, names in enumerate(claims.names) if NARRATOR in names}
    groups = {column: [column] for column in range(claims.columns)}

    def margin(one: int, other: int) -> float:
        is_narrator = (one in narrators and other in unnarrated) or (other in narrators and one in unnarrated)
        needed = _NEEDED_FOR_NARRATOR if is_narrator else _NEEDED
        return affinity.between(groups[one], groups[other], prior_weight=_PRIOR_WEIGHT) - needed

    for one, other in sorted(affinity.pairs(), key=lambda pair: -margin(*pair)):
        ours, theirs = groups[one], groups[other]
        if ours is not theirs and margin(one, other) >= 0 and not _clash(roster, claims, ours, theirs):
            joined = sorted(ours + theirs)
            groups.update(dict.fromkeys(joined, joined))
    return {column: group[0] for column, group in groups.items() if group[0] != column}


def _unnarrated(reading: MeiraReading, members: torch.Tensor) -> set[int]:
    kinds = torch.tensor([Pronoun.HE, Pronoun.SHE, Pronoun.THEY, Pronoun.WE, Pronoun.NONE, CAPITALISED])
    narrated = torch.isin(reading.nodes.kind, kinds) & (reading.nodes.quoted == 0)
    columns = members[members >= 0]
    shares = columns.bincount(narrated[members >= 0].float()) / columns.bincount()
    return set((shares <= _MOST_NARRATED).nonzero()[:, 0].tolist())


def _clash(roster: Roster, claims: Claims, ours: list[int], theirs: list[int]) -> bool:
    our_names, their_names = ([name for column in side for name in claims.names[column]] for side in (ours, theirs))
    in_cast = sum(side[0] < claims.cast_size for side in (ours, theirs))
    if in_cast == 2 or (in_cast and not claims.outsiders.isdisjoint(our_names + their_names)):
        return True
    return any(roster.likeness(*pair) == Likeness.CLASH for pair in product(our_names, their_names))
