"""Parse a labeller's line, such as `12 Tom>Ann [I]Tom gave [it]lamp [[his]Ned old father]Pa`."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from meicore.errors import MeiError

NOBODY = "-"
# Only runs of letters and digits are aligned. Punctuation and a closing 's may be written or left out.
ATOM = re.compile(r"(?!(?<=\S['’])[sS](?![^\W_]))[^\W_]+")
_TAG = r"[^\W_]\w*|-(?!-)"
_VOICES = re.compile(rf"\s*(?:({_TAG})>({_TAG})?|-)(?=[\s\[]|$)")
_PIECE = re.compile(rf"\[|\](?:{_TAG})?|\.\.\.|…|{ATOM.pattern}")


class Link(Enum):
    """How a word follows the one written before it."""

    ADJACENT = auto()
    ADJACENT_IF_POSSIBLE = auto()
    LATER = auto()


class Step(NamedTuple):
    word: str
    link: Link
    opens_outermost: bool


class Bracket(NamedTuple):
    """Indices of steps, inclusive. An empty tag marks a singleton."""

    first: int
    last: int
    tag: str


@dataclass(slots=True)
class Line:
    voices: list[tuple[str, str]] = field(default_factory=list)
    """The tags of speaker and addressee."""
    steps: list[Step] = field(default_factory=list)
    brackets: list[Bracket] = field(default_factory=list)


def parse_line(written: str) -> Line:
    """`written` is what follows the sentence number."""
    line, position = Line(), 0
    while voices := _VOICES.match(written, position):
        line.voices.append((voices[1] or NOBODY, voices[2] or NOBODY))
        position = voices.end()
    if ">" in written[position:]:
        raise MeiError("put Speaker>Addressee straight after the number, with no space inside")
    _parse_mentions(_PIECE.findall(written, position), line)
    return line


def _parse_mentions(pieces: list[str], line: Line) -> None:
    opened: list[int] = []
    elided = after_context = False
    for piece in pieces:
        if piece == "[":
            opened.append(len(line.steps))
        elif piece[0] == "]":
            if not opened or opened[-1] == len(line.steps) or elided:
                raise MeiError("a ] has no [, or no word just before it")
            line.brackets.append(Bracket(opened.pop(), len(line.steps) - 1, piece[1:]))
        elif piece in ("...", "…"):
            elided = True
        else:
            opens = bool(opened) and opened[0] == len(line.steps)
            link = _link(elided=elided, inside=bool(opened) and not opens, by_context=after_context or not opened)
            line.steps.append(Step(piece, link, opens))
            elided, after_context = False, not opened
    if opened:
        raise MeiError("a [ is never closed")


def _link(*, elided: bool, inside: bool, by_context: bool) -> Link:
    if elided:
        return Link.LATER
    if inside:
        return Link.ADJACENT
    return Link.ADJACENT_IF_POSSIBLE if by_context else Link.LATER
