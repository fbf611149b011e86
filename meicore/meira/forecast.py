"""Forecast the speed of reading on this machine, with no encoder at hand."""

from functools import cache
from timeit import repeat

import torch
from torch import nn

from meicore.meira.config import Config
from meicore.meira.device import reading_dtype
from meicore.meira.quantise import QuantisedLinear

_SUBWORDS_A_WINDOW, _WORDS_A_WINDOW = 512, 330
_PRODUCTS_A_LAYER = 5.5
"""A layer takes as long as this many of its widest matrix product, counting attention and the heads."""


@cache
def seconds_a_word(config: Config, device: torch.device) -> float:
    width, dtype = config.encoder_width, reading_dtype(device)
    linear = nn.Linear(width, 4 * width).requires_grad_(False)
    layer = QuantisedLinear(linear, None) if dtype == torch.int8 else linear.to(device, dtype)
    states = torch.ones(1, _SUBWORDS_A_WINDOW, width).to(linear.weight)
    product = min(repeat(lambda: float(layer(states)[0, 0, 0]), number=1, repeat=4))
    return product * _PRODUCTS_A_LAYER * max(config.tapped_layers) / _WORDS_A_WINDOW
