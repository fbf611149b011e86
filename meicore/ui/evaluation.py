"""Score a model against saved gold, and draw the heatmap."""

import pandas as pd
import streamlit as st

from meicore.charts.heatmap import heatmap
from meicore.evaluation.scores import macro_f1, micro_f1
from meicore.store import GoldRecord, StoryRecord
from meicore.tagger import MODELS
from meicore.ui import gold as gold_versions
from meicore.ui.session import choose_story, workspace
from meicore.ui.widgets import attempt, literal, model_label, show_error, watch
from meicore.workspace import Desk

_CHART_TOOLS = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": {"scale": 3}}


def show(records: list[StoryRecord]) -> None:
    for_story, for_gold, for_model = st.columns([3, 3, 2])
    with for_story:
        record = choose_story(records)
    desk = workspace().desk(record)
    golds = {gold.id: gold for gold in desk.golds()}
    gold_id = for_gold.selectbox(
        "Gold", golds, format_func=lambda i: f"{golds[i].name} · {gold_versions.describe(golds[i], record)}"
    )
    model = for_model.selectbox("Model", list(MODELS), format_func=model_label)
    if (frame := _sweep(record, desk, gold_id, model)) is not None:
        _results(frame, golds[gold_id], model)


def _sweep(record: StoryRecord, desk: Desk, gold_id: int, model: str) -> pd.DataFrame | None:
    models = workspace().models
    job = models.evaluation_job(record, gold_id, model)
    if job is None and models.is_quick(record, desk.gold(gold_id).story):
        job = models.evaluate(record, gold_id, model)
    if job and job.is_active:
        watch(job, record)
    elif job and job.result is not None:
        return job.result
    else:
        if job and job.error:
            show_error(job.error)
        elif job is None:
            st.caption("The model has yet to read this story, which may take some minutes.")
        st.button("Score the model", type="primary", on_click=attempt, args=(models.evaluate, record, gold_id, model))
    return None


def _results(frame: pd.DataFrame, gold: GoldRecord, model: str) -> None:
    chart, notes = st.columns([5, 2], gap="large")
    with chart:
        st.header(f"{model_label(model)}: F1 for each entity, as the cast grows", anchor=False)
        st.plotly_chart(heatmap(frame).update_yaxes(tickfont_size=14), config=_CHART_TOOLS)
    with notes:
        _averages(frame)
        st.markdown(
            "Each **row** is an entity, with its number of gold mentions. Each **column** is a fresh run: first with "
            "that entity alone, then with the most mentioned two, three and so on. "
            "**F1** is 1 when the model finds every gold mention and nothing else."
        )
        st.caption(
            "The model is given the names only, never your corrections. Only reviewed passages count. "
            "Point at a cell for its precision and recall."
        )
        _caveat(gold)


def _averages(frame: pd.DataFrame) -> None:
    whole_cast = [list(frame[frame["targets"] == frame["targets"].max()].itertuples())]
    with st.container(horizontal=True, key="averages"):
        st.metric("Macro-F1", f"{100 * macro_f1(whole_cast):.1f}", help="The last column’s mean, out of 100.")
        st.metric("Micro-F1", f"{100 * micro_f1(whole_cast):.1f}", help="The same, weighted by gold mentions.")


def _caveat(gold: GoldRecord) -> None:
    if gold.annotator is None:
        st.info("This gold is model-labelled, and may have mistakes of its own.")
    elif gold.began_as:
        models = literal(" and ".join(map(model_label, gold.began_as)))
        st.info(f"This gold began as suggestions by {models}. Any mistake left uncorrected counts as right.")
