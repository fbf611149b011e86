"""Find speech that opens with a dash, and has nothing to show where it stops: `—Go home, said Ada. It is late.`"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_DASHES = frozenset({"--", "-"})
_STOPS = frozenset({".", "!", "?", "…", "...", ":"})
_BEFORE_A_TAG = frozenset({",", "!", "?", "…", "...", "--"})
_VERBS = (
    "said says asked asks cried cries answered answers replied replies added began continued called shouted whispered "
    "murmured muttered exclaimed repeated remarked observed retorted inquired enquired demanded declared explained "
    "insisted interrupted interposed urged agreed admitted laughed sighed groaned growled snapped screamed yelled "
    "roared stammered pleaded begged protested suggested returned rejoined resumed announced told informed assured "
    "warned ventured persisted breathed gasped sobbed"
)
_VERB = rf"(?:{'|'.join(_VERBS.split())}|went on|broke in|put in)"
_NAME = r"(?:(?:old |young |little )?[A-Z][^ ]* (?:[A-Z][^ ]* ){0,3})"
_SPEAKER = rf"(?:(?:he|she|they|we) |{_NAME}|(?:the|an?|his|her|their|my|one|another) (?:\w+ ){{1,3}}?)"
# `he said that it was late` reports speech, and is part of it.
_TAG = re.compile(
    rf"{_VERB} {_SPEAKER}|{_SPEAKER}(?:had |then |\w+ly )?{_VERB} (?!(?:that|he|she|it|I|you|we|they|so|if|the) |\?)"
)
_TAG_WORDS = 9
_STILL_NARRATION = re.compile(
    r"(?!\w*thing |darling )[a-z]+ing |\w+ly ,|(?:with|his|her|who|whose) |as (?:he|she) "
    r"|and (?:then )?(?:he |she )?(?:\w+ed|went|took|sat|stood|shook|put|left|ran|held|gave|rose|began|drew) "
)


class Speech(NamedTuple):
    """Word indices, `stop` exclusive. Speech that resumes after a tag has no dash."""

    first: int
    stop: int
    has_dash: bool


def find_speeches(forms: Sequence[str], paragraph_starts: Sequence[int], line_starts: Sequence[int]) -> list[Speech]:
    """In order, and none in a text that opens its speech with quotation marks at least as often."""
    bounds = pairwise([*sorted({*paragraph_starts, *line_starts}), len(forms)])
    spoken = [(first, stop) for first, stop in bounds if forms[first] in _DASHES and _is_speech(forms[first:stop])]
    if not spoken or len(spoken) <= forms.count('"') / 2 + sum(forms[first] == "'" for first in paragraph_starts):
        return []
    return [speech for first, stop in spoken for speech in _around_the_tag(forms, first, stop)]


def _is_speech(paragraph: Sequence[str]) -> bool:
    """Not a rule, a heading such as `— II —`, or an item of a list."""
    return any(form[0].isalpha() for form in paragraph) and not {*_STOPS, ","}.isdisjoint(paragraph)


def _around_the_tag(forms: Sequence[str], first: int, stop: int) -> Iterator[Speech]:
    leads = (index for index in range(first + 3, stop) if forms[index - 1] in _BEFORE_A_TAG)
    tag = next((index for index in leads if _TAG.match(_ahead(forms, index, stop))), stop)
    yield Speech(first, tag, has_dash=True)
    for index in range(tag + 2, stop):
        is_after_comma = forms[index - 1] in {",", ";", "--"} and not _STILL_NARRATION.match(_ahead(forms, index, stop))
        if forms[index][0].isalnum() and (forms[index - 1] in _STOPS or is_after_comma):
            yield Speech(index, stop, has_dash=False)
            return


def _ahead(forms: Sequence[str], index: int, stop: int) -> str:
    return " ".join(forms[index : min(stop, index + _TAG_WORDS)]) + " "
