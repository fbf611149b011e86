"""The names and descriptions that a reading holds, and which names belong to one character."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product

import torch

from meicore.meira.affinity import Affinity
from meicore.meira.network import AGREEMENTS
from meicore.meira.nodes import CAPITALISED
from meicore.meira.reading import MeiraReading
from meicore.text.names import Likeness, Name, core_of, likeness, parse_name, stems, words_of
from meicore.text.pronouns import Pronoun

NARRATOR = Name("", ("<narrator>",))
"""Stands for every "I" outside quotations, which is grouped like a name."""

# The mean probability of coreference that two groups of names need in order to join.
_NEEDED = {Likeness.VARIANT: 0.12, Likeness.SIMILAR: 0.3}
_NEEDED_WHEN_SHARED = 0.35
_OFTEN_NAMED = 8
# What to believe of names that never come near each other.
_PRIOR = {Likeness.VARIANT: 0.6, Likeness.SIMILAR: 0.25}


class Roster:
    def __init__(self, reading: MeiraReading) -> None:
        self.named: dict[Name, list[int]] = defaultdict(list)
        self.described: dict[tuple[str, ...], list[int]] = defaultdict(list)
        """Nodes by their name, and those that are no pronoun by their words in lower case."""
        self._collect(reading)
        agreement = reading.traits[:, :-1].float().softmax(1)
        self._agreement = {name: self._gender(name, agreement[nodes].mean(0)) for name, nodes in self.named.items()}
        self._number = {name: number for number, name in enumerate(self.named)}
        labels = torch.full((len(reading),), -1)
        for name, nodes in self.named.items():
            labels[nodes] = self._number[name]
        self._affinity = Affinity(reading, labels)
        self.relatives: dict[Name, dict[Name, Likeness]] = {name: {} for name in self.named}
        for one, other in self._pairs_sharing_a_stem():
            if (alike := self.likeness(one, other)) > Likeness.UNRELATED:
                self.relatives[one][other] = self.relatives[other][one] = alike
        self.shared = {name for name in self.named if self._fits_several(name)}
        self._links = self._rank_links()

    def group(self, owners: Mapping[Name, int]) -> list[list[Name]]:
        """One list of names a character, the commonest first. Names join if their owner is one, never if two."""
        groups = {name: [name] for name in self.named}
        first_owned: dict[int, Name] = {}
        for name, owner in owners.items():
            _join(groups, first_owned.setdefault(owner, name), name)
        for one, other, _ in self._links:
            ours, theirs = groups[one], groups[other]
            contested = len({owners[name] for name in ours + theirs if name in owners}) > 1
            if ours is not theirs and not contested and self._may_join(ours, theirs, (one, other)):
                _join(groups, one, other)
        distinct = {id(group): group for group in groups.values()}.values()
        return [sorted(group, key=lambda name: -len(self.named[name])) for group in distinct]

    def _collect(self, reading: MeiraReading) -> None:
        nodes, unsure = reading.nodes, defaultdict(list)
        columns = (reading.spans, nodes.kind, nodes.quoted, reading.traits[:, -1] > 0)
        for node, ((start, end), kind, quoted, proper) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            if kind == Pronoun.I and not quoted:
                self.named[NARRATOR].append(node)
            elif kind in (CAPITALISED, Pronoun.NONE):
                wording = reading.story.text[start:end]
                words = words_of(wording.casefold())
                self.described[tuple(words)].append(node)
                # One capitalised word may only be the start of a sentence.
                if (proper or len(core_of(words)) > 1) and (name := parse_name(wording)):
                    self.named[name].append(node)
                elif kind == CAPITALISED:
                    unsure[wording].append(node)
        for wording, strays in unsure.items():
            if (name := parse_name(wording)) and len(self.named.get(name, ())) > len(strays):
                self.named[name] = sorted(self.named[name] + strays)
        self.named, self.described = dict(self.named), dict(self.described)

    @staticmethod
    def _gender(name: Name, agreement: torch.Tensor) -> Pronoun:
        sure = agreement.max() > 0.8 and name != NARRATOR
        return name.gender or (AGREEMENTS[int(agreement.argmax())] if sure else Pronoun.NONE)

    def _pairs_sharing_a_stem(self) -> Iterator[tuple[Name, Name]]:
        by_stem = defaultdict(list)
        for name in self.named:
            for stem in dict.fromkeys(stems(name)):
                by_stem[stem].append(name)
        for names in by_stem.values():
            yield from combinations(names, 2)

    def likeness(self, one: Name, other: Name) -> Likeness:
        """By their spelling, and by the pronouns that they take in this story."""
        genders = [self._agreement.get(name, name.gender) for name in (one, other)]
        return Likeness.CLASH if all(genders) and genders[0] != genders[1] else likeness(one, other)

    def _fits_several(self, name: Name) -> bool:
        """`Miss Vale` does, where there are an `Ada Vale` and a `Bea Vale`."""
        fuller = [other for other in self.relatives[name] if len(other.parts) >= len(name.parts)]
        fuller = [other for other in fuller if self.relatives[name][other] == Likeness.VARIANT]
        return any(self.likeness(one, other) == Likeness.CLASH for one, other in combinations(fuller, 2))

    def _rank_links(self) -> list[tuple[Name, Name, Likeness]]:
        """The surest first. A name that fits several comes last, so that a guess at it keeps no others apart."""

        def doubt(link: tuple[Name, Name, Likeness]) -> tuple[bool, float]:
            one, other, alike = link
            return self._is_shared(one, other), self._needed(one, other) - self._belief([one], [other], alike)

        links = [(a, b, alike) for a, others in self.relatives.items() for b, alike in others.items() if a < b]
        return sorted(links, key=doubt)

    def _is_shared(self, one: Name, other: Name) -> bool:
        """Whether the shorter of the two fits several people."""
        return min(one, other, key=lambda name: (len(name.parts), bool(name.title))) in self.shared

    def _needed(self, one: Name, other: Name) -> float:
        return _NEEDED_WHEN_SHARED if self._is_shared(one, other) else _NEEDED[self.relatives[one][other]]

    def _belief(self, ours: list[Name], theirs: list[Name], alike: Likeness) -> float:
        numbers = ([self._number[name] for name in names] for names in (ours, theirs))
        return self._affinity.between(next(numbers), next(numbers), _PRIOR[alike])

    def _may_join(self, ours: list[Name], theirs: list[Name], link: tuple[Name, Name]) -> bool:
        if any(self._are_two(one, other) for one, other in product(ours, theirs)):
            return False
        alike, needed = self.relatives[link[0]][link[1]], self._needed(*link)
        one, other = (max(names, key=lambda name: len(self.named[name])) for names in (ours, theirs))
        fewer = min(len(self.named[one]), len(self.named[other]))
        if fewer >= _OFTEN_NAMED and any(self._is_other_wife(*pair) for pair in ((one, other), (other, one))):
            return False
        if other in self.relatives[one]:
            needed = max(needed, self._needed(one, other))
        elif fewer >= _OFTEN_NAMED:
            # `Ada Vale` joins a well-known `Ada` to a well-known `Mrs. Vale` only if it is seen to mean her.
            is_seen = self._belief([link[0]], [link[1]], alike) > _PRIOR[Likeness.VARIANT] + 0.01
            needed = _NEEDED[Likeness.VARIANT] if is_seen and not self._is_shared(*link) else _NEEDED_WHEN_SHARED
        return self._belief(ours, theirs, alike) >= needed

    def _is_other_wife(self, short: Name, full: Name) -> bool:
        """A book that often says `Mrs. Vale` keeps saying `Mrs. John Vale` in order to mean another."""
        return short.title == full.title == "mrs" and len(short.parts) < len(full.parts)

    def _are_two(self, one: Name, other: Name) -> bool:
        """Only a woman is expected to change her surname."""
        alike, are_full = self.likeness(one, other), min(len(one.parts), len(other.parts)) > 1
        is_man = Pronoun.HE in (self._agreement[one], self._agreement[other])
        return alike == Likeness.CLASH or (alike == Likeness.UNRELATED and are_full and is_man)


def _join(groups: dict[Name, list[Name]], one: Name, other: Name) -> None:
    if groups[one] is not groups[other]:
        groups[one] += (moved := groups[other])
        groups.update(dict.fromkeys(moved, groups[one]))
