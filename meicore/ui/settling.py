"""Step through two versions' disagreements, and choose for each."""

import html
from collections.abc import Mapping, Sequence

import streamlit as st

from meicore.evaluation.agreement import Disagreement, Tag
from meicore.formats import csv
from meicore.store import StoryRecord
from meicore.ui.excerpts import excerpt
from meicore.ui.once import once
from meicore.ui.widgets import attempt, download
from meicore.ui.wording import counted, literal
from meicore.workspace.adjudication import Adjudication

_REACH, _LONG_REACH = 200, 1_500
_NOBODY = "Nobody in the cast"


def show(record: StoryRecord, adjudication: Adjudication) -> None:
    steps = _Steps(record, adjudication)
    if steps.disagreements:
        steps.header()
        # Above the passage, whose height varies, so that the buttons stay under the pointer.
        steps.options()
        steps.passage()
        steps.listing()
    else:
        st.header("No disagreements", anchor=False)
        st.markdown("In the passages that both have reviewed, the two agree on every entity that they share.")


class _Steps:
    def __init__(self, record: StoryRecord, adjudication: Adjudication) -> None:
        self._record, self._adjudication = record, adjudication
        self._comparison = adjudication.comparison
        self._text = self._comparison.sides[0].text
        self._names = [version.name for version in adjudication.pair]
        self._key = f"settling-{record.revision_id}-{'-'.join(version.key for version in adjudication.pair)}"
        self._chosen = adjudication.choices()
        self.disagreements = self._comparison.disagreements
        self._open = [at for at, d in enumerate(self.disagreements) if d not in self._chosen]
        self._at = min(st.session_state.get(self._key, self._open[0] if self._open else 0), len(self.disagreements) - 1)

    def header(self) -> None:
        total = len(self.disagreements)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.header(f"Disagreement {self._at + 1:,} of {total:,}", anchor=False)
            for label, shortcut, to in (("Back", "Left", self._at - 1), ("Next", "Right", self._at + 1)):
                st.button(label, shortcut=shortcut, disabled=to not in range(total), on_click=self._go, args=(to,))

    def options(self) -> None:
        disagreement = self.disagreements[self._at]
        # A key names the disagreement, so that a press which comes late cannot settle another.
        key = f"{self._key}-{hash(disagreement)}"
        for number, (column, name, tags) in enumerate(zip(st.columns(2), self._names, disagreement, strict=True), 1):
            with column.container(border=True, height="stretch", vertical_alignment="distribute", gap="xsmall"):
                st.html(self._claim(tags))
                self._option(f"Agree with {literal(name)}", str(number), key, disagreement, tags)
        self._other_options(key, disagreement)

    def passage(self) -> None:
        with st.container(border=True):
            reach = _LONG_REACH if st.session_state.get("more-context") else _REACH
            labels = {tag.span: self._comparison.cast[tag.entity].name for tag in self._comparison.agreed}
            st.html(excerpt(self._text, self.disagreements[self._at].span, reach, labels=labels))
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption("Small names mark the mentions that both agree on.", width="stretch")
                st.toggle("More context", key="more-context")

    def listing(self) -> None:
        expander = st.expander(f"All {counted(len(self.disagreements), 'disagreement')}", on_change="rerun")
        if not expander.open:
            return
        rows = [self._row(at, disagreement) for at, disagreement in enumerate(self.disagreements)]
        headings = ["No.", "Start", "End", *(f"{n}: {name}" for n, name in enumerate(self._names, 1)), "Chosen"]
        with expander:
            st.dataframe(
                [dict(zip(headings, row, strict=True)) for row in rows],
                hide_index=True,
                column_config={name: st.column_config.Column(width=45 if name == "No." else 190) for name in headings},
                column_order=[headings[0], *headings[3:]],
                key=f"{self._key}-list",
                selection_mode="single-row",
                on_select=self._go_to_selected,
            )
            self._bulk_options()
            download("Download as CSV", self._record, "-disagreements.csv", lambda: csv.dump_table(headings, rows))

    def _claim(self, tags: Sequence[Tag]) -> str:
        said = [f"<p><q>{html.escape(words)}</q> is <b>{html.escape(who)}</b></p>" for words, who in self._read(tags)]
        return f'<div class="mei-claim">{"".join(said) or f"<p>{_NOBODY}</p>"}</div>'

    def _option(self, label: str, shortcut: str, key: str, disagreement: Disagreement, tags: tuple[Tag, ...]) -> None:
        is_chosen = self._chosen.get(disagreement) == tags
        st.button(
            label,
            key=f"{key}-{shortcut}",
            shortcut=shortcut,
            type="primary" if is_chosen else "secondary",
            icon=":material/check:" if is_chosen else None,
            width="stretch",
            on_click=attempt,
            args=(self._choose, {disagreement: tags}),
        )

    def _other_options(self, key: str, disagreement: Disagreement) -> None:
        spans = {tag.span for side in disagreement for tag in side}
        span = max(spans, key=lambda span: (span.end - span.start, span))
        cast, chosen = self._comparison.cast, self._chosen.get(disagreement)
        others = [id_ for id_ in cast if (Tag(span, id_),) not in disagreement]
        with st.container(horizontal=True, vertical_alignment="center"):
            self._option(_NOBODY, "0", key, disagreement, ())
            st.selectbox(
                "Another entity",
                others,
                next((at for at, id_ in enumerate(others) if chosen == (Tag(span, id_),)), None),
                format_func=lambda id_: cast[id_].name,
                placeholder="Another entity",
                label_visibility="collapsed",
                **once("other", (key, chosen), lambda id_: attempt(self._choose_other, disagreement, Tag(span, id_))),
            )
            arguments = (self._adjudication.choose, {disagreement: None})
            st.button("Clear choice", type="tertiary", disabled=chosen is None, on_click=attempt, args=arguments)

    def _bulk_options(self) -> None:
        with st.container(horizontal=True):
            for side, name in enumerate(self._names if self._open else ()):
                rest = {self.disagreements[at]: self.disagreements[at][side] for at in self._open}
                label = f"Agree with {literal(name)} on the {len(rest):,} left"
                st.button(label, key=f"rest-{side}", on_click=attempt, args=(self._choose, rest))

    def _row(self, at: int, disagreement: Disagreement) -> list[object]:
        chosen = self._chosen.get(disagreement)
        sides = (self._in_words(tags) for tags in disagreement)
        return [at + 1, *disagreement.span, *sides, "" if chosen is None else self._in_words(chosen)]

    def _in_words(self, tags: Sequence[Tag]) -> str:
        return "; ".join(f"“{words}” is {who}" for words, who in self._read(tags)) or _NOBODY

    def _read(self, tags: Sequence[Tag]) -> list[tuple[str, str]]:
        return [(" ".join(self._text[slice(*span)].split()), self._comparison.cast[id_].name) for span, id_ in tags]

    def _choose(self, choices: Mapping[Disagreement, Sequence[Tag] | None]) -> None:
        self._adjudication.choose(choices)
        left = [at for at in self._open if self.disagreements[at] not in choices]
        self._go(next((at for at in left if at > self._at), left[0] if left else self._at))

    def _choose_other(self, disagreement: Disagreement, tag: Tag) -> None:
        self._choose({disagreement: (tag,) if tag.entity else None})

    def _go(self, at: int) -> None:
        st.session_state[self._key] = at

    def _go_to_selected(self) -> None:
        for at in st.session_state[f"{self._key}-list"].selection.rows:
            self._go(at)
