"""Where the quotations are, who speaks each, and to whom."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from meicore.analysis.book import KINDS, NOBODY
from meicore.analysis.prose import Array, Prose
from meicore.evaluation.kinds import Kind, speech_in
from meicore.story import Annotation, Role, Span, Status, Voice
from meicore.text.pronouns import Pronoun, pronoun_of

_LONGEST_PAUSE_WORDS = 150
"""With more narration than this between them, two turns are not one conversation."""
_VOCATIVE_REACH = 24
_BEFORE_VOCATIVE = re.compile(r"""(?i)(?:[,;!?“‘"'—]|--|(?<!Mr)(?<!Mrs)\.)\s*(?:(?:oh|my|dear|dearest)\s+)*$""")
_AFTER_VOCATIVE = re.compile(r"""[,;:.!?”"—]|--""")


def quotation_spans(annotation: Annotation) -> list[Span]:
    """In order, and apart. A speaker chosen for a range that has no quotation marks, as of a letter, makes it one."""
    speakers = [voice for voice in annotation.voices if voice.role == Role.SPEAKER]
    suggested = [voice.span for voice in speakers if voice.status == Status.SUGGESTED]
    decided = [voice.span for voice in speakers if voice.status != Status.SUGGESTED]
    # A model suggests a speaker for every quotation, but a decided one hides those that it overlaps.
    in_text = speech_in(annotation.story) if decided or not suggested else ()
    spans: list[Span] = []
    for candidates in (suggested, in_text, decided):
        spans = sorted([*spans, *_clear_of(spans, candidates)])
    return spans


def voiced(
    quotations: Array,
    voices: Sequence[Voice],
    role: Role,
    numbers: Mapping[str | None, int],
    otherwise: Array | int = NOBODY,
) -> Array:
    """Who has the role in each quotation. A decision beats a suggestion, and an inner range an outer one."""
    found = np.full(len(quotations), otherwise)
    middles = (quotations["start"] + quotations["end"]) // 2
    for voice in sorted(voices, key=lambda v: (v.status != Status.SUGGESTED, v.span.start - v.span.end)):
        if voice.role == role:
            found[slice(*middles.searchsorted(np.array(voice.span, middles.dtype)))] = numbers.get(voice.entity, NOBODY)
    return found


def containing(quotations: Array, offsets: Array | int) -> Array:
    """The quotation that each offset is in, or -1."""
    last = np.searchsorted(quotations["start"], offsets, side="right") - 1
    return np.where(offsets < np.append(quotations["end"], 0)[last], last, -1)


def addressees(prose: Prose, quotations: Array, mentions: Array) -> Array:
    """Whom a turn calls "you" or by name, or else whoever speaks the turn before it, or else the one after."""
    speakers = quotations["speaker"].tolist()
    called = _called(prose.text, quotations, mentions)
    places = list(zip(prose.paragraph_at(quotations["start"]).tolist(), speakers, strict=True))
    turns = [list(turn) for _, turn in groupby(range(len(places)), places.__getitem__)]
    pauses = prose.words_before(quotations["start"][1:]) - prose.words_before(quotations["end"][:-1])
    breaks = (pauses > _LONGEST_PAUSE_WORDS) | (np.diff(quotations["chapter"]) != 0)
    conversations = np.append(0, np.cumsum(breaks)).tolist()
    before, after = _last_other(speakers, conversations), _last_other(speakers[::-1], conversations[::-1])[::-1]
    found = np.full(len(quotations), NOBODY)
    for turn in turns:
        in_turn = sum((called[at] for at in turn), Counter[int]())
        neighbour = next((who for who in (before[turn[0]], after[turn[-1]]) if who is not None), NOBODY)
        for at in turn:
            votes = called[at] or in_turn
            found[at] = votes.most_common(1)[0][0] if votes else neighbour
    return found


def _called(text: str, quotations: Array, mentions: Array) -> list[Counter[int]]:
    """For each quotation, how often it addresses each character."""
    called = [Counter[int]() for _ in range(len(quotations))]
    inside, speakers = containing(quotations, mentions["start"]), quotations["speaker"].tolist()
    spoken = mentions[["start", "end", "character", "kind"]][inside >= 0].tolist()
    for at, (start, end, character, kind) in zip(inside[inside >= 0].tolist(), spoken, strict=True):
        if KINDS[kind] == Kind.PRONOUN:
            addresses = pronoun_of(text[start:end]) == Pronoun.YOU
        else:
            before = text[max(0, start - _VOCATIVE_REACH) : start]
            addresses = bool(_AFTER_VOCATIVE.match(text, end) and _BEFORE_VOCATIVE.search(before))
        if addresses and character != speakers[at]:
            called[at][character] += 1
    return called


def _last_other(speakers: Sequence[int], conversations: Sequence[int]) -> list[int | None]:
    """For each quotation, the latest speaker in its conversation who is not its own."""
    others: list[int | None] = []
    for at, speaker in enumerate(speakers):
        if not at or conversations[at] != conversations[at - 1]:
            others.append(None)
        else:
            others.append(others[-1] if speakers[at - 1] == speaker else speakers[at - 1])
    return others


def _clear_of(taken: Sequence[Span], candidates: Sequence[Span]) -> list[Span]:
    """The candidates that overlap neither a taken span nor an earlier candidate."""
    clear: list[Span] = []
    for span in sorted(candidates):
        before = bisect_left(taken, (span.end,))
        if not any(span.overlaps(other) for other in (*taken[max(0, before - 1) : before], *clear[-1:])):
            clear.append(span)
    return clear
