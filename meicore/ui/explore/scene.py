"""What every tab is looking at, and the controls and frames that the tabs share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from meicore.analysis import Book
from meicore.analysis.indexing import characters_of
from meicore.charts.frame import captioned
from meicore.palette import colour_of
from meicore.store import StoryRecord
from meicore.story import Span
from meicore.ui.downloads import figure_downloads, table_downloads
from meicore.ui.plots import draw
from meicore.ui.session import workspace
from meicore.workspace import Sheet
from meicore.workspace.auditing import Audit
from meicore.workspace.exploring import Explorer

USUAL_CHARACTERS = 10


@st.cache_resource(show_spinner=False, validate=lambda held: held.workspace is workspace())
def explorer() -> Explorer:
    return Explorer(workspace())


def colours_of(sheet: Sheet) -> dict[str, str]:
    """As on the desk, in the order of the cast."""
    return {
        character.name: colour_of(number, colour)
        for character, (_, number, colour) in zip(characters_of(sheet.cast), sheet.members, strict=True)
    }


def passage_address(story_id: int, span: Span) -> str:
    return f"annotate?story={story_id}&at={span.start}-{span.end}"


@dataclass(frozen=True)
class Scene:
    record: StoryRecord
    book: Book
    """The chosen chapters."""
    whole: Book
    colours: dict[str, str]
    audit: Audit | None
    counts_speech: bool = False

    @property
    def is_audited(self) -> bool:
        return bool(self.audit and self.audit.sample)

    @property
    def is_whole(self) -> bool:
        return self.book.chapters == self.whole.chapters

    @property
    def basis(self) -> str:
        """An audit corrects totals for the whole story, and leaves every other count an estimate."""
        if self.counts_speech and self.whole.is_checked:
            return "estimates, as a review does not cover who speaks or to whom"
        return "checked throughout" if self.whole.is_checked else "the model’s estimate"

    @property
    def of_speech(self) -> "Scene":
        """For figures and tables that rest on speakers."""
        return replace(self, counts_speech=True)

    @property
    def names(self) -> list[str]:
        """The most mentioned first."""
        counts = np.bincount(self.whole.mentions["character"], minlength=len(self.whole.characters))
        return self.whole.who(np.argsort(-counts, kind="stable").tolist())

    def kept(self, name: str) -> dict[str, Any]:
        """Makes a widget keep its value for this story, through other tabs and pages."""
        return {"key": f"explore-{name}-{self.record.id}", "persist_state": "session"}

    def recall(self, name: str) -> Any:
        return st.session_state.get(self.kept(name)["key"])

    def remember(self, **values: object) -> None:
        """For a callback. It sets the widget of that name, if there is one."""
        st.session_state.update({self.kept(name)["key"]: value for name, value in values.items()})

    def choose_character(self) -> str:
        name: str = st.selectbox("Character", self.names, width=260, **self.kept("character"))
        return name

    def choose_characters(self) -> list[str]:
        names = self.names
        usual = "Everyone" if len(names) <= USUAL_CHARACTERS else f"The {USUAL_CHARACTERS} most mentioned"
        hint = f"{usual}. Click to choose your own"
        chosen: list[str] = st.multiselect("Characters", names, placeholder=hint, **self.kept("characters"))
        return chosen or names[:USUAL_CHARACTERS]

    def figure(
        self,
        figure: go.Figure,
        title: str,
        on_click: Callable[[int], object] | None = None,
        *,
        basis: str = "",
        in_full: Callable[[], go.Figure] | None = None,
    ) -> None:
        """Draw it with its downloads. `in_full` makes the figure to save, if the one on screen is simplified."""
        draw(figure, f"explore-figure-{title}", title, on_click)
        chapters = "" if self.is_whole else f", {self.book.chapters[0].title} to {self.book.chapters[-1].title}"
        note = f"{self.record.title}{chapters}. Counts are {basis or self.basis}."
        make = in_full or (lambda: figure)
        with _saving("figure"):
            figure_downloads(lambda: captioned(make(), title, note), f"{self.record.title} {title}", f"figure-{title}")

    def save_counts(self, frame: pd.DataFrame, title: str, label: str = "table") -> None:
        """The file says what its counts are worth."""
        self.save_rows(lambda: frame.assign(counts_are=self.basis), title, label)

    def save_rows(self, make: Callable[[], pd.DataFrame], title: str, label: str = "table") -> None:
        with _saving(label):
            table_downloads(make, f"{self.record.title} {title}", f"table-{title}")


def _saving(what: str) -> DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", width="content")
    row.caption(f"Save the {what}", width="content")
    return row
