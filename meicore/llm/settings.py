"""Which LLM to ask, where and how. The app keeps this in a small file; keys stay in the environment."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.llm.address import checked_url
from meicore.model import Model
from meicore.tagger import LLM_PREFIX

STRATEGIES = {
    "choice": "Multiple choice: MEIRa finds the mentions, and the LLM says who each is",
    "words": "Head words, then a second prompt for their phrases",
    "words-spacy": "Head words, then spaCy's parse for their phrases",
    "single": "A single prompt that marks every mention",
    "link": "Linking: the LLM copies the text out, and labels MEIRa's mentions",
    "coref": "Full coreference, by the document template",
    "coref-qa": "Full coreference, by a question for each mention",
}
DEFAULT_STRATEGY = "choice"
SMALLEST_CONTEXT, MOST_AT_ONCE = 2048, 16
_FILE = "llm.json"
_TUNABLE = ("budget", "context", "concurrency", "timeout")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    model: str
    base_url: str | None = None
    """None runs the model in this process."""
    strategy: str = DEFAULT_STRATEGY
    fast: bool = False
    """Whether MEIRa, in the strategies that use it, takes the smaller encoder."""
    budget: Annotated[int, Field(ge=1)] = 1000
    """The most mentions that the multiple choice asks about."""
    context: Annotated[int, Field(ge=SMALLEST_CONTEXT)] = 4096
    """Tokens that a prompt and its reply may take together."""
    concurrency: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)] = 4
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 300
    """Seconds to wait for a server's reply."""

    @field_validator("model")
    @classmethod
    def _is_named(cls, model: str) -> str:
        if not model:
            raise MeiError(f"The LLM has no name. Give one, as in {LLM_PREFIX}Qwen/Qwen3-8B, or {LLM_PREFIX}auto.")
        return model

    @field_validator("base_url")
    @classmethod
    def _is_address(cls, url: str | None) -> str | None:
        return None if url is None else checked_url(url)

    @field_validator("strategy")
    @classmethod
    def _is_strategy(cls, strategy: str) -> str:
        if strategy.lower() not in STRATEGIES:
            raise MeiError(f"There is no strategy {strategy!r}. Choose {', '.join(STRATEGIES)}.")
        return strategy.lower()

    @property
    def name(self) -> str:
        return LLM_PREFIX + self.model + ("" if self.strategy == DEFAULT_STRATEGY else f" ({self.strategy})")


def from_environment(**given: Any) -> Settings:
    """For commands and the library, where `MEI_LLM_BUDGET` and its like set the numbers."""
    numbers = {field: os.environ.get(_variable(field)) or None for field in _TUNABLE}
    try:
        return Settings.model_validate({key: value for key, value in (numbers | given).items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise MeiError(f"{_variable(str(fault['loc'][0]))} is {fault['input']!r}. {fault['msg']}.") from None


def read_settings(home: Path) -> Settings | None:
    """None if no LLM is set up, or if the file is past reading: saving the settings again replaces it."""
    try:
        return Settings.model_validate_json((home / _FILE).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, MeiError):
        return None


def save_settings(home: Path, settings: Settings | None) -> None:
    if settings is None:
        (home / _FILE).unlink(missing_ok=True)
    else:
        replace_file(home / _FILE, settings.model_dump_json(indent=2))


def configured_model(home: Path) -> str | None:
    settings = read_settings(home)
    return settings.name if settings else None


def load_configured(home: Path, name: str) -> Model:
    """The LLM as it is set up now. This is quick, so call it for each job, and a change holds at once."""
    settings = read_settings(home)
    if settings is None or settings.name != name:
        raise MeiError(f"{name} is no longer the LLM in Settings. Set it up there, or choose another model.")
    from meicore.llm.model import Llm

    return Llm(settings, home)


def _variable(field: str) -> str:
    return f"MEI_LLM_{field.upper()}"
