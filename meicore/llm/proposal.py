"""Propose a model that fits this machine."""

from typing import NamedTuple

AUTO = "auto"
_GIGABYTES_NEEDED = {"Qwen/Qwen3-8B": 20, "Qwen/Qwen3-4B-Instruct-2507": 11, "Qwen/Qwen3-1.7B": 6}
"""Half-precision weights, with room for the context and for MEIRa. All are under the Apache licence."""
_SMALLEST = "Qwen/Qwen3-0.6B"


class Proposal(NamedTuple):
    model: str
    reason: str


def propose(free_gigabytes: float | None) -> Proposal:
    if free_gigabytes is None:
        return Proposal(_SMALLEST, "There is no GPU, so only a very small model is practical. Expect many mistakes.")
    model = next((name for name, needed in _GIGABYTES_NEEDED.items() if needed <= free_gigabytes), _SMALLEST)
    return Proposal(model, f"The GPU has {free_gigabytes:.0f} GB free.")


def free_gpu_gigabytes() -> float | None:
    import torch

    if torch.cuda.is_available():
        return torch.cuda.mem_get_info()[0] / 1e9
    if torch.backends.mps.is_available():
        return (torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()) / 1e9
    return None
