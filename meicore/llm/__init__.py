"""Large language models behind the model protocol, in this process or on an OpenAI-compatible server."""

from pathlib import Path

from meicore.llm.settings import from_environment
from meicore.model import Model
from meicore.paths import data_home


def load_llm(
    spec: str,
    *,
    base_url: str | None = None,
    strategy: str | None = None,
    fast: bool = False,
    encoder: str | Path | None = None,
) -> Model:
    """`spec` is the server's name for the model, or else a hub name, a folder or `auto`. Nothing is contacted yet."""
    settings = from_environment(model=spec, base_url=base_url, strategy=strategy, fast=fast)
    from meicore.llm.model import Llm

    return Llm(settings, data_home(), encoder)
