"""Suggest a cast: the story's named characters, its narrator, and those known only by a description."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import torch

from meicore.meira.claims import NOBODY
from meicore.meira.linker import Links
from meicore.meira.lookup import DETERMINERS
from meicore.meira.pairs import REACH
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import NARRATOR, Roster
from meicore.model import Suggestion
from meicore.story import NARRATOR_NAME, Entity
from meicore.text.names import Name

MAX_SUGGESTIONS = 20
_NAMED_CANDIDATES, _DESCRIBED_CANDIDATES = 30, 10
_SMALLEST_SHARE = 0.01
"""Of the most mentioned entity's count."""


def suggest_cast(reading: MeiraReading, roster: Roster, link: Callable[[Sequence[Entity]], Links]) -> list[Suggestion]:
    groups = sorted(roster.group({}), key=lambda group: -sum(len(roster.named[name]) for name in group))
    cast = [_named_entity(reading, roster, group) for group in groups[:_NAMED_CANDIDATES]]
    links = link(cast)
    if described := list(_described_entities(reading, roster, links)):
        cast += described
        links = link(cast)
    counts = Counter(links.columns[links.shown(reading, len(cast))].tolist()).most_common()
    fewest = max(min(2, len(reading) // 20), _SMALLEST_SHARE * counts[0][1]) if counts else 0
    distinct: dict[str, Suggestion] = {}
    for column, count in counts:
        if count >= fewest:
            distinct.setdefault(cast[column].name.casefold(), Suggestion(cast[column], count))
    return list(distinct.values())[:MAX_SUGGESTIONS]


def _named_entity(reading: MeiraReading, roster: Roster, group: list[Name]) -> Entity:
    names = [name for name in group if name != NARRATOR]
    if not names:
        return Entity(NARRATOR_NAME)
    best, *others = sorted(names, key=lambda name: name in roster.shared)
    aliases = [_usual_wording(reading, roster.named[name]) for name in others if name not in roster.shared]
    return Entity(_usual_wording(reading, roster.named[best]), aliases=tuple(aliases), narrator=NARRATOR in group)


def _described_entities(reading: MeiraReading, roster: Roster, links: Links) -> Iterator[Entity]:
    """Descriptions that no named character takes, and that later mentions keep pointing back to."""
    unowned = (links.columns == NOBODY) & (reading.mention_odds > 0.5)
    wordings = [words for words in roster.described if 1 < len(words) <= 4 and words[0] in DETERMINERS]
    wordings.sort(key=lambda words: (-len(roster.described[words]), words[0] != "the"))
    taken: list[torch.Tensor] = []
    for words in wordings[: 10 * _DESCRIBED_CANDIDATES]:
        nodes = torch.tensor(roster.described[words])
        recurs = len(nodes) > 1 or len(reading) < REACH
        if not recurs or unowned[nodes].float().mean() < 0.6 or _coreference(reading, nodes, nodes) < 0.5:
            continue
        if not any(_coreference(reading, nodes, others, unknown=0) > 0.5 for others in taken):
            taken.append(nodes)
            yield Entity(_usual_wording(reading, nodes.tolist()))
        if len(taken) == _DESCRIBED_CANDIDATES:
            return


def _coreference(reading: MeiraReading, ours: torch.Tensor, theirs: torch.Tensor, unknown: float = 1) -> float:
    """The mean probability that one of ours and one of theirs are the same, over the pairs within reach."""
    ours, theirs = ours[:500, None], theirs[:500]
    later, steps = ours.maximum(theirs), (ours - theirs).abs() - 1
    near = (steps >= 0) & (steps < REACH)
    return float(reading.same_entity[later[near], steps[near]].float().sigmoid().mean()) if near.any() else unknown


def _usual_wording(reading: MeiraReading, nodes: list[int]) -> str:
    wordings = Counter(
        " ".join(reading.story.text[a:b].replace("_", "").split()) for a, b in reading.spans[nodes].tolist()
    )
    return max(wordings, key=lambda wording: (wordings[wording], not wording.isupper(), -len(wording), wording))
