"""Matrix products through oneDNN where torch has it. Torch's default library runs at half speed on AMD processors."""

import torch
from torch import Tensor, nn

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if _HAS_ONEDNN and rows.is_cpu and rows.numel() and weight.numel() and not torch.is_grad_enabled():
        product: Tensor = torch.ops.mkldnn._linear_pointwise(rows, weight.contiguous(), bias, "none", [], "")
        return product
    return nn.functional.linear(rows, weight, bias)


def times(matrices: Tensor, columns: Tensor) -> Tensor:
    return linear(matrices, columns.T)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:  # noqa: A002
        return linear(input, self.weight, self.bias)
