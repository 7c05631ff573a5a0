"""Convolving with weights that are laid out for oneDNN once. torch does that for each call."""

from collections.abc import Callable

import numpy as np
import torch

LAYOUT = ("stride", "padding", "dilation", "groups")
MIN_WEIGHTS = 2**12  # with fewer, oneDNN's overhead is the greater


def convolver(
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    shape: list[int],
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    groups: int,
) -> Callable[[torch.Tensor], torch.Tensor]:
    """For inputs of this `shape`. It has no gradient."""
    # oneDNN can crash where a window lies wholly in the padding.
    overpadded = np.any(padding > np.multiply(dilation, np.subtract(weight.shape[2:], 1)))
    worthwhile = weight.is_cpu and weight.numel() >= MIN_WEIGHTS
    if overpadded or not (worthwhile and torch.backends.mkldnn.is_available()):
        return lambda input: torch.conv2d(input, weight, bias, stride, padding, dilation, groups)
    # The two operations that torch.compile uses to this end.
    bias = None if bias is None else bias.contiguous()
    layout = padding, stride, dilation, groups
    packed = torch.ops.mkldnn._reorder_convolution_weight(weight, *layout, shape)
    convolve = torch.ops.mkldnn._convolution_pointwise.default
    return lambda input: convolve(input, packed, bias, *layout, "none", [], None)
