"""Check passages drawn at random, and get error bars for them."""

from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from meicore.analysis.auditing import FURTHER_SAMPLE, interval
from meicore.analysis.indexing import characters_of
from meicore.charts.bars import error_bars
from meicore.formats.highlighted import marked
from meicore.story import Mention, Span
from meicore.text.context import window
from meicore.ui.explore import fixing
from meicore.ui.explore.scene import Scene, explorer, passage_address
from meicore.ui.tables import show_table
from meicore.ui.widgets import asset, attempt
from meicore.ui.wording import counted, literal
from meicore.workspace.auditing import Audit

_BEFORE, _AFTER = 500, 160
_KEY = "explore-passage"

_component = st.components.v2.component(
    "mei_passage", css=asset("explore/passage.css"), js=asset("explore/fixes.js") + asset("explore/passage.js")
)


def show(scene: Scene) -> None:
    audit = scene.audit
    if audit is None:
        st.info("An audit measures a model’s tags, and no model has tagged this cast. Use Find mentions in Annotate.")
        return
    going_on = f"explore-audit-{audit.run.id}-{len(audit.sample)}"
    is_wanted = not audit.sample or audit.done > len(audit.sample) or st.session_state.get(going_on)
    if is_wanted and audit.done < len(audit.passages):
        _ask(scene, audit)
    if audit.sample:
        _results(scene, audit)
    if audit.sample and not is_wanted and audit.done < len(audit.passages):
        label = f"Narrow the intervals: check {min(FURTHER_SAMPLE, audit.goal - audit.done)} more passages"
        st.button(label, on_click=st.session_state.update, args=({going_on: True},))
    if audit.latecomers:
        names = literal(", ".join(entity.name for entity in audit.latecomers))
        st.caption(f"Left out, because they joined the cast after the model ran: {names}.")


def _ask(scene: Scene, audit: Audit) -> None:
    passage = audit.passages[audit.done]
    seen = audit.shown(passage)
    work, advice = st.columns([5, 2], gap="large")
    with work:
        # Above the passage, the button stays in one place and in view.
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="medium"):
            st.progress(audit.done / audit.goal, f"Passage {audit.done + 1} of {audit.goal}")
            label, key = "The tags are right. Next", f"explore-accept-{passage.start}"
            st.button(label, type="primary", key=key, on_click=attempt, args=(_accept, scene, audit, passage, seen))
        _component(
            key=_KEY, data=_describe(scene, audit, passage), on_fix_change=partial(fixing.receive, _KEY, relink=False)
        )
    with advice:
        st.subheader("How far can you trust the counts?", anchor=False)
        st.markdown(
            f"Check {counted(audit.goal, 'short passage')}, drawn at random from the whole story. You get a corrected "
            "count for each character, with error bars, and a methods paragraph to cite.\n"
            "- **A wrong tag:** click it.\n"
            "- **A missed mention of the cast:** click the word, or drag across the whole phrase.\n"
            "- The paler text is only context."
        )
        st.caption(
            "You can stop and come back: all is saved as you go. Finish the cast first, because running "
            "**Find mentions** again starts a new audit."
        )
        fixing.undo_bar()


def _accept(scene: Scene, audit: Audit, passage: Span, seen: list[Mention]) -> None:
    audit.accept(passage, seen)
    fixing.tell(scene.record, f"Passage {audit.done + 1} is saved.")
    # Not before the round ends, or tags that the auditor has just read could change unnoticed.
    if (now := explorer().audit(scene.record)) and now.sample != audit.sample:
        fixing.follow(audit.desk, passage.start)


def _describe(scene: Scene, audit: Audit, passage: Span) -> dict[str, Any]:
    text, cast = audit.sheet.story.text, characters_of(audit.sheet.cast)
    looks: dict[str | None, dict[str, object]] = {
        c.id: {"data-name": c.name, "style": f"--own: {scene.colours[c.name]}"} for c in cast
    }

    def html_of(span: Span, *, words: bool = False) -> str:
        marks = [(m.span, looks[m.entity] | {"data-start": m.start, "data-end": m.end}) for m in audit.shown(span)]
        return marked(text, span, marks, words=words)

    return {
        "drawn": uuid4().hex,
        "story": scene.record.id,
        "before": html_of(Span(window(text, passage, _BEFORE).start, passage.start)),
        "passage": html_of(passage, words=True),
        "after": html_of(Span(passage.end, window(text, passage, _AFTER).end)),
        "cast": [character._asdict() | {"colour": scene.colours[character.name]} for character in cast],
        "address": passage_address(scene.record.id, Span(passage.start, passage.start)),
    }


def _results(scene: Scene, audit: Audit) -> None:
    table = audit.table
    ranked = table.iloc[:-1].sort_values("model_count", ascending=False, kind="stable")
    st.subheader(f"What {counted(len(audit.sample), 'random passage')} say of the whole story", anchor=False)
    st.caption(
        "**Precision** is the share of the model’s tags that are right, and **recall** the share of true mentions that "
        "it found. Both are for its answer before your corrections. In brackets are 95% intervals: a character who is "
        "seldom in the sample gets wide ones."
    )
    left, right = st.columns([4, 5], gap="large")
    with left:
        basis = f"corrected by an audit of {counted(len(audit.sample), 'random passage')}"
        whole = replace(scene, book=scene.whole)
        whole.figure(error_bars(ranked, scene.colours), "Mentions, with error bars", basis=basis)
    with right, st.container(key="explore-audited"):
        shown = pd.concat([table.iloc[-1:], ranked])
        measures = {"corrected_count": "Corrected", "precision": "Precision", "recall": "Recall"}
        shown = shown.assign(**{name: [interval(row, name) for row in shown.itertuples()] for name in measures})
        show_table(shown, {"character": "Character", "model_count": "Model’s count"} | measures)
        scene.save_rows(lambda: table, "audit")
    st.subheader("Methods paragraph", anchor=False)
    with st.container(key="explore-methods"):
        st.code(audit.methods(), language=None, wrap_lines=True)
