"""What is said to an LLM and what comes back, wherever it runs."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from enum import StrEnum
from threading import Event
from typing import Any, NamedTuple, Protocol

from meicore.model import Progress

Messages = tuple[dict[str, str], ...]
_NOT_A_LETTER = re.compile(r"[^\w\s]|\d")


class Request(NamedTuple):
    messages: Messages
    max_tokens: int
    pattern: str
    """A regular expression for the whole reply, which decoding in this process keeps to."""
    schema: Mapping[str, Any] | None = None
    """What a server is asked to keep to."""


class Fault(StrEnum):
    """Each ends the sentence "It failed because…"."""

    CUT_OFF = "the reply was cut off"
    TOO_LONG = "the prompt was too long for the model's context"
    TRUNCATED = "the server silently cut the prompt short, so its context is too small"
    TIMED_OUT = "the server did not reply in time"
    RATE_LIMITED = "the server's rate limit or quota was reached"
    UNAVAILABLE = "the server failed or could not be reached"
    REFUSED = "the model refused"
    UNKNOWN_ENTITY = "the reply named an unknown entity"
    STRAYED = "the reply did not follow the text or the format"

    @property
    def needs_less_text(self) -> bool:
        return self in (Fault.CUT_OFF, Fault.TOO_LONG, Fault.TRUNCATED, Fault.TIMED_OUT)

    @property
    def is_outage(self) -> bool:
        return self in (Fault.RATE_LIMITED, Fault.UNAVAILABLE)


class BadReplyError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Reply(NamedTuple):
    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    fault: Fault | None = None


class Backend(Protocol):
    concurrency: int

    @property
    def identity(self) -> str:
        """Backends with the same identity give the same replies."""

    def turn(self, progress: Progress) -> AbstractContextManager[object]:
        """Held for a whole job."""

    def complete(self, request: Request, stop: Event) -> Reply:
        """Raises MeiError where no other request would fare better."""


def estimate_tokens(text: str) -> int:
    """For planning, with no tokenizer at hand. Counting bytes makes it generous to other scripts."""
    return round(len(text.encode("utf-8", "replace")) / 4.2 + 0.5 * _NOT_A_LETTER.subn("", text)[1])


def prompt_tokens(messages: Messages) -> int:
    return sum(estimate_tokens(message["content"]) + 5 for message in messages)
