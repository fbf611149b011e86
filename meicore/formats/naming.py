"""Name a cluster of mentions as the paper does: by its commonest name or description."""

import re
from collections import Counter
from collections.abc import Sequence

from meicore.story import NARRATOR_NAME

_POSSESSIVE = re.compile(r"(?<=\S)\s*['’][sS]\Z")
_FIRST_PERSON = frozenset(["i", "me", "my", "mine", "myself"])
_PRONOUNS = _FIRST_PERSON | frozenset(
    "we us our ours ourselves you your yours yourself yourselves thou thee thy thine thyself ye "
    "he him his himself she her hers herself it its itself they them their theirs themselves 'em ’em 's ’s "
    "this that these those who whom whose which one oneself here there".split()
)


def without_possessive(wording: str) -> str:
    """Some corpora put a closing 's inside the mention. Ours, like LitBank's, leave it out."""
    return _POSSESSIVE.sub("", wording)


def designative_phrase(wordings: Sequence[str]) -> str:
    """The commonest wording that is no pronoun, the earliest on a tie; "I" for a nameless first person."""
    names = [without_possessive(wording) for wording in wordings if wording.lower() not in _PRONOUNS]
    if not names and any(wording.lower() in _FIRST_PERSON for wording in wordings):
        return NARRATOR_NAME
    candidates = names or wordings
    counts = Counter(wording.lower() for wording in candidates)
    return max(candidates, key=lambda wording: counts[wording.lower()])
