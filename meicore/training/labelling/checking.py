"""Turn a labeller's lines into clusters, or say everything that is wrong with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from meicore.errors import MeiError
from meicore.story import Span
from meicore.training.labelling.alignment import align, in_context
from meicore.training.labelling.notation import NOBODY, parse_line
from meicore.training.labelling.passage import Passage
from meicore.training.labelling.standoff import LabelledPassage

_I = frozenset("i me my myself".split())
_HE = frozenset("he him his himself".split())
_SHE = frozenset("she her herself".split())
_YOU_AND_WE = frozenset("you your yourself yourselves thou thee thy thyself ye we us our ourselves".split())
_PRONOUNS = _I | _HE | _SHE | _YOU_AND_WE
# These can head a longer mention, as in `you two` and `he who waits`.
_HEADS = frozenset("i me he him she you thou ye we us".split())
_NUMBERED = re.compile(r"(\d+)>*(.*)")
_BOTH_GENDERS = "both"


@dataclass(slots=True)
class Draft:
    """A passage's labels so far. Problems stop them from being stored; doubts deserve a second look."""

    passage: Passage
    tags: dict[Span, str] = field(default_factory=dict)
    voices: dict[Span, tuple[str, str]] = field(default_factory=dict)
    of_both_genders: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def labelled(self) -> LabelledPassage:
        clusters: dict[str | Span, list[Span]] = {}
        for span, tag in sorted(self.tags.items()):
            if tag != NOBODY:
                clusters.setdefault(tag or span, []).append(span)
        index = {key: number for number, key in enumerate(clusters)}
        speeches = [(span, index.get(speaker), index.get(hearer)) for span, (speaker, hearer) in self.voices.items()]
        passage = self.passage
        return LabelledPassage(passage.name, passage.excerpt.split, passage.text, list(clusters.values()), speeches)


def check(passage: Passage, notation: str) -> Draft:
    draft = Draft(passage)
    sentences, quotations = passage.sentences(), passage.quotations()
    lines = _latest_lines(notation, sentences, draft)
    placed = {}
    for number, sentence in sentences.items():
        try:
            _add(draft, lines.get(number, ""), sentence, sentences.get(number + 1, sentence), quotations[number])
            placed[number] = sentence
        except MeiError as error:
            draft.problems.append(f"{number}: {error}")
    draft.problems += _missed_pronouns(draft, placed)
    draft.problems += _mixed_genders(draft, sentences)
    draft.problems += _crossings(draft, sentences)
    if len(placed) == len(sentences):
        draft.problems += _unmentioned_voices(draft)
    draft.doubts += _borrowed_voices(draft, sentences)
    return draft


def _latest_lines(notation: str, sentences: dict[int, Span], draft: Draft) -> dict[int, str]:
    lines = {}
    for written in filter(None, map(str.strip, notation.splitlines())):
        if (numbered := _NUMBERED.fullmatch(written)) and int(numbered[1]) in sentences:
            lines[int(numbered[1])] = numbered[2]
        elif written.split()[0] == _BOTH_GENDERS:
            draft.of_both_genders.update(written.split()[1:])
        else:
            draft.problems.append(f"`{written}` does not start with a sentence's number; delete it")
    return lines


def _add(draft: Draft, written: str, sentence: Span, following: Span, quotations: list[Span]) -> None:
    line = parse_line(written)
    spans = align(line, draft.passage, sentence, following)
    if len(set(spans)) < len(spans) or any(span in draft.tags for span in spans):
        raise MeiError("two mentions cover the same words")
    voices = line.voices * len(quotations) if len(line.voices) == 1 else line.voices
    if quotations and len(voices) != len(quotations):
        raise MeiError(f"{len(quotations)} quotation(s) open here; give Speaker>Addressee or -, once or once for each")
    draft.tags.update(zip(spans, (bracket.tag for bracket in line.brackets), strict=True))
    draft.voices.update(zip(quotations, voices, strict=False))


def _missed_pronouns(draft: Draft, sentences: dict[int, Span]) -> Iterator[str]:
    words = draft.passage.words
    mention_starts = {span.start for span in draft.tags}
    for index, form in enumerate(map(str.lower, words.forms)):
        span = words.characters(index, index)
        if form not in _PRONOUNS or not (number := _number(span, sentences)):
            continue
        if span not in draft.tags and not (form in _HEADS and span.start in mention_starts):
            yield f"{number}: pronoun left out: `{in_context(span, draft.passage)}`"
        elif draft.tags.get(span) == "" and form not in _YOU_AND_WE:
            yield f"{number}: pronoun needs a tag: `{in_context(span, draft.passage)}`"


def _mixed_genders(draft: Draft, sentences: dict[int, Span]) -> Iterator[str]:
    he, she = _pronouns_by_tag(draft, _HE), _pronouns_by_tag(draft, _SHE)
    for tag in sorted((he.keys() & she.keys()) - draft.of_both_genders):
        rarer = sorted({_number(span, sentences) for span in min(he[tag], she[tag], key=len)})
        yield f"{tag} is both he and she; see {rarer}, or if that is right add the line `{_BOTH_GENDERS} {tag}`"


def _crossings(draft: Draft, sentences: dict[int, Span]) -> Iterator[str]:
    for span, following in pairwise(sorted(draft.tags, key=lambda span: (span.start, -span.end))):
        if span.crosses(following):
            yield f"{_number(span, sentences)}: `{draft.passage.wording(span)}` crosses the next mention"


def _unmentioned_voices(draft: Draft) -> Iterator[str]:
    for tag in sorted({tag for pair in draft.voices.values() for tag in pair} - {*draft.tags.values(), NOBODY}):
        yield f"{tag} speaks or is spoken to, but no mention has that tag; tag one, or write - instead"


def _borrowed_voices(draft: Draft, sentences: dict[int, Span]) -> Iterator[str]:
    for tag, spans in _pronouns_by_tag(draft, _I).items():
        numbers = {
            _number(span, sentences)
            for quotation, (speaker, _) in draft.voices.items()
            for span in spans
            if speaker not in (tag, NOBODY) and quotation.contains(span)
        }
        if numbers:
            yield f"I/me/my is {tag} inside someone else's quotation in {sorted(numbers)}"


def _pronouns_by_tag(draft: Draft, family: frozenset[str]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    for span, tag in draft.tags.items():
        if tag not in ("", NOBODY) and draft.passage.wording(span).lower() in family:
            found.setdefault(tag, []).append(span)
    return found


def _number(span: Span, sentences: dict[int, Span]) -> int:
    """The sentence in which a span starts, or 0."""
    return next((number for number, (start, end) in sentences.items() if start <= span.start < end), 0)
