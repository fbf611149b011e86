"""A tagged story, indexed: what every analysis reads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from meicore.analysis.prose import Array, Prose, Section, plain_form
from meicore.errors import MeiError
from meicore.evaluation.kinds import Kind
from meicore.story import Span

NOBODY = -1
"""In place of a character's number: someone outside the cast, or unknown."""
NARRATION = -2
"""In place of a speaker's number."""
SOMEONE_ELSE, NARRATOR = "Someone else", "Narration"
KINDS = tuple(kind.value for kind in Kind)

_PLACE = [("start", "i4"), ("end", "i4"), ("chapter", "i4"), ("speaker", "i2")]
MENTION = np.dtype([*_PLACE, ("character", "i2"), ("confidence", "f4"), ("kind", "i2"), ("checked", "?")], align=True)
QUOTATION = np.dtype([*_PLACE, ("addressee", "i2")])

_NAMES_LISTED = 20


class Character(NamedTuple):
    id: str
    name: str
    """Unlike an entity's, it is the only one of its kind in the book."""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Book:
    title: str
    characters: tuple[Character, ...]
    prose: Prose
    chapters: tuple[Section, ...]
    mentions: Array
    """Rows of MENTION in reading order, of the cast alone. A character is given by its place in `characters`."""
    quotations: Array
    is_checked: bool
    """Whether all of it has been reviewed, so that its counts are no estimates."""
    id: int = 0
    """Tells the books of one search apart."""

    @property
    def names(self) -> list[str]:
        return [character.name for character in self.characters]

    @property
    def span(self) -> Span:
        return Span(self.chapters[0].start, self.chapters[-1].end)

    def between(self, first: int, last: int) -> Book:
        """These chapters alone, by number, the last included."""
        chapters = tuple(chapter for chapter in self.chapters if first <= chapter.number <= last)
        if not chapters:
            known = f"{self.chapters[0].number} to {self.chapters[-1].number}"
            raise MeiError(f"“{self.title}” has no chapter from {first} to {last}. Its chapters run from {known}.")
        mentions, quotations = (
            rows[(first <= rows["chapter"]) & (rows["chapter"] <= last)] for rows in (self.mentions, self.quotations)
        )
        return replace(self, chapters=chapters, mentions=mentions, quotations=quotations)

    def number(self, name: str) -> int:
        """The place in the cast of the character with this name, other name, or part of a name."""
        return numbers_called(full_name(name, [self.characters]), self.characters)[0]

    def numbers(self, names: Sequence[str] | None) -> list[int]:
        """None stands for the whole cast."""
        if isinstance(names, str):
            raise MeiError(f"Give the characters as a list, such as [{names!r}].")
        return list(range(len(self.characters)) if names is None else dict.fromkeys(map(self.number, names)))

    def mentions_of(self, number: int) -> Array:
        rows: Array = self.mentions[self.mentions["character"] == number]
        return rows

    def chapter_titles(self, numbers: Iterable[int]) -> list[str]:
        return [self.chapters[number - self.chapters[0].number].title for number in numbers]

    def who(self, numbers: Iterable[int]) -> list[str]:
        names = [*self.names, NARRATOR, SOMEONE_ELSE]
        return [names[number] for number in numbers]


def full_name(asked: str, casts: Sequence[Sequence[Character]]) -> str:
    """The name as the casts have it. `Darcy` finds `Mr. Darcy`, unless it fits someone else too."""
    everyone = [character for cast in casts for character in cast]
    form = _bare(asked)
    fitting = (
        [c for c in everyone if c.name == asked]
        or [c for c in everyone if _bare(c.name) == form]
        or [c for c in everyone if form in map(_bare, c.aliases)]
        or [c for c in everyone if form and f" {form} " in f" {_bare(c.name)} "]
    )
    names = list(dict.fromkeys(character.name for character in fitting or everyone))
    if fitting and len({_bare(name) for name in names}) == 1:
        return names[0]
    more = len(names) - _NAMES_LISTED
    listed = ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
    problem = f"“{asked}” fits several characters" if fitting else f"Nobody in the cast is called “{asked}”"
    raise MeiError(f"{problem}. " + (f"Choose from {listed}." if names else "Tag the story with a cast first."))


def numbers_called(name: str, cast: Sequence[Character]) -> list[int]:
    """Who has this full name in a cast, or failing that has it as another name."""
    form = _bare(name)
    return (
        [number for number, character in enumerate(cast) if character.name == name]
        or [number for number, character in enumerate(cast) if _bare(character.name) == form]
        or [number for number, character in enumerate(cast) if form in map(_bare, character.aliases)]
    )


def _bare(name: str) -> str:
    return plain_form(name.replace(".", " "))
