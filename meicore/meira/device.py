"""Where the encoder runs, and at what precision."""

import os

import torch


def best_device() -> torch.device:
    """CUDA or Apple's MPS when present, otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it. Emulated, it is far slower than full precision."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    native = device.type == "cpu" and _cpu_kernels() == "AVX512" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def reading_dtype(device: torch.device) -> torch.dtype:
    """That of the encoder's matrix products. Reading needs no gradients, so every GPU can use float16."""
    if device.type != "cpu":
        return torch.float16
    return (
        torch.int8 if _cpu_kernels() in ("AVX2", "AVX512") and torch.backends.mkldnn.is_available() else torch.float32
    )


def tune_memory() -> None:
    # oneDNN and torch each keep a kernel for every shape of matrix, which over a novel comes to gigabytes.
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "128")
    # Having freed a block this large, glibc reuses smaller ones. Otherwise a fifth of reading goes on page faults.
    torch.empty(31 * 2**20, dtype=torch.uint8)


def _cpu_kernels() -> str:
    return torch.backends.cpu.get_cpu_capability()
