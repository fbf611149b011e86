"""The one widget for choosing a model. It draws from the catalogue, and never loads one."""

import streamlit as st

from meicore.story import Story
from meicore.tagger import DEFAULT_MODEL, FAST_SUFFIX, LLM_PREFIX, MODELS
from meicore.ui.progress import refresh_after
from meicore.ui.session import workspace
from meicore.ui.wording import duration, literal, model_label
from meicore.workspace.catalogue import is_shipped, sized

SIZES = {False: "Accurate", True: "Fast"}
_PROMINENT, _OTHER = ("meira-h", "meira-s"), "Other"


def pick_model(
    key: str, words: int, label: str = "Model", *, story: Story | None = None, initial: str | None = None
) -> str:
    """Returns a name for `Models.model`. Given the `story`, it says which size has read it already."""
    models = workspace().models
    others = [*filter(None, [models.catalogue.llm()]), *models.catalogue.tuned()]
    others += [kind for kind in MODELS if kind not in _PROMINENT]
    _begin(key, others, story, initial)
    with st.container(gap="xsmall", key=f"picker-{key}"):
        kind = st.radio(label, [*_PROMINENT, _OTHER], format_func=model_label, horizontal=True, key=f"{key}-kind")
        if kind == _OTHER:
            kind = st.selectbox(
                "Other model", others, format_func=_option, label_visibility="collapsed", key=f"{key}-other"
            )
        st.caption(_description(kind))
        if kind in MODELS:
            times = [reading_time(sized(kind, fast=fast), words, story) or "timing…" for fast in SIZES]
            is_fast = st.radio(
                "Size",
                list(SIZES),
                format_func=SIZES.__getitem__,
                captions=times,
                horizontal=True,
                label_visibility="collapsed",
                key=f"{key}-fast",
            )
            kind = sized(kind, fast=is_fast)
        elif time := reading_time(kind, words, story):
            st.caption(f"Reading this story: {time}.")
        refresh_after(models.survey())
    return kind


def usual_model(story: Story | None) -> str:
    """In the size chosen in Settings, unless only the other has read the story."""
    models = workspace().models
    prefers_fast = models.catalogue.prefers_fast()
    sizes = [sized(DEFAULT_MODEL, fast=fast) for fast in (prefers_fast, not prefers_fast)]
    return next((name for name in sizes if story and models.has_read(story, name)), sizes[0])


def reading_time(name: str, words: int, story: Story | None) -> str | None:
    """None until the model has been timed on this computer."""
    models = workspace().models
    if (profile := models.catalogue.profiles().get(name)) is None:
        return None
    return "already read" if story and models.has_read(story, name) else duration(words * profile.seconds_a_word)


def _begin(key: str, others: list[str], story: Story | None, initial: str | None) -> None:
    initial = initial or ""
    kind = initial.removesuffix(FAST_SUFFIX) if is_shipped(initial) else initial
    state = st.session_state
    state.setdefault(f"{key}-kind", _OTHER if kind in others else kind if kind in _PROMINENT else _PROMINENT[0])
    if state.get(f"{key}-other") not in others:
        state[f"{key}-other"] = kind if kind in others else others[0]
    if f"{key}-fast" not in state:
        state[f"{key}-fast"] = (initial if is_shipped(initial) else usual_model(story)).endswith(FAST_SUFFIX)


def _option(name: str) -> str:
    return model_label(name) + ("" if name in MODELS or name.startswith(LLM_PREFIX) else " (fine-tuned)")


def _description(kind: str) -> str:
    if kind in MODELS:
        description = MODELS[kind].partition(": ")[2]
        return literal(f"{description[:1].upper()}{description[1:]}.")
    if kind.startswith(LLM_PREFIX):
        return "The LLM set up in Settings. You are asked before it begins."
    return "MEIRa-H, fine-tuned on your own gold."
