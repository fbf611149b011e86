"""Split a text into words and sentences, in one form whatever its typography."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from meicore.story import Span

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer

# One character for one, so that offsets hold. Underscores mark italics; the rest are invisible.
_PLAIN = str.maketrans("“”„«»‘’`―–_\ufeff\u200b\0", '"""""\'\'\'——    ')
_PLAIN |= dict.fromkeys(range(0xD800, 0xE000), ord("\N{REPLACEMENT CHARACTER}"))  # no tokenizer takes a surrogate
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|\u2029")
# Dashes, quotation marks and brackets are always words of their own, which spaCy alone does not ensure.
_CHUNK = re.compile(
    r"""-{2,} | —+ | (?: (?!--)[^\s—"'()\[\];!?] | (?<=\w)'(?=\w) | (?<=\.)'(?=s\b) ){1,100} | \S""", re.VERBOSE
)
_ABBREVIATIONS = "Mr Mrs Ms Dr St Col Capt Gen Lt Sgt Rev Prof Hon Mme Mlle Messrs Esq"
_SENTENCE_ENDS = frozenset(".!?…")


@dataclass(slots=True)
class Words:
    """A text's words as parallel lists. `forms` are normalised; `starts` and `ends` point into the original."""

    forms: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    attached: list[bool] = field(default_factory=list)
    """Whether no white space comes before the word."""
    paragraph_starts: list[int] = field(default_factory=list)
    """Indices of words."""

    def __len__(self) -> int:
        return len(self.forms)

    def touches_previous(self, index: int) -> bool:
        return 0 < index < len(self) and self.attached[index]

    def characters(self, first: int, last: int) -> Span:
        return Span(self.starts[first], self.ends[last])

    def covering(self, span: Span) -> tuple[int, int]:
        """The first and last word that a span touches; first > last if it touches none."""
        return bisect_right(self.ends, span.start), bisect_left(self.starts, span.end) - 1


def split_words(text: str, excluded: Sequence[Span] = ()) -> Words:
    plain = text.translate(_PLAIN)
    words = Words()
    pieces: dict[str, list[tuple[int, int, str]]] = {}
    for paragraph in _paragraphs(text, excluded):
        first = len(words)
        for chunk in _CHUNK.finditer(plain, *paragraph):
            if chunk[0] not in pieces:
                pieces[chunk[0]] = [(t.idx, t.idx + len(t), _form(t.text)) for t in _tokenizer()(chunk[0])]
            for start, end, form in pieces[chunk[0]]:
                words.attached.append(
                    len(words) > first and not text[words.ends[-1] : chunk.start() + start].strip("_")
                )
                words.forms.append(form)
                words.starts.append(chunk.start() + start)
                words.ends.append(chunk.start() + end)
        if len(words) > first:
            words.paragraph_starts.append(first)
    return words


def sentence_starts(words: Words) -> list[int]:
    """A closing quote stays with its sentence, and so does a tag such as `"Go!" he said.`"""
    starts = set(words.paragraph_starts)
    ended = False
    for index, form in enumerate(words.forms):
        if form in _SENTENCE_ENDS:
            ended = True
        elif ended and not (form in "\"')]" and words.touches_previous(index)):
            if not form[0].islower():
                starts.add(index)
            ended = False
    return sorted(starts)


def _paragraphs(text: str, excluded: Sequence[Span]) -> Iterator[Span]:
    position = 0
    for start, end in sorted([*excluded, *(Span(*gap.span()) for gap in _BLANK_LINE.finditer(text))]):
        if start > position:
            yield Span(position, start)
        position = max(position, end)
    yield Span(position, len(text))


def _form(word: str) -> str:
    return "--" if word.startswith(("—", "--")) else unicodedata.normalize("NFC", word)


@cache
def _tokenizer() -> Tokenizer:
    import spacy

    tokenizer: Tokenizer = spacy.blank("en").tokenizer
    for short in _ABBREVIATIONS.split():
        for form in (f"{short}.", f"{short.upper()}."):
            tokenizer.add_special_case(form, [{"ORTH": form}])
    # spaCy takes `I.` for an initial, which would hide the pronoun in `said I.`
    tokenizer.add_special_case("I.", [{"ORTH": "I"}, {"ORTH": "."}])
    return tokenizer
