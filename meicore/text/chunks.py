"""Cut plain text into words. Each different chunk goes through spaCy once, and arrays do the rest."""

import re
import unicodedata
from functools import cache

import numpy as np
from spacy.lang.en import English
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab

# Dashes, quotation marks and brackets are always words of their own, which spaCy alone does not ensure.
# The first alternative is a short cut through the fourth.
_CHUNK = re.compile(
    r"""( [^\s—"'()\[\];!?-]{1,100}+(?![-']) | -{2,} | —+
        | (?: (?!--)[^\s—"'()\[\];!?] | (?<=\w)'(?=\w) | (?<=\.)'(?=s\b) ){1,100} | \S )""",
    re.VERBOSE,
)
_ABBREVIATIONS = "Mr Mrs Ms Dr St Col Capt Gen Lt Sgt Rev Prof Hon Mme Mlle Messrs Esq"
# spaCy takes these for contractions that have lost their apostrophe.
_WHOLE_WORDS = frozenset({"cant", "hows", "id", "wed", "whys", "wont"})


class Chunker(dict[str, int]):
    """Numbers the chunks of one text as they come, and keeps the pieces of each."""

    def __init__(self) -> None:
        self._bounds = [0]
        self._forms: list[str] = []
        self._lengths: list[int] = []

    def __missing__(self, chunk: str) -> int:
        for piece in _pieces(chunk):
            self._forms.append("--" if piece.startswith(("—", "--")) else unicodedata.normalize("NFC", piece))
            self._lengths.append(len(piece))
        self._bounds.append(len(self._forms))
        number = self[chunk] = len(self)
        return number

    def split(self, text: str, offset: int) -> tuple[list[str], list[int], list[int], list[bool]]:
        """The words' forms, starts and ends, and whether each touches the one before."""
        parts = _CHUNK.split(text)
        numbers = list(map(self.__getitem__, parts[1::2]))
        firsts = np.array([self._bounds[number] for number in numbers], dtype=np.int64)
        counts = np.array([self._bounds[number + 1] for number in numbers], dtype=np.int64) - firsts
        before = np.cumsum(counts) - counts
        pieces = (np.repeat(firsts - before, counts) + np.arange(counts.sum())).tolist()
        lengths = np.array([self._lengths[piece] for piece in pieces], dtype=np.int64)
        gaps = np.zeros_like(lengths)
        gaps[before] = list(map(len, parts[:-1:2]))
        ends = offset + np.cumsum(gaps + lengths)
        attached = gaps == 0
        attached[:1] = False
        return [self._forms[piece] for piece in pieces], (ends - lengths).tolist(), ends.tolist(), attached.tolist()


def _pieces(chunk: str) -> list[str]:
    word = chunk.removesuffix(",")
    if word.isascii() and word.isalpha() and word not in _special_cases():
        return [word] if word == chunk else [word, ","]
    return [token.text for token in _tokenizer()(chunk)]


@cache
def _special_cases() -> dict[str, list[dict[int | str, str]]]:
    titles = [form for short in _ABBREVIATIONS.split() for form in (f"{short}.", f"{short.upper()}.")]
    # spaCy takes `I.` for an initial, which would hide the pronoun in `said I.`
    ours = {form: [{"ORTH": form}] for form in titles} | {"I.": [{"ORTH": "I"}, {"ORTH": "."}]}
    cases = {**English.Defaults.tokenizer_exceptions, **ours}
    return {form: pieces for form, pieces in cases.items() if form.lower() not in _WHOLE_WORDS}


@cache
def _tokenizer() -> Tokenizer:
    """That of `spacy.blank("en")`, without the word features that take most of its time."""
    rules = English.Defaults
    return Tokenizer(
        Vocab(),
        rules=_special_cases(),
        prefix_search=compile_prefix_regex(rules.prefixes or ()).search,
        suffix_search=compile_suffix_regex(rules.suffixes or ()).search,
        infix_finditer=compile_infix_regex(rules.infixes or ()).finditer,
        token_match=rules.token_match,
        url_match=rules.url_match,
    )
