"""A story's chapters and left-out matter while they are being changed, before they are saved."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from meicore.store import StoryRecord
from meicore.story import Span, Story
from meicore.text import ranges
from meicore.ui.session import workspace
from meicore.ui.widgets import attempt

_KEY = "contents-drafts"


@dataclass
class Draft:
    saved: Story
    story: Story
    edits: int = 0
    """In the keys of widgets, so that each shows the draft and not what was last typed into it."""
    selected: int = 0
    """An offset in the chapter on show."""

    @property
    def is_changed(self) -> bool:
        return (self.story.sections, self.story.excluded) != (self.saved.sections, self.saved.excluded)

    def change(self, edit: Callable[[Story], Story], selected: int | None = None) -> None:
        """For a widget's callback."""

        def apply() -> None:
            self.story = edit(self.story)
            self.selected = self.selected if selected is None else selected

        self.edits += 1
        attempt(apply)

    def words_in(self, span: Span) -> int:
        return sum(len(self.story.text[slice(*part)].split()) for part in ranges.subtract(span, self.story.excluded))


def draft_of(record: StoryRecord) -> Draft:
    """Unsaved changes wait in this tab while other pages or stories are open."""
    drafts: dict[int, Draft] = st.session_state.get(_KEY, {})
    story = workspace().story(record)
    draft = drafts.get(record.id)
    if draft is None or draft.saved != story:
        draft = Draft(story, story, edits=draft.edits + 1 if draft else 0)
    st.session_state[_KEY] = {**{id_: other for id_, other in drafts.items() if other.is_changed}, record.id: draft}
    return draft
