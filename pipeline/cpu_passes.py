"""Faster float32 forward passes on a CPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# For fewer rows, as in decoding, laying out the weights takes longer than oneDNN saves.
_LEAST_ROWS = 128
# Up to this size, a second copy of the weights is kept in oneDNN's own layout.
_MOST_LAID_OUT = 500_000_000


def speed_up(network: Any) -> None:
    """Do what torch.compile does for these models, without its minutes of compiling.

    Products go to oneDNN. torch otherwise uses MKL, which is a fifth slower on AMD processors.
    """
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    onednn = x86 and torch.backends.mkldnn.is_available() and network.dtype == torch.float32
    small = network.num_parameters() <= _MOST_LAID_OUT
    for module in network.modules():
        if type(module) is NewGELUActivation:  # The same formula, in one pass instead of eight.
            module.forward = partial(torch.nn.functional.gelu, approximate="tanh")
        elif onednn and type(module) in (Conv1D, torch.nn.Linear):
            _use_onednn(module, lay_out=small)


def _use_onednn(layer: Any, *, lay_out: bool) -> None:
    weight = layer.weight.data
    if type(layer) is Conv1D:  # GPT-2's linear layer, whose weights are transposed.
        weight = weight.T.contiguous()
        layer.weight.data = weight.T
    if lay_out:
        weight = torch.ops.mkldnn._reorder_linear_weight(weight, _LEAST_ROWS)
    layer.forward = partial(_linear, layer.forward, weight, layer.bias)


def _linear(plain: Callable[[Any], Any], weight: Any, bias: Any, x: torch.Tensor) -> torch.Tensor:
    if not weight.is_mkldnn and x.numel() < _LEAST_ROWS * x.shape[-1]:
        return plain(x)
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
