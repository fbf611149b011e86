"""The wording of mentions: their heads, and the phrase by which the paper names a cluster of them."""

import re
from collections import Counter
from collections.abc import Sequence

from meicore.story import NARRATOR_NAME
from meicore.text.names import core_of
from meicore.text.pronouns import Pronoun, pronoun_of

_POSSESSIVE = re.compile(r"(?<=\S)\s*['’][sS]\Z")
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*|[,(—]|--")
_OTHER_PRO_FORMS = frozenset("this that these those who whom whose which one oneself here there 'em ’em ’s".split())


def without_possessive(wording: str) -> str:
    """Some corpora put a closing 's inside the mention. Ours, like LitBank's, leave it out."""
    return _POSSESSIVE.sub("", wording)


def designative_phrase(wordings: Sequence[str]) -> str:
    """The commonest wording that is no pronoun, the earliest on a tie; "I" for a nameless first person."""
    names = [without_possessive(wording) for wording in wordings if not is_pro_form(wording)]
    if not names and any(pronoun_of(wording) == Pronoun.I for wording in wordings):
        return NARRATOR_NAME
    candidates = names or wordings
    counts = Counter(wording.lower() for wording in candidates)
    return max(candidates, key=lambda wording: counts[wording.lower()])


def is_pro_form(wording: str) -> bool:
    # Tokenisers take "I." at the end of a sentence for an initial, and leave the stop on it.
    return pronoun_of(wording.rstrip(".")) != Pronoun.NONE or wording.lower() in _OTHER_PRO_FORMS


def head_offset(wording: str) -> int:
    """Where the head word starts: the last word before any clause or preposition, or the `and` of a coordination."""
    words = list(_WORD.finditer(wording))
    core = core_of([word[0] for word in words])
    return words[core.index("and") if "and" in core else len(core) - 1].start() if core else 0
