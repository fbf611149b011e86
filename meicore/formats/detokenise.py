"""Turn a corpus's tokens back into text as a reader would have met it, since that is what users bring."""

import re
from collections.abc import Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from meicore.story import Span

_ESCAPES = {
    "``": '"',
    "''": '"',
    "`": "'",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_STOP = re.compile(r"[.,;:!?…]+|[)\]}%]")
_OPENER = re.compile(r"[(\[{$£]|[“‘]+")
_CLOSER = re.compile(r"[”’]+")
_DASH = re.compile(r"[-–—]+")
_CLITIC = re.compile(r"n['’]t|['’](s|d|m|ll|re|ve)", re.IGNORECASE)
_BARE_CLITIC = re.compile(r"(s|t|d|m|ll|re|ve)(-\w+)?")
_SPLIT_WORDS = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta"), ("lem", "me"), ("gim", "me")}
_OLD_CONTRACTIONS = {("'t", "is"), ("'t", "was"), ("’", "tis"), ("’", "twas")}
_ENDS_IN_APOSTROPHE = re.compile(r"(?!(says|was|is|as|has|his|this)$)(\w+(s|in)|o|an|th|t)", re.IGNORECASE)


class _Clings(Flag):
    NEITHER = 0
    LEFT = auto()
    RIGHT = auto()
    BOTH = LEFT | RIGHT


class _Token(NamedTuple):
    word: str
    before: str
    after: str
    starts_sentence: bool
    ends_sentence: bool


def detokenise(sentences: Sequence[Sequence[str]]) -> tuple[str, list[list[Span]]]:
    """The natural text, and the span in it of each token of each sentence."""
    pieces: list[str] = []
    spans: list[Span] = []
    open_marks: set[str] = set()
    previous, position = _Clings.RIGHT, 0
    for token in _in_context(sentences):
        clings = _clings(token, open_marks)
        gap = "" if _Clings.RIGHT in previous or _Clings.LEFT in clings else " "
        word = _ESCAPES.get(token.word, token.word)
        pieces += gap, word
        start = position + len(gap)
        previous, position = clings, start + len(word)
        spans.append(Span(start, position))
    remaining = iter(spans)
    return "".join(pieces), [[next(remaining) for _ in sentence] for sentence in sentences]


def _in_context(sentences: Sequence[Sequence[str]]) -> Iterator[_Token]:
    words = ["", *(_ESCAPES.get(word, word) for sentence in sentences for word in sentence), ""]
    index = 0
    for sentence in sentences:
        for place, word in enumerate(sentence):
            index += 1
            yield _Token(word, words[index - 1], words[index + 1], place == 0, place == len(sentence) - 1)


def _clings(token: _Token, open_marks: set[str]) -> _Clings:
    word = _ESCAPES.get(token.word, token.word)
    if word.isalpha():
        return _Clings.LEFT if (token.before.lower(), word.lower()) in _SPLIT_WORDS else _Clings.NEITHER
    if (word.lower(), token.after.lower()) in _OLD_CONTRACTIONS:
        return _Clings.RIGHT
    if _DASH.fullmatch(word) or (word in {"'", "’"} and _BARE_CLITIC.fullmatch(token.after)):
        return _Clings.BOTH
    if word == "'" and _is_final_apostrophe(token):
        return _Clings.LEFT
    if word in {'"', "'", "_"}:
        return _clings_as_paired_mark(word, token, open_marks)
    if _OPENER.fullmatch(word):
        return _Clings.RIGHT
    return (
        _Clings.LEFT if _CLITIC.fullmatch(word) or _STOP.fullmatch(word) or _CLOSER.fullmatch(word) else _Clings.NEITHER
    )


def _is_final_apostrophe(token: _Token) -> bool:
    return not token.starts_sentence and bool(_ENDS_IN_APOSTROPHE.fullmatch(token.before))


def _clings_as_paired_mark(mark: str, token: _Token, open_marks: set[str]) -> _Clings:
    if _opens(mark, token, is_open=mark in open_marks):
        open_marks.add(mark)
        return _Clings.RIGHT
    open_marks.discard(mark)
    return _Clings.LEFT


def _opens(mark: str, token: _Token, *, is_open: bool) -> bool:
    """A mark's place overrules the count so far, so that one unbalanced mark does not invert all that follow."""
    if is_open and token.after == mark:
        return False
    if token.word in {"``", "`"}:
        return True
    if not token.after or (_STOP.fullmatch(token.after) and token.after not in {"...", "…"}):
        return False
    if token.starts_sentence:
        return not (is_open and token.after.islower())
    if token.ends_sentence:
        return not is_open and token.before in {mark, ":"}
    if token.before in {",", ".", "!", "?"} and token.after.islower() and mark != "_":
        return not is_open and token.before == "," and token.word != "''" and not _is_speech_verb(token.after)
    return not is_open


def _is_speech_verb(word: str) -> bool:
    return word in {"said", "says", "cried", "replied", "answered", "asked", "he", "she"}
