"""A story as an LLM is shown it: with nothing that could pass for one of our marks, or for a model's control token."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import regex

from meicore.llm.chat import estimate_tokens
from meicore.story import Span, Story
from meicore.text.ranges import merge

# One character for one, so that offsets hold.
_HARMLESS = str.maketrans("[]{}<>#\ufeff\u200b\x7f", "()()‹›♯   ")
_HARMLESS |= {code: ord(" ") for code in range(32) if chr(code) not in "\r\n"}
_HARMLESS |= dict.fromkeys(range(0xD800, 0xE000), ord("\N{REPLACEMENT CHARACTER}"))
# Where words are not spaced, each letter counts as one.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_TOKEN = regex.compile(rf"(?V1){_UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+|\S")
_WHITE_SPACE = re.compile(r"\s+")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")


class Tag(NamedTuple):
    span: Span
    label: int
    """An entity's place in the cast, from 1, with 0 for anyone else. In full coreference, a cluster."""


class Mark(NamedTuple):
    span: Span
    before: str
    after: str


class Script:
    def __init__(self, story: Story) -> None:
        pieces, position = [], 0
        for start, end in merge(story.excluded):
            pieces += [story.text[position:start], "\n" * (end - start)]
            position = end
        self.text = "".join([*pieces, story.text[position:]]).translate(_HARMLESS)

    @cached_property
    def tokens_a_character(self) -> float:
        return estimate_tokens(self.text) / len(self.text) or 1

    def tokens(self, span: Span) -> list[Span]:
        return split_tokens(self.text, span)

    def wording(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def show(self, span: Span, marks: Iterable[Mark] = ()) -> str:
        """The text with its lines unwrapped, and with marks around spans that do not cross."""
        inserts = []
        for (start, end), before, after in marks:
            inserts += [(start, 1, -end, before), (end, 0, -start, after)]
        pieces, position = [], span.start
        for offset, _, _, insert in sorted(inserts):
            pieces += [self.text[position:offset], insert]
            position = offset
        return _WHITE_SPACE.sub(_one_gap, "".join([*pieces, self.text[position : span.end]])).strip()


def split_tokens(text: str, span: Span | None = None) -> list[Span]:
    return [Span(*match.span()) for match in _TOKEN.finditer(text, *(span or ()))]


def is_word(token: str) -> bool:
    return token[0].isalnum()


def harmless(text: str, limit: int | None = None) -> str:
    """A name or a description, on one line."""
    return " ".join(text.translate(_HARMLESS).split())[:limit]


def as_pattern(text: str, holes: Mapping[str, str] | None = None) -> str:
    """A regular expression for the text. `holes` are control characters, which no script has, and their patterns."""
    return _SPECIAL.sub(r"\\\g<0>", text).replace("\n", r"\n").translate(str.maketrans(dict(holes or {})))


def any_number(first: int, last: int) -> str:
    return f"[{first}-{last}]" if last < 10 else f"({'|'.join(map(str, range(first, last + 1)))})"


def without_crossing(tags: Iterable[Tag]) -> list[Tag]:
    """In reading order. Of two that cross the earlier stays, and of two with one span the first given."""
    kept: list[Tag] = []
    around: list[Span] = []
    for tag in sorted(tags, key=lambda tag: (tag.span.start, -tag.span.end)):
        while around and around[-1].end <= tag.span.start:
            around.pop()
        if not around or (around[-1].contains(tag.span) and around[-1] != tag.span):
            kept.append(tag)
            around.append(tag.span)
    return kept


def _one_gap(gap: re.Match[str]) -> str:
    return "\n\n" if max(gap[0].count("\n"), gap[0].count("\r")) > 1 or "\u2029" in gap[0] else " "
