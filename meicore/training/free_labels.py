"""Labels that cost nothing: take a name or a speech tag out of a passage, and what was there is the answer."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

from meicore.story import Span
from meicore.text.pronouns import Pronoun
from meicore.text.quotations import find_quotations
from meicore.text.ranges import covers
from meicore.text.words import split_words
from meicore.training.characters import CLAUSE_OPENERS, NAME, SPEECH_TAG, Character, spaced
from meicore.training.corpora import Example, Marking

_SHARE_SWAPPED, _SHARE_OF_PRONOUNS, _SHARE_OF_TAGS = 0.5, 0.5, 0.5
_PRONOUN_REACH, _SPEAKER_REACH = 400, 1_200
"""In characters: how lately someone must have been named for their name, or their speech tag, to be taken out."""
_FEWEST_HIDDEN = 3
_PREPOSITIONS = frozenset("to at with for from upon by towards toward".split())
_FORMS = {Pronoun.HE: ("he", "him", "his"), Pronoun.SHE: ("she", "her", "her")}
_WORD_BEFORE = re.compile(r"(?:\w+|\S)\s*\Z")
_VERB = re.compile(r"\s+(?:was|had|did|could|would|said|saw|went|came|felt|knew|thought|took|sat|stood|[a-z]{3,}ed)\b")
_POSSESSIVE = re.compile(r"['’]s(?=\s+(?!(?:and|or|to|in|at|for|with|was|were|had|as|that|the|a)\b)[a-z])")
_TAG = re.compile(SPEECH_TAG)
_TAG_END = re.compile(r"""([.,])(?:(?: +|\r?\n)(["“‘']))?""")
_FIRST_PERSON = re.compile(r"\b(?:I|me|my|myself)\b")


class _Edit(NamedTuple):
    span: Span
    wording: str


def free_example(
    name: str, text: str, cast: Sequence[Character], stand_ins: Sequence[Character], random: Random
) -> Example | None:
    """Names may first be swapped for those of `stand_ins`. None if too little can be hidden."""
    if random.random() < _SHARE_SWAPPED:
        text, cast = _swap_names(text, cast, stand_ins, random)
    passage = _Passage(text, cast, random)
    if len(passage.edits) < _FEWEST_HIDDEN:
        return None
    edits = sorted(passage.edits)
    shifts = [0, *accumulate(len(wording) - (span.end - span.start) for span, wording in edits)]

    def moved(span: Span) -> Span:
        return Span(*(edge + shifts[bisect_right(edits, edge, key=lambda edit: edit.span.end)] for edge in span))

    for span, wording in reversed(edits):
        text = text[: span.start] + wording + text[span.end :]
    clusters = [sorted(map(moved, spans)) for spans in passage.mentions]
    return Example(name, text, Marking.SOME, clusters, {moved(span): who for span, who in passage.speakers.items()})


def _swap_names(
    text: str, cast: Sequence[Character], stand_ins: Sequence[Character], random: Random
) -> tuple[str, list[Character]]:
    """A name's last word changes wherever it stands, so a family keeps one surname."""
    swaps: dict[str, str] = {}
    taken = set(re.findall(r"\w+", text)) | {character.wording.split()[-1] for character in cast}
    for character in cast:
        alike = (c for c in stand_ins if (c.pronoun, c.name.title) == (character.pronoun, character.name.title))
        unused = sorted({other.wording.split()[-1] for other in alike} - taken - set(swaps.values()))
        if unused:
            swaps.setdefault(character.wording.split()[-1], random.choice(unused))

    def swap(wording: str) -> str:
        return re.sub(r"[^\W_]+", lambda word: swaps.get(word[0], word[0]), wording)

    return swap(text), [character._replace(wording=swap(character.wording)) for character in cast]


class _Passage:
    """The edits to make, and the labels as they stand before those."""

    def __init__(self, text: str, cast: Sequence[Character], random: Random) -> None:
        self._text, self._cast, self._random = text, cast, random
        words = split_words(text)
        self._quotations = [words.characters(*quotation) for quotation in find_quotations(words)]
        self._numbers = {character.wording: number for number, character in enumerate(cast)}
        self.edits: list[_Edit] = []
        self.mentions: list[list[Span]] = [[] for _ in cast]
        self.speakers: dict[Span, int] = {}
        self._named_at: dict[int, int] = {}
        """Where each name last stood, of those that are left in."""
        tags = dict(self._speech_tags())
        latest: dict[Pronoun, int] = {}
        for match in re.finditer(NAME, text):
            span, who = Span(*match.span()), self._numbers.get(spaced(match[0]))
            if who is None:
                if not self._starts_sentence(span):  # it may be a rival's name
                    latest.clear()
                continue
            if span in tags:
                is_hidden = self._take_speech(*tags[span], who)
            else:
                is_hidden = latest.get(cast[who].pronoun) == who and self._make_pronoun(span, who)
            latest[cast[who].pronoun] = who
            if not is_hidden:
                self._named_at[who] = span.end
                self.mentions[who] += [span] * (span in tags or self._is_whole_phrase(span))

    def _speech_tags(self) -> Iterator[tuple[Span, tuple[Span, int]]]:
        """By the name in it, each tag's quotation and end."""
        for quotation in self._quotations:
            tag = _TAG.match(self._text, quotation.end)
            if tag and self._text[quotation.end - 2] in ",!?" and tag[0].count("\n") < 2:
                yield Span(*tag.span(1 if tag[1] else 2)), (quotation, tag.end())

    def _take_speech(self, quotation: Span, tag_end: int, who: int) -> bool:
        """returns: whether the tag was hidden"""
        self.speakers[Span(quotation.start, quotation.end - 2)] = who
        if not re.search(r"""["“‘]|\s'""", self._text[quotation.start + 1 : quotation.end - 1]):
            self.mentions[who] += (Span(*word.span()) for word in _FIRST_PERSON.finditer(self._text, *quotation))
        ending = _TAG_END.match(self._text, tag_end)
        if not ending or (ending[1] == "," and not ending[2]):
            return False
        if not self._may_hide(who, quotation.start, _SPEAKER_REACH, _SHARE_OF_TAGS):
            return False
        stop, mark = self._text[quotation.end - 2], self._text[quotation.end - 1]
        # A speech that goes on after the tag becomes one quotation.
        wording = (ending[1] if stop == "," else stop) + (" " if ending[2] else mark)
        self.edits.append(_Edit(Span(quotation.end - 2, ending.end()), wording))
        return True

    def _make_pronoun(self, span: Span, who: int) -> bool:
        """Only in narration, and where the words around the name show which case it is in."""
        if covers(self._quotations, span) or not self._is_whole_phrase(span):
            return False
        subject, object_, possessive = _FORMS[self._cast[who].pronoun]
        before = self._word_before(span)
        if ending := _POSSESSIVE.match(self._text, span.end):
            span, wording = Span(span.start, ending.end()), possessive
        elif before in _PREPOSITIONS and self._text.startswith((".", ";"), span.end):
            wording = object_
        elif before not in _PREPOSITIONS and _VERB.match(self._text, span.end):
            wording = subject
        else:
            return False
        if not self._may_hide(who, span.start, _PRONOUN_REACH, _SHARE_OF_PRONOUNS):
            return False
        self.edits.append(_Edit(span, wording.title() if self._starts_sentence(span) else wording))
        self.mentions[who].append(span)
        return True

    def _may_hide(self, who: int, place: int, reach: int, share: float) -> bool:
        return who in self._named_at and place - self._named_at[who] <= reach and self._random.random() < share

    def _is_whole_phrase(self, span: Span) -> bool:
        """After any other word, the mention may be `poor old Tom`."""
        before = self._word_before(span)
        return not before.isalnum() or before in _PREPOSITIONS or before in CLAUSE_OPENERS

    def _starts_sentence(self, span: Span) -> bool:
        return self._text[max(0, span.start - 40) : span.start].rstrip("\"“”‘’' \r\n")[-1:] in ".!?"

    def _word_before(self, span: Span) -> str:
        """Or the mark, if that comes last."""
        found = _WORD_BEFORE.search(self._text, max(0, span.start - 40), span.start)
        return found[0].strip().lower() if found else ""
