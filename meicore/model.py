"""The protocol that every model follows: read a story once, then link it to any cast."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from meicore.story import Annotation, Entity, Mention, Span, Story, Voice

Progress = Callable[[str, int, int], None]
"""Told the stage ("Reading the story"), the work done and the work in all."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignore progress."""


class Reading(Protocol):
    """What a model makes of a story before it knows the cast."""

    @property
    def story(self) -> Story: ...


class Suggestion(NamedTuple):
    entity: Entity
    mentions: int


class Doubt(NamedTuple):
    mention: Mention
    gain: float
    """How many tags checking it is expected to fix, its own included."""


class Model(Protocol):
    name: str
    version: str
    device: str
    cheap_linking: bool
    reader: str
    """Models with the same `reader` can link each other's readings."""

    def read(self, story: Story, progress: Progress = no_progress) -> Reading: ...

    def suggest_cast(self, reading: Reading, progress: Progress = no_progress) -> list[Suggestion]:
        """The story's major entities, the most mentioned first."""

    def namesakes(self, reading: Reading, name: str) -> list[Suggestion]:
        """The different people whom a typed name may mean, each pinned to a typical mention. Empty unless several."""

    def link(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
        progress: Progress = no_progress,
    ) -> Annotation:
        """Suggest the cast's mentions, in reading order, and a speaker for each quotation. Mentions never cross.

        `decisions` and `voices` are fixed points that guide the rest: a span is that entity, nobody in the cast, or
        rejected. The result holds suggestions only; laying decisions over them is the caller's job.
        `within` asks for just the mentions that start in that range, in a time that follows its length.
        `progress` is called often, and may raise to abandon the work.
        """

    def doubts(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        progress: Progress = no_progress,
    ) -> list[Doubt]:
        """The undecided mentions most worth checking, the best first. Some are at present nobody in the cast."""
