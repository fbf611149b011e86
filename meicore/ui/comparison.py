"""Choose two annotators or gold versions, and see how far they agree."""

from collections.abc import Sequence
from itertools import combinations

import streamlit as st

from meicore.evaluation.agreement import Comparison
from meicore.evaluation.matching import Ground
from meicore.store import StoryRecord
from meicore.ui import adjudicated, gold, settling, uploads
from meicore.ui.session import SETTINGS, choose_story, workspace
from meicore.ui.wording import counted, literal
from meicore.workspace.adjudication import Adjudication
from meicore.workspace.versions import Version

_KEPT = "adjudication"
_SCORE = st.column_config.NumberColumn(format="%.1f")


def show(records: list[StoryRecord]) -> None:
    for_story, *for_sides = st.columns(3)
    with for_story:
        record = choose_story(records)
    desks, golds = workspace().versions.desks(record), workspace().versions.golds(record)
    if len(desks) + len(golds) < 2:
        _nothing_to_compare()
        return
    first, second = _choose_pair(record, desks, golds, for_sides)
    adjudication = _adjudication(record, first, second)
    if adjudication.comparison.passages:
        for_settling, for_figures = st.columns([5, 3], gap="large")
        with for_settling:
            settling.show(record, adjudication)
            if len(desks) < 2 and not adjudication.comparison.disagreements:
                _invite()
        with for_figures:
            adjudicated.show(record, adjudication)
            _figures(adjudication)
    else:
        _no_common_passage(adjudication)
    if len(desks) > 2 and st.toggle(f"Show the agreement of every pair of the {len(desks)} annotators"):
        _all_pairs(record, desks)


def _nothing_to_compare() -> None:
    st.header("There is nothing to compare yet", anchor=False)
    with st.container(width=680):
        st.markdown(
            "Once two annotators have reviewed this story, or it has two gold versions, this page shows how far they "
            "**agree**, and takes you through their disagreements to one **adjudicated gold**."
        )
        _invite()


def _invite() -> None:
    uploads.upload("To compare with another annotator, import the JSON that they have downloaded")
    st.page_link(SETTINGS, label="Or let them work here under their own name", icon=":material/arrow_forward:")


def _choose_pair(
    record: StoryRecord, desks: list[Version], golds: list[Version], places: Sequence[st.delta_generator.DeltaGenerator]
) -> tuple[Version, Version]:
    """At first two annotators who have reviewed, or else the last two gold versions, the older first."""
    reviewers = [desk for desk in desks if workspace().versions.has_reviewed(desk)]
    likeliest = golds[1::-1] if len(reviewers) < 2 <= len(golds) else [*reviewers, *golds]
    versions = {version.key: version for version in (*likeliest, *desks, *golds)}
    labels = {
        key: f"{v.name} · gold, {gold.describe(v.gold, record)}" if v.gold else f"{v.name} · desk, as it is now"
        for key, v in versions.items()
    }
    chosen: list[Version] = []
    for place, label in zip(places, ("Compare", "With"), strict=True):
        key = place.selectbox(label, list(versions), format_func=labels.__getitem__, key=f"{label}-{record.id}")
        chosen.append(versions.pop(key))
    return chosen[0], chosen[1]


def _adjudication(record: StoryRecord, first: Version, second: Version) -> Adjudication:
    """Kept between clicks, since comparing two novels takes seconds."""
    key = (workspace(), record.revision_id, first, second)
    kept_key, kept = st.session_state.get(_KEPT, (None, None))
    if kept_key == key and isinstance(kept, Adjudication) and kept.is_current():
        return kept
    with st.spinner("Comparing…"):
        adjudication = workspace().adjudication(record, first, second)
    st.session_state[_KEPT] = key, adjudication
    return adjudication


def _no_common_passage(adjudication: Adjudication) -> None:
    sides = zip(adjudication.pair, adjudication.comparison.sides, strict=True)
    idle = " and ".join(version.name for version, side in sides if not side.reviewed)
    st.info(
        "Only passages that **both have reviewed** can be compared, and there are none yet. "
        + (f"Nothing is reviewed for the whole cast of {literal(idle)}. " if idle else "")
        + "Passages are marked as reviewed on the Annotate page."
    )


def _figures(adjudication: Adjudication) -> None:
    comparison, (first, second) = adjudication.comparison, adjudication.pair
    st.header("Agreement", anchor=False)
    with st.container(horizontal=True):
        st.metric(
            "Span F1",
            "–" if comparison.f1 is None else f"{100 * comparison.f1:.1f}",
            help="Out of 100. A mention agrees if both gave the very same words to the same entity.",
        )
        st.metric(
            "Kappa",
            "–" if comparison.kappa is None else f"{comparison.kappa:.2f}",
            help="Cohen’s kappa, over the spans that either marked: 1 is full agreement, and 0 is what chance would "
            "give. It needs at least two different labels.",
        )
    caveat = " Both began from a model’s suggestions, which raises agreement." if all(adjudication.began_as) else ""
    st.caption(f"On the {counted(_words(comparison), 'word')} that both have reviewed.{caveat}")
    sides = {"first": f"Only {first.name}", "second": f"Only {second.name}"}
    st.dataframe(_entity_rows(comparison), hide_index=True, column_config={**sides, "F1": _SCORE})
    for side, version in enumerate((first, second)):
        if unshared := [f"{entity.name} ({count:,})" for entity, count in comparison.unshared(side)]:
            st.caption(
                f"Only the cast of {literal(version.name)} has {literal(', '.join(unshared))}. These mentions are not "
                "scored, and go into the gold as they are. If the other has the same entity, give both one name."
            )


def _entity_rows(comparison: Comparison) -> list[dict[str, object]]:
    return [
        {
            "Entity": one.name if ground == Ground.NAME else f"{one.name} = {other.name}",
            "Both": (counts := comparison.counts[one.id]).tp,
            "first": counts.fn,
            "second": counts.fp,
            "F1": 100 * counts.f1 if counts.support + counts.fp else None,
        }
        for one, other, ground in comparison.matches
    ]


def _all_pairs(record: StoryRecord, desks: Sequence[Version]) -> None:
    sides = [(desk.name, workspace().versions.work(record, desk).annotation) for desk in desks]
    rows = [
        {
            "Annotator": name,
            "With": other_name,
            "Words both reviewed": _words(comparison := Comparison(one, other)),
            "Span F1": comparison.f1 and 100 * comparison.f1,
            "Kappa": comparison.kappa and round(comparison.kappa, 2),
            "Disagreements": len(comparison.disagreements),
        }
        for (name, one), (other_name, other) in combinations(sides, 2)
    ]
    st.dataframe(rows, hide_index=True, column_config={"Span F1": _SCORE})


def _words(comparison: Comparison) -> int:
    return sum(len(comparison.sides[0].text[slice(*passage)].split()) for passage in comparison.passages)
