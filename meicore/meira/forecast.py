"""Forecast the speed of reading on this machine, with no encoder at hand."""

from functools import cache
from timeit import repeat

import torch
from torch import nn

from meicore.meira.config import Config
from meicore.meira.device import fastest_dtype

_SUBWORDS_A_WINDOW, _WORDS_A_WINDOW = 512, 330
_PRODUCTS_A_LAYER = 4.5
"""A layer takes as long as this many of its widest matrix product, counting attention and the heads."""


@cache
def seconds_a_word(config: Config, device: torch.device) -> float:
    width, dtype = config.encoder_width, fastest_dtype(device)
    linear = nn.Linear(width, 4 * width, device=device, dtype=dtype).requires_grad_(False)
    states = torch.ones(1, _SUBWORDS_A_WINDOW, width, device=device, dtype=dtype)
    product = min(repeat(lambda: linear(states)[0, 0, 0].item(), number=1, repeat=4))
    return product * _PRODUCTS_A_LAYER * max(config.tapped_layers) / _WORDS_A_WINDOW
