"""The values that every part of the product exchanges. Offsets count code points, end exclusive."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from meicore.errors import MeiError

if TYPE_CHECKING:
    import pandas as pd

NARRATOR_NAME = "I"
MAX_STORY_CHARACTERS = 15_000_000


class Span(NamedTuple):
    start: int
    end: int

    def contains(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def crosses(self, other: Span) -> bool:
        return self.overlaps(other) and not (self.contains(other) or other.contains(self))


class Status(StrEnum):
    SUGGESTED = "suggested"
    CHECKED = "checked"
    ADJUDICATED = "adjudicated"
    REJECTED = "rejected"


class Chapter(NamedTuple):
    """It runs up to the next."""

    start: int
    title: str


class Matter(NamedTuple):
    """A stretch that was taken for something other than story, such as a "Table of contents"."""

    span: Span
    kind: str


def refuse_longer(characters: int) -> None:
    if characters > MAX_STORY_CHARACTERS:
        raise MeiError(
            f"The story is longer than the limit of {MAX_STORY_CHARACTERS:,} characters, which is about 2.6 million "
            "words. Split it into volumes."
        )


@dataclass(frozen=True, slots=True)
class Story:
    """A whole text. `excluded` marks matter that is not story, which models leave untagged."""

    text: str
    title: str = ""
    excluded: tuple[Span, ...] = ()
    sections: tuple[Chapter, ...] = ()
    """In order, as the file or a user gave them. `text.chapters.find_chapters` also finds those of a plain text."""
    matter: tuple[Matter, ...] = ()
    """Says what the excluded ranges are. Matter that a user has chosen to keep is listed here and not excluded."""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise MeiError("The story is empty. Paste some text, or choose a file that has some.")
        refuse_longer(len(self.text))


@dataclass(frozen=True, slots=True)
class Entity:
    """A person, group, place or thing. `pins` are spans known to mention it; `id` defaults to the name."""

    name: str
    id: str = ""
    aliases: tuple[str, ...] = ()
    narrator: bool = False
    pins: tuple[Span, ...] = ()

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise MeiError("An entity has an empty name. Give it a name or a description from the story.")
        if isinstance(self.aliases, str) or isinstance(self.id, list | tuple):
            raise MeiError(f"Give the other names of {self.name!r} as a list, as in aliases=['Miss Vale'].")
        object.__setattr__(self, "aliases", tuple(self.aliases))
        object.__setattr__(self, "pins", tuple(Span(*pin) for pin in self.pins))
        if not self.id:
            object.__setattr__(self, "id", self.name)
        if self.name.strip().upper() == NARRATOR_NAME:
            object.__setattr__(self, "narrator", True)


@dataclass(frozen=True, slots=True)
class Mention:
    """`text`, at `start:end`, refers to the entity with that id, or with None to someone outside the cast."""

    start: int
    end: int
    text: str
    entity: str | None
    confidence: float | None = None
    status: Status = Status.SUGGESTED

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError(f"Need 0 <= start < end, got {self.start}:{self.end}.")

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Role(StrEnum):
    NARRATOR = "narrator"
    """Says "I" outside quotations."""
    SPEAKER = "speaker"
    ADDRESSEE = "addressee"


@dataclass(frozen=True, slots=True)
class Voice:
    """The entity, or with None someone outside the cast, has this role in a range. The innermost range holds."""

    span: Span
    role: Role
    entity: str | None
    status: Status = Status.SUGGESTED


@dataclass(frozen=True, slots=True)
class Annotation:
    """A story's mentions of a cast. Only `reviewed` ranges are known to be complete, and so count as gold."""

    story: Story
    entities: tuple[Entity, ...]
    mentions: tuple[Mention, ...]
    reviewed: tuple[Span, ...] = ()
    model: str | None = None
    model_version: str | None = None
    voices: tuple[Voice, ...] = ()
    untagged: tuple[Span, ...] = ()
    """Passages on which the model failed."""

    @property
    def text(self) -> str:
        return self.story.text

    @property
    def cast_mentions(self) -> list[Mention]:
        """Neither rejected nor someone else's, in reading order and the outer first."""
        ids = {entity.id for entity in self.entities}
        standing = (m for m in self.mentions if m.entity in ids and m.status != Status.REJECTED)
        return sorted(standing, key=lambda mention: (mention.start, -mention.end))

    @property
    def unmatched(self) -> tuple[Entity, ...]:
        """The entities that have no mention."""
        found = {mention.entity for mention in self.cast_mentions}
        return tuple(entity for entity in self.entities if entity.id not in found)

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        rows = [(m.start, m.end, m.text, m.entity, m.confidence, str(m.status)) for m in self.mentions]
        return pd.DataFrame(rows, columns=["start", "end", "text", "entity", "confidence", "status"])

    def _repr_html_(self) -> str:
        from meicore.highlights import notebook_html

        return notebook_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython would otherwise store the whole story and every mention beside the HTML."""
        printer.text(f"<Annotation: {len(self.mentions):,} mentions of {', '.join(e.name for e in self.entities)}>")
