"""Linear layers in 8-bit integers, which an x86 processor multiplies twice as fast as float32."""

from typing import Any

import torch

# An input gets seven bits, because AVX2 adds pairs of products in 16 bits and would overflow.
_LEVELS = 127


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    """Each token's input has a scale of its own. With one scale for a batch, as in torch's
    `quantize_dynamic`, DeBERTa's few huge activations round all the others away.
    """

    def __init__(self, linear: Any) -> None:
        super().__init__()
        weights = linear.weight.detach()
        self.scales = weights.abs().amax(1).clamp(min=1e-12) / _LEVELS
        integers = (weights / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.zero_points = torch.zeros(len(weights), dtype=torch.int64)
        self.sums = integers.sum(1) * self.scales
        self.bias = 0 if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Any) -> Any:
        low = inputs.amin(-1, keepdim=True)
        step = (inputs.amax(-1, keepdim=True) - low).clamp(min=1e-12) / _LEVELS
        integers = (inputs - low).div_(step).round_().to(torch.uint8)
        weights = self.packed, self.scales, self.zero_points
        # No further scale, bias or activation, and the result in float32.
        product = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, 0, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(step).addcmul_(low, self.sums).add_(self.bias)


def quantize(model: Any) -> None:
    for name, part in list(model.named_modules()):
        if isinstance(part, torch.nn.Linear):
            model.set_submodule(name, Int8Linear(part))
