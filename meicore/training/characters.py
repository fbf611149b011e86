"""Find, by rule alone, the names in a novel that are surely those of different people, and their pronouns."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from meicore.text.names import Likeness, Name, likeness, parse_name
from meicore.text.pronouns import Pronoun, pronoun_of

CLAUSE_OPENERS = frozenset("and but then when while as if so though although because until now yet that".split())
_CAPITALISED = r"(?:(?:Mr|Mrs|Dr|St)\.|[A-Z][a-z]+\b)"
_NOT_NAMES = "|".join(word.title() for word in sorted(CLAUSE_OPENERS))
NAME = rf"(?<![\w-])(?!(?:{_NOT_NAMES})\b)(?>{_CAPITALISED}(?:(?: +|\r?\n){_CAPITALISED})*)(?!-\w)"
"""A whole run of capitalised words."""
_SAID = r"(?:said|cried|asked|replied|answered|exclaimed|returned|continued|added|observed|whispered)"
SPEECH_TAG = rf"\s+(?:{_SAID}\s+({NAME})(?!['’])|({NAME})\s+{_SAID}\b)"

_TAG = re.compile(rf"""["”'’]{SPEECH_TAG}""")
_NAME_AND_CLAUSE = re.compile(rf"""({NAME})([^A-Z.!?;"“”]*)""")
_FEWEST_TAGS, _FEWEST_PRONOUNS, _SURE_SHARE = 3, 5, 0.75


class Character(NamedTuple):
    wording: str
    name: Name
    pronoun: Pronoun


def spaced(wording: str) -> str:
    return " ".join(wording.split())


def find_characters(novel: str) -> list[Character]:
    """Those who speak, under the one name by which each speaks most."""
    tags = Counter(spaced(match[1] or match[2]) for match in _TAG.finditer(novel))
    pronouns = _following_pronouns(novel)
    full_names = [set(name.parts) for wording in pronouns if " " in wording and (name := parse_name(wording))]
    characters: list[Character] = []
    for wording, count in tags.most_common():
        name = parse_name(wording)
        if count < _FEWEST_TAGS or not name or pronoun_of(wording):
            continue
        pronoun = name.gender or _usual(pronouns[wording])
        found = Character(wording, name, pronoun)
        if pronoun and all(_are_two(found, other, full_names) for other in characters):
            characters.append(found)
    return characters


def _following_pronouns(novel: str) -> dict[str, Counter[Pronoun]]:
    """For each name, the pronouns that follow it before the clause ends or another name comes."""
    pronouns: dict[str, Counter[Pronoun]] = defaultdict(Counter)
    for wording, clause in _NAME_AND_CLAUSE.findall(novel):
        # `him` and `her` alone are mostly someone else.
        words = re.findall(r"\b(?:he|she|his|himself|herself|her(?=\s+(?:own|eyes|hands?|head|face)\b))\b", clause)
        pronouns[spaced(wording)].update(map(pronoun_of, words[:1]))
    return pronouns


def _usual(pronouns: Counter[Pronoun]) -> Pronoun:
    enough = max(_FEWEST_PRONOUNS, _SURE_SHARE * pronouns.total())
    return next((pronoun for pronoun, count in pronouns.items() if count >= enough), Pronoun.NONE)


def _are_two(one: Character, other: Character, full_names: list[set[str]]) -> bool:
    """`Ada` may be `Miss Vale`, if the book has an `Ada Vale`."""
    alike = likeness(one.name, other.name)
    if one.pronoun != other.pronoun or alike == Likeness.CLASH:
        return True
    joined = any(parts.intersection(one.name.parts) and parts.intersection(other.name.parts) for parts in full_names)
    return alike == Likeness.UNRELATED and not joined
