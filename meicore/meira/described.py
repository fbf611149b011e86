"""Find the entities that a story knows only by a description, such as `the old woman`."""

from collections import Counter
from collections.abc import Iterator

import torch

from meicore.meira.affinity import Affinity
from meicore.meira.pairs import REACH
from meicore.meira.reading import MeiraReading
from meicore.meira.roster import Roster
from meicore.story import Entity
from meicore.text.names import DETERMINERS

_MOST = 10
_SMALLEST_SHARE = 0.001
"""Of all nodes."""
_HAS_NAME = 0.3


def described_entities(reading: MeiraReading, roster: Roster) -> Iterator[Entity]:
    """Recurring descriptions, each of which keeps to one entity, and to another than the rest and those with names."""
    described, by_head = roster.described, dict[str, list[int]]()
    labels = torch.full((len(reading),), -1)
    for number, nodes in enumerate(roster.named.values()):
        labels[nodes] = number
    is_named = (labels >= 0).numpy()
    fewest = max(1 + (len(reading) >= REACH), len(reading) * _SMALLEST_SHARE)
    for words in sorted(described, key=lambda words: (-len(described[words]), words[:1] != ("the",), len(words))):
        nodes = described[words]
        if 1 < len(words) <= 4 and words[0] in DETERMINERS and len(nodes) >= fewest and is_named[nodes].mean() < 0.5:
            by_head.setdefault(words[-1], nodes)
    candidates = dict(enumerate(by_head.values(), len(roster.named)))
    for number, nodes in candidates.items():
        labels[nodes] = number
    affinity, animate = Affinity(reading, labels), reading.traits[:, :-1].float().softmax(1)[:, :2].sum(1).numpy()
    taken: list[int] = []
    # People draw far more pronouns than things do.
    for number in sorted(candidates, key=lambda number: -float((1 + 4 * animate[candidates[number]]).sum())):
        steady = affinity.between([number], [number], prior=0.6) > 0.5
        has_name = any(affinity.between([number], [name]) > _HAS_NAME for name in range(len(roster.named)))
        if steady and not has_name and all(affinity.between([number], [other], 0, 0.05) < 0.5 for other in taken):
            taken.append(number)
            yield Entity(usual_wording(reading, candidates[number]))
            if len(taken) == _MOST:
                return


def usual_wording(reading: MeiraReading, nodes: list[int]) -> str:
    text, spans = reading.story.text, reading.spans[nodes].tolist()
    wordings = Counter(" ".join(text[start:end].replace("_", "").split()) for start, end in spans)
    return max(wordings, key=lambda wording: (wordings[wording], not wording.isupper(), -len(wording), wording))
