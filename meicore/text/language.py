"""Tell English from other languages, by its commonest words."""

import re

from meicore.story import Story
from meicore.text import ranges

# Neither list has a word that is common in the other's languages, such as `was`, `in`, `die` or `a`.
_ENGLISH = frozenset(
    "the and that with his she you they this have were not but from would there their what which when it him said "
    "at be been are who your out up them could then if into".split()
)
_FOREIGN = frozenset(
    "le la les un une et est elle il qui que pas dans des du je vous avec sur mais se ne de el los las una y por "
    "para su del es en che di non gli della è uma com não em ela ele der das und sie nicht ein eine ist ich zu mit "
    "sich auf dem er het een zij hij niet och att är og ikke jeg på się nie że ja oli hän az és egy ve bir și".split()
)
_WORD = re.compile(r"[^\W\d_]+")
_LAST_LATIN_LETTER = "\u024f"
_SAMPLES, _SAMPLE_CHARACTERS = 20, 500
_FEWEST_FOREIGN, _VOCABULARY_TO_JUDGE, _LEAST_ENGLISH_SHARE = 3, 60, 0.04


def english_warning(story: Story) -> str | None:
    """What to tell the user, unless the story is in English or too short to tell."""
    words = _WORD.findall(_sample(story).lower())
    english, foreign = (sum(word in known for word in words) for known in (_ENGLISH, _FOREIGN))
    letters = "".join(words)
    if (
        2 * sum(letter > _LAST_LATIN_LETTER for letter in letters) > len(letters)
        or (foreign >= _FEWEST_FOREIGN and foreign > 2 * english)
        or (len(set(words)) >= _VOCABULARY_TO_JUDGE and english < _LEAST_ENGLISH_SHARE * len(words))
    ):
        return (
            "This story does not seem to be in English. MEIRa is for English, so its tags will be unreliable here. "
            "An LLM may do better."
        )
    return None


def _sample(story: Story) -> str:
    """From all through the story, since a preface or an epigraph may be in another language."""
    told = " ".join(story.text[slice(*part)] for part in ranges.told(story))
    step = max(_SAMPLE_CHARACTERS, len(told) // _SAMPLES)
    return " ".join(told[start : start + _SAMPLE_CHARACTERS] for start in range(0, len(told), step))
