"""Greedy decoding that keeps to a regular expression. Text that the expression forces is fed in one pass."""

from concurrent.futures import CancelledError
from threading import Event
from typing import Any

import torch
from jinja2 import TemplateError
from llguidance import LLMatcher, LLParserLimits
from llguidance.hf import from_tokenizer
from torch import Tensor

from meicore.errors import MeiError
from meicore.llm.chat import Fault, Messages, Reply, Request

# A pattern spells a whole passage out, which is far more than the defaults allow for.
_LIMITS = LLParserLimits(initial_lexer_fuel=50_000_000, step_lexer_fuel=2_000_000, max_lexer_states=2_000_000)


class Decoder:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        config = model.config.get_text_config()
        self._longest = getattr(config, "max_position_embeddings", None) or tokenizer.model_max_length
        ends = model.generation_config.eos_token_id or tokenizer.eos_token_id
        self._vocabulary = from_tokenizer(tokenizer, max(config.vocab_size, len(tokenizer)), ends)
        self._cache: Any = None
        self._cached: list[int] = []

    @torch.inference_mode()
    def complete(self, request: Request, stop: Event) -> Reply:
        prompt = self._tokenizer.encode(self._chat(request.messages), add_special_tokens=False)
        grammar = LLMatcher.grammar_from_regex(request.pattern)
        matcher, limit = LLMatcher(self._vocabulary, grammar, log_level=0, limits=_LIMITS), self._longest - len(prompt)
        if limit <= 0 or matcher.is_error():
            return Reply(fault=Fault.TOO_LONG)
        self._keep_common_start(prompt)
        reply: list[int] = []
        while not matcher.is_stopped() and len(reply) < min(limit, request.max_tokens):
            if stop.is_set():
                raise CancelledError
            tokens = matcher.compute_ff_tokens() or [self._choose(prompt + reply, matcher)]
            matcher.consume_tokens(tokens)
            reply += tokens
        text = self._vocabulary.decode_str([token for token in reply if token not in self._vocabulary.eos_tokens])
        return Reply(text, len(prompt), len(reply), None if matcher.is_accepting() else Fault.CUT_OFF)

    def _chat(self, messages: Messages) -> str:
        try:
            options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
            return str(self._tokenizer.apply_chat_template(list(messages), **options))
        except TemplateError as error:
            raise MeiError(f"This model cannot take our prompts ({error}). Choose another.") from None

    def _choose(self, tokens: list[int], matcher: LLMatcher) -> int:
        logits = self._next_logits(tokens)
        allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)[: len(logits)]
        return int(logits.masked_fill(allowed.to(logits.device) == 0, -torch.inf).argmax())

    def _next_logits(self, tokens: list[int]) -> Tensor:
        new = torch.tensor([tokens[len(self._cached) :]], device=self._model.device)
        # If the pass fails half-way, the cache must not be used again.
        cache, self._cache, self._cached = self._cache, None, []
        output = self._model(input_ids=new, cache=cache, use_cache=True, logits_to_keep=1)
        self._cache, self._cached = output.cache, tokens
        logits: Tensor = output.logits[0, -1]
        return logits

    def _keep_common_start(self, prompt: list[int]) -> None:
        """Every prompt of a task begins with the same lesson, which need be read only once."""
        most = min(len(self._cached), len(prompt) - 1)
        shared = next((at for at in range(most) if self._cached[at] != prompt[at]), most)
        if shared and self._cache.is_croppable and not any(self._cache.is_sliding):
            self._cache.crop(shared - len(self._cached))
            self._cached = prompt[:shared]
        else:
            self._cache, self._cached = None, []
