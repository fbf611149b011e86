"""The controls at the top of the page. They keep their values while the user is on other pages."""

import html
from enum import StrEnum
from typing import NamedTuple, TypeVar

import streamlit as st

from meicore.evaluation.sweep import METRICS, Metric
from meicore.store import GoldRecord, StoryRecord
from meicore.tagger import FAST_SUFFIX, MODELS
from meicore.ui import gold as gold_versions
from meicore.ui.model_picker import pick_model, usual_model
from meicore.ui.session import choose_story, current_story, workspace
from meicore.ui.wording import counted, model_label
from meicore.workspace.evaluating import Trial

Choice = TypeVar("Choice")

LINKERS = {False: "Full linker", True: "Plain linker"}
MATCHES = {False: "Exact span", True: "Head word"}
MENTIONS = {False: "End to end", True: "Gold mentions"}
NAMES = {False: "Typed names", True: "Pinned names"}
GOLD_MENTIONS_KEY = "evaluate-mentions"
_HELP = {
    "Match": "By head word, “the old man” counts for “the old man in the boat”.",
    "Mentions": "With gold mentions, the model is told where the mentions are, and only says whose they are.",
    "Names": "A pinned name comes with one gold mention of the entity, as in the paper.",
}


class View(StrEnum):
    HEATMAP = "Heatmap"
    TWO_MODELS = "Two models"
    SCORES = "Scores and errors"
    STORIES = "All stories"


class Choices(NamedTuple):
    view: View
    trials: list[Trial]
    """One; or one for each of two models; or one for each story."""
    metric: Metric
    by_head: bool

    @property
    def setting(self) -> str:
        trial = self.trials[0]
        return " · ".join([MENTIONS[trial.gold_mentions], MATCHES[self.by_head], NAMES[trial.pinned]])

    @property
    def note(self) -> str:
        """For a saved figure."""
        return f"{self.setting} · {'The newest gold' if self.view == View.STORIES else self.trials[0].gold.name}"


def choose(records: list[StoryRecord]) -> Choices:
    subjects = st.container(key="subjects")
    with st.container(horizontal=True, vertical_alignment="center", key="controls"):
        view = _view()
        st.space("stretch")
        with subjects:
            golds, models = _subjects(records, view)
        if view != View.TWO_MODELS and (plain := plain_twin(models[0])) and _one_of("Linker", LINKERS, "linker"):
            models = [plain]
        metric: Metric = "f1" if view == View.SCORES else _one_of("Metric", METRICS, "metric")
        with st.popover("Scoring", icon=":material/rule:"):
            gold_mentions = _one_of("Mentions", MENTIONS, "mentions", labelled=True)
            by_head = _one_of("Match", MATCHES, "match", labelled=True)
            pinned = _one_of("Names", NAMES, "names", labelled=True)
    trials = [Trial(record, gold, model, pinned, gold_mentions) for record, gold in golds for model in models]
    return Choices(view, trials, metric, by_head)


def plain_twin(model: str) -> str | None:
    """The same weights with the paper's linker alone."""
    kind = model.removesuffix(FAST_SUFFIX)
    return f"{kind}-plain{model.removeprefix(kind)}" if f"{kind}-plain" in MODELS else None


def name_of(trial: Trial) -> str:
    return model_label(trial.model)


def _subjects(records: list[StoryRecord], view: View) -> tuple[list[tuple[StoryRecord, GoldRecord]], list[str]]:
    for_story, for_gold, *for_models = st.columns([5, 5, 3, 3] if view == View.TWO_MODELS else [5, 5, 4])
    record = current_story(records)
    if view == View.STORIES:
        for_story.selectbox("Story", [f"{counted(len(records), 'story', 'stories')} with gold"], disabled=True)
        for_gold.selectbox("Gold", ["The newest of each"], disabled=True)
        golds = [(each, _golds(each)[0]) for each in records]
    else:
        with for_story:
            choose_story(records)
        with for_gold:
            golds = [(record, _gold(record))]
    usual = usual_model(workspace().story(record))
    with for_models[0]:
        models = [_model("Model", record, usual)]
    if view == View.TWO_MODELS:
        with for_models[1]:
            models.append(_model("Against", record, plain_twin(models[0]) or usual))
    return golds, models


def _golds(record: StoryRecord) -> list[GoldRecord]:
    return [version.gold for version in workspace().versions.golds(record) if version.gold]


def _gold(record: StoryRecord) -> GoldRecord:
    """With the newest's id in the key, saving gold makes that the choice."""
    golds = {gold.id: gold for gold in _golds(record)}
    labels = {gold.id: f"{gold.name} · {gold_versions.describe(gold, record)}" for gold in golds.values()}
    key = f"evaluate-gold-{next(iter(golds))}"
    return golds[st.selectbox("Gold", golds, format_func=labels.__getitem__, key=key, persist_state="session")]


def _model(label: str, record: StoryRecord, default: str) -> str:
    """The picker is tall, so it waits behind a button. A new label would shut that, so the choice is laid over it."""
    kept = f"evaluate-chosen-{label}"
    model: str = st.session_state.get(kept, default)
    with st.container(gap=None, key=f"model-field-{label}"):
        caption, picker = st.empty(), st.popover(label, width="stretch", key=f"model-{label}", on_change="rerun")
    if picker.open:
        with picker:
            story = workspace().story(record)
            model = pick_model(f"evaluate-{label}", record.words, label, story=story, initial=model)
        st.session_state[kept] = model
    caption.html(f'<div class="mei-field">{label}<span>{html.escape(model_label(model))}</span></div>')
    return model


def _view() -> View:
    """A link to a story opens its heatmap, unless it names a view. The page's own tab opens the view last seen."""
    if not st.query_params and "evaluate-last-view" in st.session_state:
        open_view(st.session_state["evaluate-last-view"])
    view = next((view for view in View if _slug(view) == st.query_params.get("view")), View.HEATMAP)
    st.session_state["evaluate-last-view"] = view
    st.session_state["evaluate-view"] = view
    st.segmented_control(
        "View",
        list(View),
        required=True,
        label_visibility="collapsed",
        key="evaluate-view",
        on_change=lambda: open_view(st.session_state["evaluate-view"]),
    )
    return view


def open_view(view: View) -> None:
    st.query_params["view"] = _slug(view)


def _slug(view: View) -> str:
    return view.name.lower().replace("_", "-")


def _one_of(label: str, options: dict[Choice, str], key: str, *, labelled: bool = False) -> Choice:
    key = f"evaluate-{key}"
    st.session_state.setdefault(key, next(iter(options)))
    st.segmented_control(
        label,
        options,
        required=True,
        format_func=options.__getitem__,
        label_visibility="visible" if labelled else "collapsed",
        key=key,
        persist_state="session",
    )
    if labelled:
        st.caption(_HELP[label], width=300)
    chosen: Choice = st.session_state[key]
    return chosen
