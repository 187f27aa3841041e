"""Faster float32 linear layers on x86 processors."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

# For fewer rows, as in decoding, laying out the weights takes longer than oneDNN saves.
_LEAST_ROWS = 128


def use_onednn(network: torch.nn.Module) -> None:
    """Send large products to oneDNN, as torch.compile does, without its minutes of compiling.

    torch otherwise uses MKL, which is a fifth slower on AMD processors. Both work in float32.
    """
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if not (x86 and torch.backends.mkldnn.is_available()):
        return
    for module in network.modules():
        layer: Any = module
        if type(module) is Conv1D:  # GPT-2's linear layer, whose weights are transposed.
            layer.weight.data = layer.weight.data.T.contiguous().T
            layer.forward = partial(_linear, layer.forward, layer.weight.T, layer.bias)
        elif type(module) is torch.nn.Linear:
            layer.forward = partial(_linear, layer.forward, layer.weight, layer.bias)


def _linear(plain: Callable[[Any], Any], weight: Any, bias: Any, x: torch.Tensor) -> torch.Tensor:
    if x.dtype != torch.float32 or x.numel() < _LEAST_ROWS * x.shape[-1]:
        return plain(x)
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
