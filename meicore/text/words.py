"""Split a text into words and sentences, in one form whatever its typography."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from meicore.story import Span
from meicore.text import dashes, ranges

# One character for one, so that offsets hold. Underscores mark italics; the rest are invisible.
_PLAIN = dict(zip("“”„«»‘’`―–_\ufeff\u200b\0", '"""""\'\'\'——    ', strict=True))
_SURROGATE = re.compile("[\ud800-\udfff]")  # no tokenizer takes one
_BLANK_LINE = re.compile(r"[\r\n\u2029](?:(?<=\u2029)|(?:(?<=\r)\n)?+[^\S\r\n]*[\r\n])")
_WRAPPED_AT_HYPHEN = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\r?\n[ \t]*(?=[^\W\d_])")
_SPACE = re.compile(r"\s")
_BATCH_CHARACTERS = 200_000
_SENTENCE_ENDS = frozenset(".!?…")


@dataclass(slots=True)
class Words:
    """A text's words as parallel lists. `forms` are normalised; `starts` and `ends` point into the original.

    Speech that opens with a dash gets the quotation marks that it would have had. Those that it lacks have no width.
    """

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
        return 0 < index < len(self.forms) and self.attached[index]

    def characters(self, first: int, last: int) -> Span:
        return Span(self.starts[first], self.ends[last])

    def covering(self, span: Span) -> tuple[int, int]:
        """The first and last word that a span touches; first > last if it touches none."""
        return bisect_right(self.ends, span.start), bisect_left(self.starts, span.end) - 1


def split_words(text: str, excluded: Sequence[Span] = ()) -> Words:
    from meicore.text.chunks import Chunker

    words, chunker = Words(), Chunker()
    for start, end in _batches(text, excluded):
        forms, starts, ends, attached = chunker.split(_plain(text[start:end]), start)
        words.forms += forms
        words.starts += starts
        words.ends += ends
        words.attached += attached
    _attach_across_layout(words, text)
    words.paragraph_starts = _paragraph_starts(words, text, excluded)
    for first in words.paragraph_starts:
        words.attached[first] = False
    speeches = dashes.find_speeches(words.forms, words.paragraph_starts, _lines_with_a_dash(words, text))
    return _with_quotation_marks(words, speeches) if speeches else words


def sentence_starts(words: Words) -> list[int]:
    """A closing quote stays with its sentence, and so does a tag such as `"Go!" he said.`"""
    starts, forms = set(words.paragraph_starts), words.forms
    for index in [index for index, form in enumerate(forms, 1) if form in _SENTENCE_ENDS]:
        following = index
        while following < len(forms) and forms[following] in "\"')]" and words.attached[following]:
            following += 1
        if following < len(forms) and forms[following] not in _SENTENCE_ENDS and not forms[following][0].islower():
            starts.add(following)
    return sorted(starts)


def _batches(text: str, excluded: Sequence[Span]) -> Iterator[Span]:
    for start, end in ranges.subtract(Span(0, len(text)), excluded):
        position = start
        while space := _SPACE.search(text, position + _BATCH_CHARACTERS, end):
            yield Span(position, position := space.start())
        yield Span(position, end)


def _plain(text: str) -> str:
    for mark, plain in _PLAIN.items():  # many times quicker than str.translate
        text = text.replace(mark, plain)
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)


def _attach_across_layout(words: Words, text: str) -> None:
    """Neither the underscores of italics nor a line that wraps at a hyphen parts two words."""
    gaps = [match.span() for match in re.finditer("__*", text)]
    gaps += [(match.start() + 1, match.end()) for match in _WRAPPED_AT_HYPHEN.finditer(text)]
    for start, end in gaps:
        index = bisect_left(words.starts, end)
        if 0 < index < len(words) and (words.ends[index - 1], words.starts[index]) == (start, end):
            words.attached[index] = True


def _paragraph_starts(words: Words, text: str, excluded: Sequence[Span]) -> list[int]:
    """Excluded matter ends a paragraph too, unless the sentence goes on after it, as after a running head."""
    firsts = {0, *(bisect_left(words.starts, gap.end()) for gap in _BLANK_LINE.finditer(text))}
    for first in (bisect_left(words.starts, span.end) for span in excluded):
        goes_on = 0 < first < len(words) and words.forms[first][0].islower()
        (firsts.discard if goes_on else firsts.add)(first)
    return sorted(firsts - {len(words)})


def _lines_with_a_dash(words: Words, text: str) -> list[int]:
    """Dashes that open a line after a full stop. Some texts have no blank lines between their paragraphs."""
    found = (bisect_left(words.starts, match.end()) for match in re.finditer(r"\n[ \t]*(?=[-–—―])", text))
    return [first for first in found if 0 < first < len(words) and words.forms[first - 1] in {*_SENTENCE_ENDS, ":"}]


def _with_quotation_marks(words: Words, speeches: Sequence[dashes.Speech]) -> Words:
    marks: list[tuple[int, int, bool]] = []
    """The word that each goes before, its offset, and whether it closes."""
    for first, stop, has_dash in speeches:
        words.forms[first:stop] = ["'" if form == '"' else form for form in words.forms[first:stop]]
        if has_dash:
            words.forms[first] = '"'
        else:
            marks.append((first, words.starts[first], False))
        words.attached[first + has_dash] = True
        marks.append((stop, words.ends[stop - 1], True))
    places = [before for before, _, _ in marks]
    quoted = Words(paragraph_starts=[first + bisect_right(places, first) for first in words.paragraph_starts])
    for number, (start, stop) in enumerate(pairwise([0, *places, len(words)])):
        offsets, closes = ([marks[number][1]], [marks[number][2]]) if number < len(marks) else ([], [])
        quoted.forms += words.forms[start:stop] + ['"'] * len(offsets)
        quoted.starts += words.starts[start:stop] + offsets
        quoted.ends += words.ends[start:stop] + offsets
        quoted.attached += words.attached[start:stop] + closes
    return quoted
