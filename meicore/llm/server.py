"""An LLM on an OpenAI-compatible server."""

import re
from contextlib import AbstractContextManager, nullcontext
from threading import Event
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from meicore.errors import MeiError
from meicore.llm.address import OPENAI_KEY, key_for, key_variable, outside_host
from meicore.llm.chat import Fault, Reply, Request, estimate_tokens, prompt_tokens
from meicore.model import Progress

_PLAIN_HEADERS = frozenset("host accept accept-encoding connection content-length content-type user-agent".split())
_OPTIONS = {
    "max_tokens": r"max_completion_tokens",
    "reasoning_effort": r"reasoning|think",
    "temperature": r"temperature",
    "response_format": r"response_format|schema|grammar|structured",
}
"""What a request can do without, and how servers speak of each when they reject it."""
_TOO_LONG = re.compile(r"context.(size|length|window)|maximum context|too (long|large)|too many tokens", re.IGNORECASE)
_PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s]+")
_FEWEST_TOKENS_A_PIECE = 0.7
"""Tokenizers give a word or a run of marks about one token at least. Ollama cuts a long prompt to half or less."""
_THINKING_TOKENS = 8000
_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)


class Server:
    def __init__(self, url: str, model: str = "", *, concurrency: int = 1, timeout: float = 20) -> None:
        self.url, self.model, self.concurrency = url, model, concurrency
        self.identity = f"{url} {model}"
        self._key = key_for(url)
        # A redirect, or a proxy for loopback, would take the story to a host that the user was not told of.
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=bool(outside_host(url)), event_hooks={"request": [self._sign]}
        )
        self._client = openai.OpenAI(base_url=url, api_key="unset", timeout=timeout, http_client=http)
        self._rejected: set[str] = set()
        self._thinks = self._was_reached = False

    def turn(self, progress: Progress) -> AbstractContextManager[object]:
        return nullcontext()

    def models(self) -> list[str]:
        try:
            return sorted(str(model.id) for model in self._client.with_options(max_retries=0).models.list().data)
        except openai.APIStatusError as error:
            raise self._explained(error) from None
        except openai.APIConnectionError:
            raise self._unreachable() from None
        except (AttributeError, TypeError, ValueError):
            raise self._not_compatible() from None

    def complete(self, request: Request, stop: Event) -> Reply:
        options = self._options(request)
        try:
            completion = self._client.chat.completions.create(**options)
            self._was_reached = True
            reply, has_thought = _read(completion, request)
        except openai.APITimeoutError:
            return Reply(fault=Fault.TIMED_OUT)
        except openai.APIConnectionError:
            if not self._was_reached:
                raise self._unreachable() from None
            return Reply(fault=Fault.UNAVAILABLE)
        except openai.APIStatusError as error:
            self._was_reached = True
            return self._after_error(error, options, request, stop)
        except (AttributeError, IndexError, TypeError, ValueError):
            return Reply(fault=Fault.UNAVAILABLE)  # the client passes on a body that is no completion
        self._thinks |= has_thought
        return reply

    def _options(self, request: Request) -> dict[str, Any]:
        limit = request.max_tokens + _THINKING_TOKENS * (self._thinks or "max_tokens" in self._rejected)
        options: dict[str, Any] = {"max_tokens": limit, "temperature": 0, "reasoning_effort": "none"}
        if request.schema:
            schema = {"name": "answers", "strict": True, "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        if "max_tokens" in self._rejected:
            options["max_completion_tokens"] = limit
        kept = {name: value for name, value in options.items() if name not in self._rejected}
        return {"model": self.model, "messages": request.messages, **kept}

    def _after_error(self, error: openai.APIStatusError, sent: dict[str, Any], request: Request, stop: Event) -> Reply:
        said, status = error.message, error.status_code
        if status == 429:
            return Reply(fault=Fault.RATE_LIMITED)
        if status == 413 or _TOO_LONG.search(said):
            return Reply(fault=Fault.TOO_LONG)
        if re.search(r"content.(filter|policy|management)", said):
            return Reply(fault=Fault.REFUSED)
        if status >= 500 or status in (408, 409):
            return Reply(fault=Fault.UNAVAILABLE)
        for option, sign in _OPTIONS.items():
            if status in (400, 422) and option in sent and re.search(sign, said, re.IGNORECASE):
                self._rejected.add(option)
                return self.complete(request, stop)
        raise self._explained(error) from None

    def _sign(self, request: Any) -> None:
        """The client adds OpenAI's settings from the environment to every request, whatever the host."""
        if key_variable(self.url) != OPENAI_KEY:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _explained(self, error: openai.APIStatusError) -> MeiError:
        status, variable = error.status_code, key_variable(self.url)
        if status in (401, 403):  # the server's own words may quote the key
            problem = f"did not accept the key in {variable}" if self._key else "needs a key"
            return MeiError(f"{self.url} {problem}. Set the environment variable {variable}, and start again.")
        if status < 400:
            return MeiError(f"{self.url} redirects elsewhere, and stories are not sent on. Give the final address.")
        said = (error.message.replace(self._key, "[key]") if self._key else error.message)[:300]
        return MeiError(f"{self.url} turned the request down. Check the address and the model's name. It said: {said}")

    def _unreachable(self) -> MeiError:
        return MeiError(f"No server answers at {self.url}. Start it, or correct the address.")

    def _not_compatible(self) -> MeiError:
        return MeiError(f"{self.url} does not answer as an OpenAI-compatible server. The address usually ends in /v1.")


def _read(completion: ChatCompletion, request: Request) -> tuple[Reply, bool]:
    """returns: the reply, and whether the model thought first, which later requests must leave room for"""
    choice, usage = completion.choices[0], completion.usage
    said, extra = choice.message.content or "", choice.message.model_extra or {}
    counted = (usage and usage.prompt_tokens) or 0
    pieces = sum(len(_PIECE.findall(message["content"])) for message in request.messages)
    fault = None
    if 0 < counted < _FEWEST_TOKENS_A_PIECE * pieces:
        fault = Fault.TRUNCATED
    elif choice.finish_reason == "length":
        fault = Fault.CUT_OFF
    elif choice.finish_reason == "content_filter" or choice.message.refusal:
        fault = Fault.REFUSED
    written = (usage and usage.completion_tokens) or estimate_tokens(said)
    reply = Reply(_THOUGHTS.sub("", said), counted or prompt_tokens(request.messages), written, fault)
    return reply, bool(extra.get("reasoning") or extra.get("reasoning_content") or "<think>" in said)
