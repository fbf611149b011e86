"""RoBERTa's lower layers, with low-rank adapters on the upper ones."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from meicore.errors import MeiError
from meicore.meira.config import Config
from meicore.meira.device import fastest_dtype
from meicore.meira.document import Window
from meicore.meira.quantise import quantise

ADAPTERS_A_LAYER = 6
WINDOWS_A_BATCH = {"cuda": 32, "mps": 8}
_ADAPTER_SCALE = 2.0
_HEADS_IN_CACHE = 4
_TYPICAL_TEXT = (
    ' The old woman had waited by the gate since morning, and when at last her son came up the lane she said, "You are'
    ' late, Tom." He told her that they had kept him at the mill.'
)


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
        narrowed = inputs[0].flatten(0, 1) @ down.T
        return torch.addmm(output.flatten(0, 1), narrowed, up.T, alpha=_ADAPTER_SCALE).view_as(output)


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
                f"The encoder in {folder} is damaged, or is not {config.encoder}, which this size of model needs. "
                "Choose the other size, or replace the files."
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

    def ready_to_read(self, device: torch.device, dtype: torch.dtype) -> None:
        """Once the adapters are merged. With int8 it can no longer be trained."""
        if dtype != torch.int8:
            self.to(device, dtype)
            return
        subwords = torch.tensor([self.tokenizer.encode(_TYPICAL_TEXT).ids])
        quantise(self.layers, lambda: self._tapped(subwords))

    def encode(self, windows: Sequence[Window]) -> Iterator[Tensor]:
        """Each window's word vectors. A GPU takes many windows at once, and fewer if it runs out of memory."""
        done, batch_size = 0, WINDOWS_A_BATCH.get(self._like.device.type, 1)
        while batch := windows[done : done + batch_size]:
            try:
                encoded = self._encode_together(batch)
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise MeiError(
                        "The GPU has too little free memory. Close other programs that use it, or use the fast size."
                    ) from error
                batch_size = len(batch) // 2
            else:
                done += len(batch)
                yield from encoded

    def word_vectors(self, windows: Sequence[Window]) -> Tensor:
        """returns: (n_words, width) for all the windows together"""
        return torch.cat(list(self.encode(windows)))

    @property
    def _like(self) -> Tensor:
        """A tensor with the device and dtype of the states."""
        return next(self.parameters())

    def _encode_together(self, windows: Sequence[Window]) -> list[Tensor]:
        padding = self.tokenizer.token_to_id("<pad>") or 0
        subwords = pad_sequence([window.subwords for window in windows], batch_first=True, padding_value=padding)
        mask = (subwords != padding)[:, None, None].to(self._like.device) if len(windows) > 1 else None
        states = self._tapped(subwords, mask).flatten(0, 1)
        edges = torch.cat([window.edges + row * subwords.shape[1] for row, window in enumerate(windows)])
        return list(states[edges].mean(1).split([len(window.edges) for window in windows]))

    def _tapped(self, subwords: Tensor, mask: Tensor | None = None) -> Tensor:
        states, tapped = self.embeddings(subwords.to(self._like.device)), []
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, mask)
            if number in self.config.tapped_layers:
                tapped.append(states)
        return torch.stack(tapped).float().mean(0)


def _attend(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, *, scaling: float, **__: Any
) -> tuple[Tensor, None]:
    """On a CPU with bfloat16, plain products take half the time of torch's fused kernel."""
    if mask is None and query.is_cpu and fastest_dtype(query.device) == torch.bfloat16:
        groups = (part.bfloat16().split(_HEADS_IN_CACHE, 1) for part in (query * scaling, key, value))
        attended = torch.cat([(q @ k.mT).softmax(-1) @ v for q, k, v in zip(*groups, strict=True)], 1).to(query.dtype)
    else:
        attended = scaled_dot_product_attention(query, key, value, mask, scale=scaling)
    return attended.transpose(1, 2), None


def _load_roberta(folder: Path, config: Config) -> tuple[nn.Module, nn.ModuleList]:
    from transformers import AttentionInterface, RobertaModel
    from transformers.utils import logging

    AttentionInterface.register("meira", _attend)
    # Dropping the top layers is intended, so the loader's report of unused weights would only alarm.
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        loaded: Any = RobertaModel.from_pretrained(
            folder,
            num_hidden_layers=max(config.tapped_layers),
            attention_probs_dropout_prob=0.0,
            attn_implementation="meira",
            dtype=torch.float32,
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
