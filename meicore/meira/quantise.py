"""Run the encoder's linear layers in 8-bit integers on x86 processors, through the oneDNN kernels inside torch."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_WEIGHT_STEPS = 63
"""Seven bits, since AVX2 sums pairs of products in 16 bits. So every processor computes the same integers."""
_INPUT_STEPS = 254


class QuantisedLinear(nn.Module):
    """Weights have a scale for each output. Inputs are scaled afresh for each subword, with zero kept exact."""

    def __init__(self, linear: nn.Linear, centre: Tensor | None) -> None:
        """`centre` is taken off the input first: a few of RoBERTa's dimensions are far from 0, and hardly vary."""
        super().__init__()
        weight = linear.weight.detach()
        self.centre = centre
        self.bias = linear.bias.detach() + (0 if centre is None else weight @ centre)
        self.scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-8) / _WEIGHT_STEPS
        steps = (weight / self.scales[:, None]).round_()
        self.row_sums = steps.sum(1) * self.scales
        self.packed = torch.ops.onednn.qlinear_prepack(steps.to(torch.int8), None)
        self.weight_zeros = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2) if self.centre is None else states.flatten(0, -2) - self.centre
        lowest = rows.amin(1, keepdim=True)
        scale = (rows.amax(1, keepdim=True) - lowest).clamp(min=1e-6) / _INPUT_STEPS
        zero = (-lowest / scale).ceil()
        steps = torch.from_numpy((rows * (1 / scale)).add_(zero + 0.5).numpy().astype("uint8"))  # torch casts slowly
        sums: Tensor = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, self.packed, self.scales, self.weight_zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        sums.addcmul_(zero, self.row_sums, value=-1)
        return torch.addcmul(self.bias, sums, scale, out=sums).view(*states.shape[:-1], -1)


@torch.no_grad()
def quantise(layers: nn.Module, run_on_typical_text: Callable[[], object]) -> None:
    linears = {name: part for name, part in layers.named_modules() if isinstance(part, nn.Linear)}
    centres: dict[nn.Module, Tensor] = {}
    for linear in linears.values():
        if linear.in_features <= linear.out_features:  # the others follow a GELU, and are mostly zeros
            linear.register_forward_pre_hook(lambda part, inputs: centres.update({part: inputs[0][0].mean(0)}))
    run_on_typical_text()
    for name in list(linears):
        linear = linears.pop(name)
        layers.set_submodule(name, QuantisedLinear(linear, centres.pop(linear, None)))
