"""Where the encoder runs."""

import torch


def best_device() -> torch.device:
    """CUDA or Apple's MPS when present, otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
