"""The shape of a network, stored beside its weights."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    encoder: str = "FacebookAI/roberta-base"
    encoder_width: int = 768
    frozen_layers: int = 0
    """The lowest layers, which have no adapters."""
    tapped_layers: tuple[int, ...] = (6, 8, 10)
    """Word vectors are the mean of these layers. Layers above the last add little, and are dropped."""
    adapter_rank: int = 64
    mention_width: int = 512
    identity_width: int = 128


BASE = Config()
LARGE = Config("FacebookAI/roberta-large", 1024, frozen_layers=4, tapped_layers=(16, 18, 20))
