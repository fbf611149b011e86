"""The Evaluate page: score models against saved gold."""

import streamlit as st

from meicore.store import StoryRecord
from meicore.ui.evaluation import heatmaps, scores, stories
from meicore.ui.evaluation.choices import View, choose
from meicore.ui.widgets import apply_style


def show(records: list[StoryRecord]) -> None:
    apply_style("evaluate.css")
    choices = choose(records)
    views = {
        View.HEATMAP: heatmaps.one_model,
        View.TWO_MODELS: heatmaps.two_models,
        View.SCORES: scores.show,
        View.STORIES: stories.show,
    }
    with st.container(key=f"view-{choices.view.name}"):
        views[choices.view](choices)
