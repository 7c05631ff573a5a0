"""The linear maps that relevance flows through, each with its transpose.

They act on flat vectors [count, neurons]. A feature map is flattened channels-last. For a batch, a
vector holds one image's neurons after the other's.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse
import torch
from torch.nn import functional, grad

from corex.models.packing import convolver


def flatten(tensor: torch.Tensor) -> torch.Tensor:
    """A node's value as a vector."""
    return (tensor.permute(0, 2, 3, 1) if tensor.ndim == 4 else tensor).reshape(-1)


def unflatten(vectors: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    """The reverse of `flatten`. Several vectors become a batch."""
    if len(shape) != 4:
        return vectors.reshape(shape)
    return vectors.reshape(-1, shape[2], shape[3], shape[1]).permute(0, 3, 1, 2)


@dataclass(eq=False)
class Convolution:
    weight: torch.Tensor
    stride: list[int]
    padding: list[int]
    dilation: list[int]
    groups: int
    input_shape: list[int]
    output_shape: list[int]

    def apply(self, vectors: torch.Tensor) -> torch.Tensor:
        images = unflatten(vectors, self.input_shape)
        return flatten(self._convolve(images)).view(len(vectors), -1)

    def transpose(self, vectors: torch.Tensor) -> torch.Tensor:
        maps = unflatten(vectors, self.output_shape)
        size = [len(maps), *self.input_shape[1:]]
        images = grad.conv2d_input(size, self.weight, maps, *self._layout)
        return flatten(images).view(len(vectors), -1)

    @property
    def is_depthwise(self) -> bool:
        return self.groups == self.input_shape[1] == self.output_shape[1]

    @cached_property
    def _convolve(self) -> Callable[[torch.Tensor], torch.Tensor]:
        return convolver(self.weight, None, self.input_shape, *self._layout)

    @property
    def _layout(self) -> tuple[list[int], list[int], list[int], int]:
        return self.stride, self.padding, self.dilation, self.groups

    @cached_property
    def upward(self) -> tuple[np.ndarray, np.ndarray]:
        """For the sparse kernel: the weights [output channel, tap, input channel of its group],
        and the input pixel under each [output pixel, tap], or -1."""
        numbers = torch.arange(1, math.prod(self.input_shape[2:]) + 1, dtype=torch.float64)
        windows = functional.unfold(
            numbers.view(1, 1, *self.input_shape[2:]),
            self.weight.shape[2:],
            tuple(self.dilation),
            tuple(self.padding),
            tuple(self.stride),
        )
        weights = self.weight.permute(0, 2, 3, 1).flatten(1, 2)
        return weights.contiguous().numpy(), (windows[0].T - 1).int().contiguous().numpy()

    @cached_property
    def downward(self) -> tuple[np.ndarray, np.ndarray]:
        """The same for the transpose, with inputs and outputs swapped."""
        weights, windows = self.upward
        outputs, taps = np.nonzero(windows >= 0)
        readers = np.full((math.prod(self.input_shape[2:]), windows.shape[1]), -1, np.int32)
        readers[windows[outputs, taps], taps] = outputs
        grouped = torch.from_numpy(weights).unflatten(0, (self.groups, -1))
        return grouped.permute(0, 3, 2, 1).flatten(0, 1).contiguous().numpy(), readers


@dataclass(eq=False)
class Dense:
    weight: torch.Tensor

    def apply(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors.reshape(-1, self.weight.shape[1]) @ self.weight.T).view(len(vectors), -1)

    def transpose(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors.reshape(-1, len(self.weight)) @ self.weight).view(len(vectors), -1)


@dataclass(eq=False)
class Routing:
    """Pooling, padding, concatenation and the like: a few links per neuron."""

    outputs: torch.Tensor
    inputs: torch.Tensor
    weights: torch.Tensor
    shape: tuple[int, int]  # output neurons, input neurons

    @classmethod
    def unweighted(
        cls, outputs: torch.Tensor, inputs: torch.Tensor, shape: tuple[int, int]
    ) -> Routing:
        return cls(outputs, inputs, torch.ones(len(inputs), device=inputs.device), shape)

    def apply(self, vectors: torch.Tensor) -> torch.Tensor:
        linked = vectors.reshape(-1, self.shape[1])[:, self.inputs].mul_(self.weights)
        result = vectors.new_zeros(len(linked), self.shape[0])
        return result.index_add_(1, self.outputs, linked).view(len(vectors), -1)

    def transpose(self, vectors: torch.Tensor) -> torch.Tensor:
        return self._transposed.apply(vectors)

    @cached_property
    def upward(self) -> tuple[np.ndarray, ...]:
        """For the sparse kernel: the outputs that have links, and the arrays of a CSR matrix."""
        links = (self.outputs.int().numpy(), self.inputs.int().numpy())
        matrix = scipy.sparse.csr_array((self.weights.numpy(), links), self.shape)
        linked = np.flatnonzero(np.diff(matrix.indptr)).astype(np.int32)
        return linked, matrix.indptr, matrix.indices, matrix.data

    @cached_property
    def downward(self) -> tuple[np.ndarray, ...]:
        return self._transposed.upward

    @property
    def _transposed(self) -> Routing:
        return Routing(self.inputs, self.outputs, self.weights, self.shape[::-1])


@dataclass(eq=False)
class Centring:
    """Takes each position's mean over the channels off. It is its own transpose."""

    channels: int

    def apply(self, vectors: torch.Tensor) -> torch.Tensor:
        positions = vectors.unflatten(1, (-1, self.channels))
        return (positions - positions.mean(2, keepdim=True)).flatten(1)

    transpose = apply


Operator = Centring | Convolution | Dense | Routing
