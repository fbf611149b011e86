"""The part of the Settings page that sets up an LLM."""

from pathlib import Path

import streamlit as st

from meicore.errors import MeiError
from meicore.llm.address import checked_url, key_for, key_variable, outside_host
from meicore.llm.proposal import free_gpu_gigabytes, propose
from meicore.llm.replies import Replies
from meicore.llm.settings import (
    DEFAULT_STRATEGY,
    MOST_AT_ONCE,
    SMALLEST_CONTEXT,
    STRATEGIES,
    Settings,
    read_settings,
    save_settings,
)
from meicore.ui import llm_usage
from meicore.ui.session import workspace
from meicore.ui.widgets import reported
from meicore.ui.wording import counted, literal

_NOWHERE, _HERE, _SERVER = "No LLM", "In this app", "On a server"
_ADDRESSES = {
    "Ollama": "http://localhost:11434/v1",
    "llama.cpp": "http://localhost:8080/v1",
    "vLLM": "http://localhost:8000/v1",
    "OpenAI": "https://api.openai.com/v1",
}


def show() -> None:
    home = workspace().home
    saved = read_settings(home)
    st.header("Large language model", anchor=False)
    st.caption("Optional. Once saved, it is offered beside MEIRa wherever you choose a model.")
    places = [_NOWHERE, _HERE, _SERVER]
    now = _NOWHERE if saved is None else _SERVER if saved.base_url else _HERE
    place = st.radio("Where it runs", places, places.index(now), horizontal=True, key="llm-place")
    with reported():
        if place != _NOWHERE:
            _edit(home, saved, on_server=place == _SERVER)
        elif saved and st.button("Stop using the LLM"):
            save_settings(home, None)
            st.rerun()
    _show_replies(Replies(home))


def _edit(home: Path, saved: Settings | None, *, on_server: bool) -> None:
    url = _address(saved) if on_server else None
    known = saved.model if saved and saved.base_url == url else None
    model = _served_model(url, known) if url else _local_model(known)
    old = saved or Settings(model="unset")
    strategy = st.selectbox(
        "Strategy", STRATEGIES, list(STRATEGIES).index(old.strategy), format_func=STRATEGIES.__getitem__
    )
    with st.container(horizontal=True):
        budget = st.number_input(
            "Budget, in mentions",
            min_value=1,
            value=old.budget,
            step=100,
            disabled=strategy != DEFAULT_STRATEGY,
            help="In a story with more mentions than this, only those that MEIRa doubts most are sent.",
        )
        context = st.number_input(
            "Context, in tokens",
            min_value=SMALLEST_CONTEXT,
            value=old.context,
            step=1024,
            help="What the model can take in one request. Stories are cut into passages that fit.",
        )
        at_once = st.number_input("Requests at once", 1, MOST_AT_ONCE, old.concurrency, disabled=not on_server)
    fast = st.checkbox("Find the mentions with the smaller, quicker MEIRa", old.fast)
    chosen = {"model": model, "base_url": url, "strategy": strategy, "budget": budget, "context": context}
    new = (
        Settings.model_validate({**old.model_dump(), **chosen, "concurrency": at_once, "fast": fast}) if model else None
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save the LLM", type="primary", disabled=new in (None, saved)):
            save_settings(home, new)
            st.rerun()
        st.caption("Choose a model first." if new is None else "Saved." if new == saved else "Not saved yet.")


def _address(saved: Settings | None) -> str:
    examples = "\n".join(f"- {name}: `{address}`" for name, address in _ADDRESSES.items())
    typed = st.text_input("Server address", (saved and saved.base_url) or _ADDRESSES["Ollama"], help=examples)
    url = checked_url(typed or "")
    host, variable = outside_host(url), key_variable(url)
    where = f"You will be asked before a story is sent to {literal(host)}." if host else "This is on your computer."
    key = f"The key in `{variable}` is used." if key_for(url) else f"If it needs a key, set `{variable}` and restart."
    st.caption(f"{where} {key}")
    return url


def _served_model(url: str, known: str | None) -> str | None:
    listed: dict[str, list[str]] = st.session_state.setdefault("llm-models", {})
    if st.button("Test the connection", help="Asks the server for its list of models. No story is sent."):
        from meicore.llm.server import Server

        with reported():
            listed[url] = Server(url).models()
            if not listed[url]:
                raise MeiError("The server answers, but has no models. Load one there, and test again.")
            st.success(f"Connected. The server has {counted(len(listed[url]), 'model')}.", icon=":material/check:")
    names = list(dict.fromkeys([*([known] if known else []), *listed.get(url, [])]))
    model = st.selectbox(
        "Model",
        names,
        0 if known or len(names) == 1 else None,
        placeholder="Choose a model" if names else "Test the connection to list the models, or type a name",
        accept_new_options=True,
    )
    return model and model.strip()


def _local_model(known: str | None) -> str:
    # Free memory changes from run to run, and a new default would wipe what has been typed.
    if "llm-proposal" not in st.session_state:
        with st.spinner("Looking for a GPU…"):
            st.session_state["llm-proposal"] = propose(free_gpu_gigabytes())
    proposed, reason = st.session_state["llm-proposal"]
    model = st.text_input(
        "Model", known or proposed, help="A name on Hugging Face, or a folder. It is downloaded once."
    )
    st.caption(f"Proposed for this computer: `{proposed}`. {reason}")
    return (model or "").strip()


def _show_replies(replies: Replies) -> None:
    llm_usage.show()
    if kept := len(replies):
        st.button(
            f"Delete {counted(kept, 'cached reply', 'cached replies')}",
            on_click=replies.clear,
            help="Replies are kept so that none is paid for twice. They may quote your stories.",
        )
