"""English personal pronouns, by whom they can stand for."""

from enum import IntEnum


class Pronoun(IntEnum):
    NONE = 0
    I = 1  # noqa: E741
    YOU = 2
    HE = 3
    SHE = 4
    IT = 5
    WE = 6
    THEY = 7


_FORMS = {
    Pronoun.I: "i me my mine myself meself",
    Pronoun.YOU: "you your yours yourself yourselves thou thee thy thine thyself ye yer",
    Pronoun.HE: "he him his himself hisself",
    Pronoun.SHE: "she her hers herself",
    Pronoun.IT: "it its itself",
    Pronoun.WE: "we us our ours ourselves 's",
    Pronoun.THEY: "they them their theirs themselves themself em",
}
_BY_FORM = {form: pronoun for pronoun, forms in _FORMS.items() for form in forms.split()}
_BEFORE_POSSESSIVE = frozenset("is are was were be been 's of than not as like all".split())


def stands_for_a_possession(previous: str, word: str) -> bool:
    """`is mine` and `of hers` mention the owner, as `my` and `her` do. `The mine` does not."""
    return word in ("mine", "thine", "yours", "hers") and previous in _BEFORE_POSSESSIVE


def pronoun_of(wording: str) -> Pronoun:
    return _BY_FORM.get(wording.lower(), Pronoun.NONE)
