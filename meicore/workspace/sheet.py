"""What a desk shows at one moment."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from meicore.store import Linked, Member, Run
from meicore.story import Annotation, Entity, Mention, Span, Status, Story, Voice
from meicore.text import ranges
from meicore.workspace import layout
from meicore.workspace.page import Page


@dataclass(frozen=True)
class Sheet:
    story: Story
    members: tuple[Member, ...]
    run: Run | None
    pages: tuple[Page, ...]
    reviewed: tuple[Span, ...]
    """The passages that are complete for the whole of the present cast."""
    undo_label: str | None
    redo_label: str | None
    decided_voices: tuple[Voice, ...]
    basis: int
    """Names the cast, decisions and voices. Undo brings the earlier name back."""
    linked: Linked | None

    @cached_property
    def cast(self) -> tuple[Entity, ...]:
        return tuple(member.entity for member in self.members)

    @property
    def run_id(self) -> int | None:
        return self.run.id if self.run else None

    @cached_property
    def counts(self) -> Counter[str | None]:
        return sum((page.counts for page in self.pages), Counter())

    @property
    def is_linked(self) -> bool:
        """Whether the suggestions heed every edit, throughout the story."""
        return self.linked is not None and self.linked.basis == self.basis

    @property
    def is_partial(self) -> bool:
        """Whether the suggestions are for the opening alone, since the rest had not been read."""
        return self.linked is not None and not self.linked.entities

    @property
    def needs_run(self) -> bool:
        """Whether the model has yet to look for someone in the cast."""
        return self.linked is None or not self.linked.entities.issuperset(entity.id for entity in self.cast)

    @property
    def unmatched(self) -> list[Entity]:
        """The entities that the model has looked for, and that still have no mention."""
        sought = self.linked.entities if self.linked else frozenset()
        return [entity for entity in self.cast if entity.id in sought and not self.counts[entity.id]]

    @cached_property
    def changed(self) -> list[list[Span]]:
        """For each page, the unchecked mentions that changed when an edit last changed any."""
        latest = max(page.changed_at for page in self.pages)
        return [page.changed if latest and page.changed_at == latest else [] for page in self.pages]

    def page_number(self, offset: int) -> int:
        return layout.page_at(self._spans, offset)

    def page_at(self, offset: int) -> Page:
        return self.pages[self.page_number(offset)]

    def mentions(self) -> Iterator[Mention]:
        return (mention for page in self.pages for mention in page.mentions)

    def fixed_points(self) -> tuple[list[Mention], tuple[Voice, ...]]:
        """The decisions and voices, for the linker."""
        return [mention for page in self.pages for mention in page.fixed_points], self.decided_voices

    def voices(self, within: Span) -> list[Voice]:
        """Those decided, and the suggested speakers that they leave standing."""
        decided = [voice for voice in self.decided_voices if voice.span.overlaps(within)]
        suggested = [
            speech
            for page in self.pages[self.page_number(within.start) : self.page_number(within.end - 1) + 1]
            for speech in page.layers.speeches
            if not any(voice.role == speech.role and voice.span.overlaps(speech.span) for voice in decided)
        ]
        return sorted([*decided, *suggested], key=lambda voice: (voice.span.start, -voice.span.end))

    def annotation(self) -> Annotation:
        model, version = (self.run.model, self.run.model_version) if self.run else (None, None)
        voices = tuple(self.voices(Span(0, len(self.story.text))))
        return Annotation(self.story, self.cast, tuple(self.mentions()), self.reviewed, model, version, voices)

    def gold(self) -> Annotation:
        """The reviewed passages alone."""
        mentions = tuple(
            mention
            for mention in self.mentions()
            if mention.status not in (Status.SUGGESTED, Status.REJECTED) and ranges.covers(self.reviewed, mention.span)
        )
        voices = tuple(voice for voice in self.decided_voices if any(map(voice.span.overlaps, self.reviewed)))
        return Annotation(self.story, self.cast, mentions, self.reviewed, voices=voices)

    @cached_property
    def _spans(self) -> list[Span]:
        return [page.span for page in self.pages]
