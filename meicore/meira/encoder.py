"""RoBERTa's lower layers, with low-rank adapters on the upper ones."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from meicore.errors import MeiError
from meicore.meira.config import Config
from meicore.meira.document import Window

_ADAPTER_SCALE = 2.0


class Adapter(nn.Module):
    """A trained low-rank change to one frozen linear layer."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, inputs) / (3 * inputs) ** 0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def merge_into(self, linear: nn.Module) -> None:
        linear.get_parameter("weight").data.addmm_(self.up.data, self.down.data, alpha=_ADAPTER_SCALE)

    def add_change(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        down, up = self.down.to(output.dtype), self.up.to(output.dtype)
        return torch.addmm(output[0], inputs[0][0] @ down.T, up.T, alpha=_ADAPTER_SCALE)[None]


def make_adapters(config: Config) -> nn.ModuleList:
    """One adapter for each linear layer above the frozen ones: query, key, value, output, then the two dense ones."""
    width = config.encoder_width
    shapes = [(width, width)] * 4 + [(width, 4 * width), (4 * width, width)]
    layers = max(config.tapped_layers) - config.frozen_layers
    return nn.ModuleList(Adapter(*shape, config.adapter_rank) for shape in shapes * layers)


class Encoder(nn.Module):
    def __init__(self, folder: Path, config: Config) -> None:
        super().__init__()
        self.config = config
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self.embeddings, self.layers = _load_roberta(folder, config)
        except Exception as error:  # tokenizers raises nothing narrower
            raise MeiError(
                f"The encoder in {folder} is damaged, or is not {config.encoder}. Delete it and download it again."
            ) from error
        self.tokenizer.encode_special_tokens = True  # `<s>` in a story is text
        self.requires_grad_(False).eval()

    @contextmanager
    def training_with(self, adapters: nn.ModuleList) -> Iterator[None]:
        """For training: the adapters stay apart, and get gradients."""
        with ExitStack() as undo:
            for adapter, linear in self._adapted(adapters):
                undo.enter_context(linear.register_forward_hook(adapter.add_change))
            undo.callback(self.eval)
            self.layers[self.config.frozen_layers :].train()
            yield

    def merge(self, adapters: nn.ModuleList) -> None:
        """For reading: the adapters are added into the weights, and cost nothing."""
        for adapter, linear in self._adapted(adapters):
            adapter.merge_into(linear)

    def _adapted(self, adapters: nn.ModuleList) -> Iterator[tuple[Adapter, nn.Linear]]:
        linears = [part for part in self.layers[self.config.frozen_layers :].modules() if isinstance(part, nn.Linear)]
        return zip((adapter for adapter in adapters if isinstance(adapter, Adapter)), linears, strict=True)

    def encode(self, windows: Sequence[Window]) -> Iterator[Tensor]:
        """Each window's word vectors."""
        for window in windows:
            yield self.word_vectors(window, self.frozen_states(window))

    def frozen_states(self, window: Window) -> Tensor:
        """returns: (n_subwords, width), which training caches."""
        states: Tensor = self.embeddings(window.subwords[None].to(next(self.parameters()).device))
        for layer in self.layers[: self.config.frozen_layers]:
            states = layer(states)
        return states[0]

    def word_vectors(self, window: Window, frozen_states: Tensor) -> Tensor:
        """returns: (n_words, width)"""
        states, tapped = frozen_states[None].to(next(self.parameters())), []
        for number in range(self.config.frozen_layers, len(self.layers)):
            states = self.layers[number](states)
            if number + 1 in self.config.tapped_layers:
                tapped.append(states[0])
        return torch.stack(tapped).float().mean(0)[window.edges].mean(1)


def _load_roberta(folder: Path, config: Config) -> tuple[nn.Module, nn.ModuleList]:
    from transformers import RobertaModel
    from transformers.utils import logging

    # Dropping the top layers is intended, so the loader's report of unused weights would only alarm.
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        loaded: Any = RobertaModel.from_pretrained(
            folder,
            num_hidden_layers=max(config.tapped_layers),
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",
            add_pooling_layer=False,
            output_loading_info=True,
        )
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
    roberta, report = loaded
    if report["missing_keys"] or roberta.config.hidden_size != config.encoder_width:
        raise ValueError("The layers do not fit the weights.")
    return roberta.embeddings, roberta.encoder.layer
