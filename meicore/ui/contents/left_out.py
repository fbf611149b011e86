"""Show what was taken for something other than story, and let the user keep it."""

from collections import defaultdict
from functools import partial

import streamlit as st

from meicore.story import Span, Story
from meicore.text import outline, ranges
from meicore.text.matter import kinds
from meicore.ui.contents.draft import Draft
from meicore.ui.widgets import titled
from meicore.ui.wording import counted

_MOST_LISTED_APART = 4
_SHOWN_CHARACTERS = 30_000
_TALL_LINES = 6


def show(draft: Draft) -> None:
    if not (groups := _groups(draft.story)):
        st.markdown("Nothing is left out: the whole text is shown and tagged.")
        return
    st.markdown("These stay in the stored text, but are neither shown in Annotate nor tagged, unless you keep them.")
    for kind, spans in groups:
        with st.container(border=True, gap="xsmall", key=f"matter-{spans[0].start}"):
            _card(draft, kind, spans)


def _groups(story: Story) -> list[tuple[str, list[Span]]]:
    """What recurs all through a book, as running heads do, is one item."""
    by_kind = defaultdict(list)
    for span, kind in outline.matter_of(story):
        by_kind[kind].append(span)
    groups = []
    for kind, spans in by_kind.items():
        is_one = len(spans) > _MOST_LISTED_APART and kind != kinds.CHOSEN
        groups += [(kind, spans)] if is_one else [(kind, [span]) for span in spans]
    return sorted(groups, key=lambda group: group[1])


def _place(span: Span, length: int) -> str:
    share = span.start / length
    return (
        "at the start" if share < 0.01 else "at the end" if span.end > 0.99 * length else f"{share:.0%} of the way in"
    )


def _card(draft: Draft, kind: str, spans: list[Span]) -> None:
    story = draft.story
    text = "\n".join(story.text[start:end].strip() for start, end in spans)
    is_kept = not ranges.covers(story.excluded, spans[0])
    place = f"in {len(spans):,} places" if len(spans) > 1 else _place(spans[0], len(story.text))
    with st.container(horizontal=True, vertical_alignment="center"):
        titled(kind, f"{counted(len(text.split()), 'word')}, {place}")
        st.toggle(
            "Keep in the story",
            is_kept,
            key=f"contents-keep-{spans[0].start}-{draft.edits}",
            on_change=draft.change,
            args=(partial(outline.leaving_out if is_kept else outline.keeping, spans=spans),),
        )
    is_long = text.count("\n") > _TALL_LINES or len(text) > 100 * _TALL_LINES
    st.container(height=170 if is_long else "content").text(text[:_SHOWN_CHARACTERS])
    if len(text) > _SHOWN_CHARACTERS:
        st.caption(f"The first {_SHOWN_CHARACTERS:,} of its {len(text):,} characters.")
