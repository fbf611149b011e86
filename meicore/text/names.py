"""Proper names: their titles and parts, and when two can name one person."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple
from unicodedata import combining, normalize

from meicore.text.pronouns import Pronoun

_TITLES = {
    Pronoun.HE: "mr sir lord master uncle father brother king prince duke count baron earl monsieur herr signor "
    "squire parson papa grandfather",
    Pronoun.SHE: "mrs miss ms lady madame mademoiselle aunt mother sister queen princess duchess countess baroness "
    "dame mistress signora frau widow granny mamma grandmother",
    Pronoun.NONE: "dr captain colonel major general admiral lieutenant sergeant professor judge reverend cousin "
    "inspector chief honourable",
}
_TITLE_GENDER = {title: gender for gender, titles in _TITLES.items() for title in titles.split()}
_TITLE_SPELLINGS = dict(
    pair.split(":")
    for pair in "mister:mr mistah:mr mis:mrs missus:mrs missis:mrs doctor:dr capt:captain col:colonel "
    "gen:general lt:lieutenant prof:professor rev:reverend madam:madame mme:madame mlle:mademoiselle "
    "hon:honourable auntie:aunt".split()
)
DETERMINERS = frozenset("the a an this that these those my our your thy his her their its".split())
_MODIFIERS = DETERMINERS | frozenset("o oh poor dear dearest old young little good".split())
_PARTICLES = frozenset("de du la le van von der del di".split())
_PET_NAMES = (
    "elizabeth lizzy lizzie eliza beth betsy betty bess bessie liz, catherine katherine kitty kate cathy katie kit, "
    "margaret meg maggie peggy madge, mary molly polly, ann anne annie nancy nan, sarah sally, eleanor ellen helen "
    "nell nelly nellie, frances fanny, dorothy dorothea dolly dora, rebecca becky, susan sue susie, bridget biddy, "
    "john jack johnny, james jim jimmy jem, william bill billy will willie, robert bob bobby rob, richard dick, "
    "thomas tom tommy, edward ned ted teddy eddie, henry harry hal, charles charlie charley, joseph joe, "
    "anthony tony, francis frank, michael mike, nicholas nick, david davy, george georgie, laurence laurie"
)
_PET_FAMILY = {name: family.split()[0] for family in _PET_NAMES.split(",") for name in family.split()}
_TWO_PEOPLE = ({"mrs", "miss"}, {"lady", "miss"}, {"sir", "mr"})
_TAKE_A_SURNAME = frozenset("mr mrs dr captain colonel major general admiral lieutenant professor judge".split())
_COURTESIES = frozenset({"mr", "mrs", "miss", "ms", "dr"})
_JOINS_TWO = frozenset("and or nor for by near like about than".split())
_CAPITALISED = re.compile(r"(?:[dl]')?[^\W\d_a-zß-ÿ]")
_SAINT = re.compile(r"\b(?:st|saint) ")
_WORD = re.compile(r"\b[A-Z]\.(?=\s+[A-Z])|[^\W_]+(?:['’-][^\W_]+)*|[,(—]|--")
_ENDS_CORE = frozenset(", -- — ( of who whom whose which that with in on at from to".split())


class Name(NamedTuple):
    title: str
    parts: tuple[str, ...]

    @property
    def gender(self) -> Pronoun:
        return _TITLE_GENDER.get(self.title, Pronoun.NONE)


class Likeness(IntEnum):
    CLASH = 0
    """Two people: Mr. and Mrs. Vale, or Ada Vale and Bea Vale."""
    UNRELATED = 1
    SIMILAR = 2
    """A pet name, a clipped name or another title."""
    VARIANT = 3
    """One is the other with something left out."""


def words_of(wording: str) -> list[str]:
    return _WORD.findall(normalize("NFC", wording).replace("’", "'"))


def core_of(words: list[str]) -> list[str]:
    """A phrase up to its head word: `the old man` of `the old man with a dog`."""
    return words[: next((at for at, word in enumerate(words) if at and word in _ENDS_CORE), len(words))]


def parse_name(wording: str, *, any_case: bool = False) -> Name | None:
    """The name that a phrase ends in, if any. A title alone, such as `the King`, is a description."""
    words = words_of(wording)
    core = core_of(words)
    if not core or _JOINS_TWO.intersection(core):
        return None
    is_epithet = core[0].lower() == "the" or _spelt_out(core[-1]) in _TITLE_GENDER
    if is_epithet and words[len(core) : len(core) + 1] == ["of"] and (any_case or core[-1][0].isupper()):
        core += [word for word in core_of(words[len(core) + 1 :]) if word != "the"]
    start = len(core)
    while start and (any_case or _CAPITALISED.match(core[start - 1]) or _leads_name(core[start - 1 :])):
        start -= 1
    title, parts = "", [_plain(word) for word in core[start:]]
    if parts[:1] in (["right"], ["most"], ["very"]) and parts[1:] and _is_title_or_modifier(parts[1]):
        del parts[0]
    # After Mr. or Miss, even King or Young is a surname.
    while parts and not (title in _COURTESIES and len(parts) == 1) and _is_title_or_modifier(parts[0]):
        leading = _spelt_out(parts.pop(0))
        title = leading if leading in _TITLE_GENDER else title
    return Name(title, tuple(_SAINT.sub("st-", " ".join(parts)).split())) if parts else None


def typed_name(phrase: str) -> Name | None:
    """Users type names in any case, but `the baker` describes someone, and is not `Baker`."""
    core = core_of(words_of(phrase))
    describes = len(core) > 1 and core[0].lower() in DETERMINERS and core[-1].islower()
    return None if describes else parse_name(phrase, any_case=True)


def likeness(one: Name, other: Name) -> Likeness:
    if {one.gender, other.gender} == {Pronoun.HE, Pronoun.SHE} or {one.title, other.title} in _TWO_PEOPLE:
        return Likeness.CLASH
    short, long = sorted((one, other), key=lambda name: (len(name.parts), name.title))
    if _fits(short.parts, long.parts):
        retitled = one.title != other.title and ((one.title and other.title) or short.title in ("mrs", "lady"))
        wife_or_daughter = len(long.parts) == 1 and long.title in ("mrs", "lady", "madame")
        return Likeness.SIMILAR if retitled or wife_or_daughter else Likeness.VARIANT
    if _fits(short.parts, long.parts, _akin):
        return Likeness.SIMILAR
    both_full = len(short.parts) > 1 and not _akin(short.parts[0], long.parts[0])
    two_surnames = len(long.parts) == 1 and _TAKE_A_SURNAME.issuperset((one.title, other.title))
    return Likeness.CLASH if both_full or two_surnames else Likeness.UNRELATED


def stems(name: Name) -> tuple[str, ...]:
    """Names that are similar or variants always share one of these."""
    return tuple(form[:3] for part in name.parts for form in (part, _PET_FAMILY.get(part, part)))


def _akin(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    clipped = len(short) >= 3 and long.startswith(short) and long not in (f"{short}s", f"{short}es")
    return clipped or short == f"{long[0]}." or _PET_FAMILY.get(one, one) == _PET_FAMILY.get(other, other)


def _fits(short: tuple[str, ...], long: tuple[str, ...], alike: Callable[[str, str], bool] = str.__eq__) -> bool:
    remaining = iter(long)
    return all(any(alike(part, other) for other in remaining) for part in short)


def _plain(word: str) -> str:
    """In lower case, with no accents."""
    return "".join(letter for letter in normalize("NFD", word.casefold()) if not combining(letter))


def _is_title_or_modifier(word: str) -> bool:
    return word in _MODIFIERS or _spelt_out(word) in _TITLE_GENDER


def _leads_name(words: list[str]) -> bool:
    return len(words) > 1 and (words[0] in _PARTICLES or _spelt_out(words[0]) in _TITLE_GENDER)


def _spelt_out(word: str) -> str:
    return _TITLE_SPELLINGS.get(word.casefold(), word.casefold())
