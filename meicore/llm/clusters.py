"""From full coreference to the cast."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from rapidfuzz import fuzz

from meicore.llm.briefing import Briefing
from meicore.llm.script import Tag
from meicore.story import Entity, Span
from meicore.text.names import Likeness, likeness, parse_name, typed_name
from meicore.text.pronouns import Pronoun, pronoun_of

_SETTLED_VOTES = 1000
_ALIKE = 80
_SMALLEST_SHARE = 0.3
"""Of a cluster's names and descriptions, for it to join an entity that has a better cluster."""


def join_referents(mentions: Sequence[Span], referents: Sequence[Tag]) -> list[Tag]:
    """Clusters, from the index of the mention that each refers to."""
    indices = {span: index for index, span in enumerate(mentions)}
    parents = list(range(len(mentions)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = index = parents[parents[index]]
        return index

    for span, other in referents:
        parents[root(indices[span])] = root(other)
    return [Tag(span, root(indices[span])) for span, _ in referents]


def map_to_cast(briefing: Briefing, clustered: Sequence[Tag]) -> list[Tag]:
    """Mentions vote by their wording. Several clusters may go to one entity, since a long book breaks its chains."""
    members: dict[int, list[Span]] = defaultdict(list)
    for span, cluster in clustered:
        members[cluster].append(span)
    settled = dict(briefing.settled)
    bearers = cache(lambda wording: _bearers(briefing.cast, wording))
    votes = {cluster: _votes(briefing, spans, settled, bearers) for cluster, spans in members.items()}
    most: dict[int, float] = defaultdict(float)
    for number, count in (pair for counts in votes.values() for pair in counts.items()):
        most[number] = max(most[number], count)
    tags = []
    for cluster, counts in votes.items():
        number = max(counts, key=counts.__getitem__, default=0)
        worded = sum(not pronoun_of(briefing.script.wording(span)) for span in members[cluster])
        if number and counts[number] >= min(most[number], max(_SMALLEST_SHARE * worded, 0.75)):
            tags += [Tag(span, number) for span in members[cluster]]
    return tags


def _votes(
    briefing: Briefing, spans: list[Span], settled: dict[Span, int], bearers: Callable[[str], dict[int, float]]
) -> dict[int, float]:
    votes: dict[int, float] = defaultdict(float)
    narrator = next((number for number, entity in enumerate(briefing.cast, 1) if entity.narrator), 0)
    for span in spans:
        wording = briefing.script.wording(span)
        if span in settled:
            votes[settled[span]] += _SETTLED_VOTES
        elif pronoun_of(wording) != Pronoun.I:
            for number, weight in bearers(wording).items():
                votes[number] += weight
        elif narrator and not _is_quoted(briefing.script.text, span.start):
            votes[narrator] += 1
    return votes


def _bearers(cast: Sequence[Entity], wording: str) -> dict[int, float]:
    """The entities that a wording may name, which share its vote."""
    fits = {n: max(_fit(name, wording) for name in (e.name, *e.aliases)) for n, e in enumerate(cast, 1)}
    best = max(fits.values())
    numbers = [number for number, fit in fits.items() if fit == best > 0]
    return dict.fromkeys(numbers, best / max(1, len(numbers)))


def _fit(name: str, wording: str) -> float:
    if name.casefold() == wording.casefold():
        return 1
    ours, theirs = typed_name(name), parse_name(wording)
    if ours and theirs and likeness(ours, theirs) != Likeness.UNRELATED:
        return 0.8 * (likeness(ours, theirs) == Likeness.VARIANT)
    return 0.4 * (not pronoun_of(wording) and fuzz.ratio(name.casefold(), wording.casefold()) >= _ALIKE)


def _is_quoted(text: str, offset: int) -> bool:
    marks = Counter(text[max(0, offset - 2000) : offset].replace("\r", "").rpartition("\n\n")[2])
    return marks['"'] % 2 == 1 or marks["“"] > marks["”"] or marks["«"] > marks["»"]
