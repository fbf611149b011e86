"""The protocol that every model follows: read a story once, then link it to any cast."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from meicore.story import Annotation, Entity, Mention, Span, Story, Voice

Progress = Callable[[str, int, int], None]
"""Told the stage ("Reading the story"), the work done and the work in all."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignore progress."""


def about(title: str, progress: Progress) -> Progress:
    """Where there are many stories, each stage says which it is for."""
    return lambda stage, done, total: progress(f"{title}: {stage}", done, total)


class Reading(Protocol):
    """What a model makes of a story before it knows the cast."""

    @property
    def story(self) -> Story: ...

    @property
    def read_to(self) -> int:
        """The offset that reading has reached: the length of the text, once it is finished."""


class Suggestion(NamedTuple):
    entity: Entity
    mentions: int


class Doubt(NamedTuple):
    mention: Mention
    gain: float
    """How many tags checking it is expected to fix, its own included."""


class Cost(NamedTuple):
    """What one linking is expected to take, where that is more than a moment."""

    input_tokens: int
    output_tokens: int
    host: str | None
    """Where the story would be sent, or None if it stays on this machine."""


class Model(Protocol):
    name: str
    version: str
    device: str
    cheap_linking: bool
    english_only: bool
    reader: str
    """Models with the same `reader` can link each other's readings."""

    def read(
        self,
        story: Story,
        progress: Progress = no_progress,
        *,
        folder: Path | None = None,
        spans: Sequence[Span] | None = None,
    ) -> Reading:
        """`folder` belongs to this story and `reader`: work is kept there as it is done, and is never done twice.

        `spans` take the place of the mentions that the model would propose. Such a reading is not kept.
        """

    def recall(self, story: Story, folder: Path) -> Reading | None:
        """As much as has been read into the folder, without reading more. It can be linked up to `read_to`."""

    def reading_seconds(self, words: int) -> float:
        """A rough forecast for this machine, which downloads nothing."""

    def was_trained_on(self, story: Story) -> bool:
        """Whether any passage of it is known to be among the training data."""

    def cost(self, reading: Reading, cast: Sequence[Entity]) -> Cost | None:
        """None where linking is cheap."""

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
