"""The ATen operations that a network may hold, grouped by how relevance passes through them."""

from enum import Enum, auto

import torch
from torch.nn import functional

CHANNEL_NORM = "layer_norm.channels"


class Kind(Enum):
    INPUT = auto()
    CONVOLUTION = auto()
    DENSE = auto()
    AFFINE = auto()  # a constant factor and shift per neuron
    ACTIVATION = auto()
    SUM = auto()
    MOVE = auto()  # copies neurons to other places
    AVERAGE_POOL = auto()
    MAX_POOL = auto()
    AVERAGE = auto()  # over whole dimensions
    MAXIMUM = auto()
    GATE = auto()  # the signal, which is the first input, times a gate
    NORMALISATION = auto()  # over the channels of each position
    UNSUPPORTED = auto()


_OPERATIONS = {
    Kind.INPUT: "input",
    Kind.CONVOLUTION: "conv2d.default",
    Kind.DENSE: "linear.default",
    Kind.AFFINE: "addcmul.default",
    Kind.ACTIVATION: """
        celu.default clamp.default clamp_min.default elu.default gelu.default hardsigmoid.default
        hardswish.default hardtanh.default leaky_relu.default mish.default prelu.default
        relu.default relu6.default selu.default sigmoid.default silu.default softplus.default
        tanh.default""",
    Kind.SUM: "add.Tensor",
    Kind.MOVE: """
        cat.default channel_shuffle.default chunk.default expand.default flatten.using_ints
        flip.default index.Tensor narrow.default pad.default permute.default repeat.default
        reshape.default select.int slice.Tensor split.Tensor split_with_sizes.default
        squeeze.default squeeze.dim squeeze.dims stack.default transpose.int unsqueeze.default
        upsample_nearest2d.vec""",
    Kind.AVERAGE_POOL: "adaptive_avg_pool2d.default avg_pool2d.default",
    Kind.MAX_POOL: "adaptive_max_pool2d.default max_pool2d_with_indices.default",
    Kind.AVERAGE: "mean.dim sum.dim_IntList",
    Kind.MAXIMUM: "amax.default max.dim",
    Kind.GATE: "mul.Tensor",
    Kind.NORMALISATION: CHANNEL_NORM,
}
KINDS = {name: kind for kind, names in _OPERATIONS.items() for name in names.split()}
WEIGHTED = (Kind.CONVOLUTION, Kind.DENSE)
# Their arguments are the axes and sizes of one image, so in a batch each image goes alone.
NAMING_AXES = (Kind.MOVE, Kind.AVERAGE, Kind.MAXIMUM)
# What makes a gate, and the activation that a signal times its own gate is.
SELF_GATED = {"hardsigmoid.default": "hardswish.default", "sigmoid.default": "silu.default"}

# Functions that a recording may hold, and that the canonical form spells otherwise.
ARITHMETIC = {"add", "div", "mul", "neg", "rsub", "sub"}
COPIES = {"_to_copy", "alias", "clone", "contiguous", "detach", "to", "type_as"}
DROPOUT = {"alpha_dropout", "dropout", "feature_alpha_dropout", "feature_dropout"}


def channel_norm(
    input: torch.Tensor, weight: torch.Tensor | None, bias: torch.Tensor | None, eps: float
) -> torch.Tensor:
    """LayerNorm over the second axis, for which ATen has no operation."""
    last = input.movedim(1, -1)
    return functional.layer_norm(last, last.shape[-1:], weight, bias, eps).movedim(-1, 1)
