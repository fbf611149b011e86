"""Time the pipeline, and the paper's encoder to compare it with."""

import re
from dataclasses import replace
from itertools import islice
from time import perf_counter
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from transformers import LongformerConfig, LongformerModel

from meicore.errors import MeiError
from meicore.meira.device import best_device, reading_dtype
from meicore.meira.download import encoder_folder
from meicore.meira.model import Meira, Reader
from meicore.meira.weights import load_weights, shipped_weights
from meicore.model import Progress
from meicore.story import Entity, Span, Story
from meicore.text.words import split_words

_SEGMENT = 4096
_LONGFORMER_LARGE: dict[str, Any] = {
    "attention_window": 512,
    "hidden_size": 1024,
    "intermediate_size": 4096,
    "num_attention_heads": 16,
    "num_hidden_layers": 24,
}
_CAST_SIZE = 5
_WARM_UP = Story("Ada ran down to the quay. She was late. " * 50)


class Timing(NamedTuple):
    subwords: int
    reading: float
    first_cast: float
    """Seconds to suggest a cast and link it."""
    new_cast: float
    """Seconds to link other characters, typed by name."""


def opening(story: Story, words: int) -> Story:
    last = next(islice(re.finditer(r"\S+", story.text), words, None), None)
    end = last.start() if last else len(story.text)
    return Story(story.text[:end], excluded=tuple(Span(a, min(b, end)) for a, b in story.excluded if a < end))


def describe_machine() -> str:
    device = best_device()
    kernels = torch.backends.cpu.get_cpu_capability()
    return f"{device.type}, {reading_dtype(device)}; {torch.get_num_threads()} threads with {kernels}"


@torch.no_grad()
def longformer_subwords_a_second(progress: Progress) -> float:
    """Random weights take as long as trained ones. A full segment has no padding, and no token attends globally."""
    progress("Timing Longformer-large", 0, 1)
    config = LongformerConfig(max_position_embeddings=_SEGMENT + 2, **_LONGFORMER_LARGE)
    encoder = LongformerModel(config, add_pooling_layer=False).to(best_device()).eval()
    subwords = torch.randint(5, config.vocab_size, (1, _SEGMENT), device=best_device())
    encoder(subwords[:, :512]).last_hidden_state.sum().item()
    began = perf_counter()
    encoder(subwords).last_hidden_state.sum().item()
    return _SEGMENT / (perf_counter() - began)


def time_pipeline(story: Story, progress: Progress, *, fast: bool) -> Timing:
    """With the model loaded, and nothing kept from an earlier run."""
    weights = load_weights(shipped_weights(fast=fast))
    model = Meira("meira-h", Reader(weights, None), hybrid=True)
    model.link(model.read(_WARM_UP, progress), [Entity("Ada")])
    began = perf_counter()
    reading = model.read(story, progress)
    read_at = perf_counter()
    cast = [suggestion.entity for suggestion in model.suggest_cast(reading, progress)]
    if not cast:
        raise MeiError("No characters were found in this story. Time another.")
    model.link(reading, cast[:_CAST_SIZE], progress=progress)
    linked_at = perf_counter()
    model.link(reading, [replace(entity, aliases=()) for entity in cast[1::2][:_CAST_SIZE] or cast], progress=progress)
    new_cast = perf_counter() - linked_at
    tokenizer = Tokenizer.from_file(str(encoder_folder(weights.config.encoder, None, progress) / "tokenizer.json"))
    words = split_words(story.text, story.excluded)
    plain = "".join(" " * (not attached) + form for form, attached in zip(words.forms, words.attached, strict=True))
    return Timing(len(tokenizer.encode(plain).ids), read_at - began, linked_at - read_at, new_cast)
