"""The names and descriptions that a reading holds, and which names belong to one character."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product

import torch

from meicore.meira.network import AGREEMENTS
from meicore.meira.nodes import CAPITALISED
from meicore.meira.pairs import earlier_nodes
from meicore.meira.reading import MeiraReading
from meicore.text.names import Likeness, Name, likeness, parse_name, stems, words_of
from meicore.text.pronouns import Pronoun

NARRATOR = Name("", ("<narrator>",))
"""Stands for every "I" outside quotations, which is grouped like a name."""

# The mean probability of coreference that two groups of names need in order to join.
_NEEDED = {Likeness.VARIANT: 0.12, Likeness.SIMILAR: 0.3, Likeness.UNRELATED: 0.5}
_NEEDED_WHEN_SHARED = 0.35
_NEEDED_FOR_NARRATOR = 0.35
# What to believe of names that never come near each other, and how many pairs of mentions that belief is worth.
_PRIOR = {Likeness.VARIANT: 0.6, Likeness.SIMILAR: 0.25, Likeness.UNRELATED: 0.0}
_PRIOR_WEIGHT = 0.5
_BLOCK = 4096


class Roster:
    def __init__(self, reading: MeiraReading) -> None:
        self.named: dict[Name, list[int]] = defaultdict(list)
        self.described: dict[tuple[str, ...], list[int]] = defaultdict(list)
        """Nodes by their name, and those that are no pronoun by their words in lower case."""
        self._collect(reading)
        agreement = reading.traits[:, :-1].float().softmax(1)
        self._agreement = {name: self._gender(name, agreement[nodes].mean(0)) for name, nodes in self.named.items()}
        self._evidence = self._gather_evidence(reading)
        self.relatives: dict[Name, dict[Name, Likeness]] = {name: {} for name in self.named}
        for one, other in self._pairs_sharing_a_stem():
            if (alike := self._likeness(one, other)) > Likeness.UNRELATED:
                self.relatives[one][other] = self.relatives[other][one] = alike
        self.shared = {name for name in self.named if self._fits_several(name)}
        self._links = self._rank_links()

    def group(self, owners: Mapping[Name, int]) -> list[list[Name]]:
        """One list of names a character, the commonest first. Names join if their owner is one, never if two."""
        groups = {name: [name] for name in self.named}
        first_owned: dict[int, Name] = {}
        for name, owner in owners.items():
            _join(groups, first_owned.setdefault(owner, name), name)
        for one, other, alike in self._links:
            ours, theirs = groups[one], groups[other]
            contested = len({owners[name] for name in ours + theirs if name in owners}) > 1
            if ours is not theirs and not contested and self._may_join(ours, theirs, alike, self._needed(one, other)):
                _join(groups, one, other)
        distinct = {id(group): group for group in groups.values()}.values()
        return [sorted(group, key=lambda name: -len(self.named[name])) for group in distinct]

    def _collect(self, reading: MeiraReading) -> None:
        nodes = reading.nodes
        columns = (reading.spans, nodes.kind, nodes.quoted, reading.traits[:, -1] > 0)
        for node, ((start, end), kind, quoted, proper) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            if kind == Pronoun.I and not quoted:
                self.named[NARRATOR].append(node)
            elif kind in (CAPITALISED, Pronoun.NONE):
                wording = reading.story.text[start:end]
                words = words_of(wording.casefold())
                self.described[tuple(words)].append(node)
                # One capitalised word may only be the start of a sentence.
                if (proper or len(words) > 1) and (name := parse_name(wording)):
                    self.named[name].append(node)
        self.named, self.described = dict(self.named), dict(self.described)

    @staticmethod
    def _gender(name: Name, agreement: torch.Tensor) -> Pronoun:
        sure = agreement.max() > 0.8 and name != NARRATOR
        return name.gender or (AGREEMENTS[int(agreement.argmax())] if sure else Pronoun.NONE)

    def _gather_evidence(self, reading: MeiraReading) -> dict[tuple[Name, Name], tuple[float, float]]:
        """For each two names that come near each other: the summed probability of coreference, and its weight."""
        names = list(self.named)
        name_of = torch.full((len(reading),), -1)
        for number, nodes in enumerate(self.named.values()):
            name_of[nodes] = number
        odds: Counter[int] = Counter()
        weights: Counter[int] = Counter()
        for rows in (name_of >= 0).nonzero()[:, 0].split(_BLOCK):
            reached = earlier_nodes(rows)
            ours, theirs = name_of[rows, None], name_of[reached.clamp(min=0)]
            counts = (reached >= 0) & (theirs >= 0) & (theirs != ours)
            keys, slots = (ours.minimum(theirs) * len(names) + ours.maximum(theirs))[counts].unique(return_inverse=True)
            weight = (8 / (8 + rows[:, None] - reached))[counts]
            for total, values in (
                (odds, weight * reading.same_entity[rows][counts].float().sigmoid()),
                (weights, weight),
            ):
                total.update(dict(zip(keys.tolist(), slots.bincount(values).tolist(), strict=True)))
        return {(names[key // len(names)], names[key % len(names)]): (odds[key], weights[key]) for key in odds}

    def _pairs_sharing_a_stem(self) -> Iterator[tuple[Name, Name]]:
        by_stem = defaultdict(list)
        for name in self.named:
            for stem in dict.fromkeys(stems(name)):
                by_stem[stem].append(name)
        for names in by_stem.values():
            yield from combinations(names, 2)

    def _likeness(self, one: Name, other: Name) -> Likeness:
        genders = self._agreement[one], self._agreement[other]
        return Likeness.CLASH if all(genders) and genders[0] != genders[1] else likeness(one, other)

    def _fits_several(self, name: Name) -> bool:
        """`Miss Vale` does, where there are an `Ada Vale` and a `Bea Vale`."""
        fuller = [other for other in self.relatives[name] if len(other.parts) >= len(name.parts)]
        fuller = [other for other in fuller if self.relatives[name][other] == Likeness.VARIANT]
        return any(self._likeness(one, other) == Likeness.CLASH for one, other in combinations(fuller, 2))

    def _rank_links(self) -> list[tuple[Name, Name, Likeness]]:
        related = [(one, other) for one, others in self.relatives.items() for other in others if one < other]
        likely = [pair for pair, (odds, weight) in self._evidence.items() if odds > _NEEDED_FOR_NARRATOR * weight]
        links = [(one, other, self.relatives[one].get(other, Likeness.UNRELATED)) for one, other in related + likely]
        return sorted(links, key=lambda link: self._needed(*link[:2]) - self._belief([link[0]], [link[1]], link[2]))

    def _needed(self, one: Name, other: Name) -> float:
        if NARRATOR in (one, other):
            return _NEEDED_FOR_NARRATOR
        needed = _NEEDED[self.relatives[one].get(other, Likeness.UNRELATED)]
        shorter = min(one, other, key=lambda name: (len(name.parts), bool(name.title)))
        return max(needed, _NEEDED_WHEN_SHARED) if shorter in self.shared else needed

    def _belief(self, ours: list[Name], theirs: list[Name], alike: Likeness) -> float:
        pairs = [pair for one, other in product(ours, theirs) for pair in ((one, other), (other, one))]
        found = [self._evidence[pair] for pair in pairs if pair in self._evidence]
        odds, weight = sum(odds for odds, _ in found), sum(weight for _, weight in found)
        return (odds + _PRIOR[alike] * _PRIOR_WEIGHT) / (weight + _PRIOR_WEIGHT)

    def _may_join(self, ours: list[Name], theirs: list[Name], alike: Likeness, needed: float) -> bool:
        clash = any(self._likeness(one, other) == Likeness.CLASH for one, other in product(ours, theirs))
        return not clash and self._belief(ours, theirs, alike) >= needed


def _join(groups: dict[Name, list[Name]], one: Name, other: Name) -> None:
    if groups[one] is not groups[other]:
        groups[one] += (moved := groups[other])
        groups.update(dict.fromkeys(moved, groups[one]))
