"""A folder of trained weights: their shape, their tensors and what they have seen. The encoder is not among them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
from pydantic import TypeAdapter
from safetensors import SafetensorError
from torch import nn

from meicore.errors import MeiError
from meicore.meira.config import Config
from meicore.meira.network import Network
from meicore.meira.referee import Referee

_CONFIG, _TENSORS, _SEEN = "config.json", "weights.safetensors", "seen.safetensors"


@dataclass(frozen=True)
class Weights:
    config: Config
    network: Network
    referee: Referee
    seen: np.ndarray
    """The `familiar.fingerprint` of the training texts."""
    version: str
    """The start of the SHA-256 of the tensors' file."""


def shipped_weights(*, fast: bool) -> Path:
    return Path(__file__).parent / "shipped" / ("base" if fast else "large")


def save_weights(folder: Path, config: Config, network: Network, referee: Referee, seen: np.ndarray) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _CONFIG).write_bytes(TypeAdapter(Config).dump_json(config, indent=2) + b"\n")
    (folder / _SEEN).write_bytes(safetensors.numpy.save({"phrases": seen}))
    tensors = _together(network, referee).state_dict()
    (folder / _TENSORS).write_bytes(safetensors.torch.save({name: t.half().cpu() for name, t in tensors.items()}))


def load_weights(folder: Path) -> Weights:
    try:
        config = TypeAdapter(Config).validate_json((folder / _CONFIG).read_bytes())
        data = (folder / _TENSORS).read_bytes()
        seen = safetensors.numpy.load_file(folder / _SEEN)["phrases"]
        network, referee = Network(config), Referee()
        _together(network, referee).eval().load_state_dict(safetensors.torch.load(data))
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise MeiError(
            f"{folder} does not hold a model that this version can load. "
            f"It needs the {_CONFIG}, {_TENSORS} and {_SEEN} that `mei train` writes."
        ) from error
    return Weights(config, network, referee, seen, hashlib.sha256(data).hexdigest()[:12])


def _together(network: Network, referee: Referee) -> nn.Module:
    return nn.ModuleDict({"network": network, "referee": referee})
