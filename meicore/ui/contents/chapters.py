"""Rename, join, split or leave out a chapter."""

import textwrap
from bisect import bisect_right

import streamlit as st

from meicore.story import Chapter, Span
from meicore.text import outline, ranges
from meicore.text.blocks import blocks
from meicore.text.chapters import chapter_spans
from meicore.text.headings import LONGEST_TITLE, tidy
from meicore.ui.contents.draft import Draft
from meicore.ui.excerpts import excerpt
from meicore.ui.once import once
from meicore.ui.wording import counted, literal

_CONTEXT_CHARACTERS = 110
_OPTION_CHARACTERS = 110
_ROWS_IN_VIEW = 16


def show(draft: Draft) -> None:
    sections = outline.sections_of(draft.story)
    spans = chapter_spans(draft.story, sections)
    sizes = [draft.words_in(span) for span in spans]
    number = max(0, bisect_right(sections, draft.selected, key=lambda section: section.start) - 1)
    key = f"contents-chapter-{draft.edits}"
    listing, editing = st.columns([2, 3], gap="large")
    listing.container(height=540 if len(sections) > _ROWS_IN_VIEW else "content", border=True).radio(
        counted(len(sections), "chapter"),
        range(len(sections)),
        number,
        format_func=lambda at: f"{literal(sections[at].title)} :gray[· {_size(sizes[at])}]",
        key=key,
        on_change=lambda: setattr(draft, "selected", sections[st.session_state[key]].start),
    )
    with editing, st.container(key="contents-editing"):
        _edit(draft, sections[number], spans[number], is_first=not number)
        _add_break(draft, spans[number])


def _size(words: int) -> str:
    return counted(words, "word") if words else "left out"


def _edit(draft: Draft, section: Chapter, span: Span, *, is_first: bool) -> None:
    def retitle(title: str) -> None:
        draft.change(lambda story: outline.with_break(story, section.start, title))

    text = draft.story.text
    st.text_input("Title of this chapter", section.title, **once("contents-title", (section, draft.edits), retitle))
    told = ranges.told_within(draft.story, span)
    st.caption("It begins at the marked words.")
    if first := next(blocks(text, told or span), None):
        st.html(excerpt(text, _opening_words(first.start, first.text), _CONTEXT_CHARACTERS))
    with st.container(horizontal=True):
        st.button(
            "Join to the chapter before",
            icon=":material/merge:",
            disabled=is_first,
            on_click=draft.change,
            args=(lambda story: outline.without_break(story, section.start),),
        )
        if told:
            st.button(
                "Leave this chapter out",
                icon=":material/visibility_off:",
                help="For a preface or notes. It is neither shown nor tagged, and you can keep it again at any time",
                on_click=draft.change,
                args=(lambda story: outline.leaving_out(story, ranges.subtract(span, story.excluded)),),
            )
        else:
            st.caption("This chapter is left out. The **Left out** tab can keep it again.")


def _add_break(draft: Draft, span: Span) -> None:
    text = draft.story.text
    found = [block for part in ranges.subtract(span, draft.story.excluded) for block in blocks(text, part)][1:]
    openings = [" ".join(block.text[:_OPTION_CHARACTERS].split()) for block in found]
    st.subheader("Is a chapter missing?", anchor=False)
    number = st.selectbox(
        "The paragraph or heading, within this chapter, where the missing one begins",
        range(len(found)),
        None,
        format_func=lambda at: f"{at + 2}. {openings[at]}",
        placeholder="Type its first words",
        key=f"contents-break-{span.start}-{draft.edits}",
    )
    if number is None:
        return
    start = found[number].start
    title = textwrap.shorten(tidy(openings[number]), LONGEST_TITLE // 2, placeholder="…") or "Untitled"
    st.button(
        "Begin a chapter here",
        icon=":material/call_split:",
        on_click=draft.change,
        args=(lambda story: outline.with_break(story, start, title), start),
    )
    st.html(excerpt(text, _opening_words(start, found[number].text), _CONTEXT_CHARACTERS))


def _opening_words(start: int, paragraph: str) -> Span:
    is_short = len(paragraph) <= LONGEST_TITLE
    return Span(start, start + len(paragraph if is_short else paragraph[: LONGEST_TITLE // 2].rsplit(" ", 1)[0]))
