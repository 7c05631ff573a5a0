"""The flow on a CPU, which skips the neurons that hold no relevance.

Behind a ReLU or a max pool those are most of them. They are the same for all concepts of an image,
so the concepts take the SIMD lanes and no work is lost to the sparsity.
"""

import threading
from collections.abc import Mapping

import numba
import numpy as np
import torch

from corex.crp import kernels
from corex.crp.flow import Transfer, transfers
from corex.crp.kernels import Live, Side
from corex.crp.operators import Convolution, Routing
from corex.crp.rules import Step

NARROW = 8
WIDE = 32 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 16
MAX_STATE_BYTES = 2**29  # per node; larger images go through with narrow rows
_ONES = np.empty(0, np.float32)
_NO_LINKS = np.empty(0, np.int32)
# numba's fallback thread pool must not be entered twice, and the kernels use every core anyway.
_KERNELS = threading.Lock()


class Buffers:
    """Memory that is used again from image to image, since fresh pages cost more than the sums."""

    def __init__(self) -> None:
        self._free: list[np.ndarray] = []

    def take(self, size: int) -> np.ndarray:
        """At least `size` floats, aligned to a cache line."""
        self._free.sort(key=len)
        for index, buffer in enumerate(self._free):
            if len(buffer) >= size:
                return self._free.pop(index)
        del self._free[-1:]  # outgrown
        buffer = np.empty(size + size // 4 + 16, np.float32)
        return buffer[-buffer.ctypes.data % 64 // 4 :]

    def give_back(self, buffer: np.ndarray) -> None:
        self._free.append(buffer)


def has_kernels(steps: list[Step]) -> bool:
    return all(isinstance(step.operator, Convolution | Routing | None) for step in steps)


class SparseFlow:
    """Computes what `DenseFlow` does."""

    def __init__(
        self, steps: list[Step], neurons: torch.Tensor, sizes: Mapping[str, int], buffers: Buffers
    ) -> None:
        self.steps, self.sizes, self.buffers = steps, sizes, buffers
        self.live = _live_neurons(steps, neurons.numpy(), sizes)

    def down(self, relevance: torch.Tensor) -> torch.Tensor:
        bottom = self.steps[-1].lower
        rows = self._run(transfers(self.steps, downward=True), relevance.numpy().T)
        result = np.zeros((self.sizes[bottom], len(relevance)), np.float32)
        result[self.live[bottom].neurons] = rows
        return torch.from_numpy(result.T)

    def up(self, functions: torch.Tensor) -> torch.Tensor:
        start = functions.numpy().T[self.live[self.steps[-1].lower].neurons]
        return torch.from_numpy(self._run(transfers(self.steps, downward=False), start).T)

    def _run(self, ordered: list[Transfer], start: np.ndarray) -> np.ndarray:
        """[source rows, count] to [target rows, count], as many columns at a time as fit a row."""
        most_rows = max(len(live.neurons) for live in self.live.values())
        widest = WIDE if most_rows * WIDE * 4 <= MAX_STATE_BYTES else NARROW
        result = np.empty((len(self.live[ordered[-1].target].neurons), start.shape[1]), np.float32)
        with _KERNELS:
            threads = torch.get_num_threads()
            numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
            torch.set_num_threads(threads)  # they share OpenMP, and numba's start resets it
            for first in range(0, start.shape[1], widest):
                columns = slice(first, first + widest)
                self._run_lanes(ordered, start[:, columns], result[:, columns])
        return result

    def _run_lanes(self, ordered: list[Transfer], start: np.ndarray, result: np.ndarray) -> None:
        count = start.shape[1]
        width = NARROW if count <= NARROW else WIDE
        held: dict[str, np.ndarray] = {}

        def rows(name: str) -> np.ndarray:
            """With a last row of zeros, which routing reads for neurons that have none."""
            size = (len(self.live[name].neurons) + 1) * width
            if name not in held:
                held[name] = self.buffers.take(size)
                held[name][size - width : size] = 0
            return held[name][:size].reshape(-1, width)

        rows(ordered[0].source)[:-1] = np.pad(start, ((0, 0), (0, width - count)))
        for transfer in ordered:
            fresh = transfer.target not in held
            source, target = (
                Side(rows(name), *self.live[name], _ONES if factors is None else factors.numpy())
                for name, factors in (
                    (transfer.source, transfer.before),
                    (transfer.target, transfer.after),
                )
            )
            self._transfer(transfer, source, target, fresh, (np.float32(0),) * width)
            if transfer.last_read:
                self.buffers.give_back(held.pop(transfer.source))
        result[:] = rows(ordered[-1].target)[:-1, :count]
        self.buffers.give_back(held.pop(ordered[-1].target))

    def _transfer(
        self, transfer: Transfer, source: Side, target: Side, fresh: bool, like: tuple
    ) -> None:
        operator = transfer.operator
        if isinstance(operator, Convolution):
            weights, windows = operator.downward if transfer.downward else operator.upward
            if len(weights) == operator.groups and weights.shape[2] == 1:
                kernels.convolve_depthwise(source, target, weights, windows, fresh, like)
                return
            shape = (numba.get_num_threads(), weights[0].size, len(like))
            scratch = torch.empty(shape).numpy()  # torch aligns to a cache line
            kernels.convolve(
                source, target, weights, windows, operator.groups, fresh, scratch, like
            )
        elif isinstance(operator, Routing):
            matrix = operator.downward if transfer.downward else operator.upward
            kernels.route(source, target, matrix.indptr, matrix.indices, matrix.data, fresh, like)
        else:
            kernels.route(source, target, _NO_LINKS, _NO_LINKS, _ONES, fresh, like)


def _live_neurons(steps: list[Step], top: np.ndarray, sizes: Mapping[str, int]) -> dict[str, Live]:
    """Per node, the neurons that relevance from the `top` neurons can reach."""
    masks = {steps[0].upper: np.zeros(sizes[steps[0].upper], bool)}
    masks[steps[0].upper][top] = True
    for step in steps:
        if isinstance(step.operator, Convolution):
            reached = np.ones(sizes[step.lower], bool)
        elif isinstance(step.operator, Routing):
            reached = step.operator.downward @ masks[step.upper].astype(np.float32) != 0
        elif step.scale is not None:
            reached = masks[step.upper] & (step.scale.numpy() != 0)
        else:
            reached = masks[step.upper]
        if step.activation is not None:
            reached = reached & (step.activation.numpy() != 0)
        masks[step.lower] = reached | masks[step.lower] if step.lower in masks else reached
    return {name: _indexed(mask) for name, mask in masks.items()}


def _indexed(mask: np.ndarray) -> Live:
    neurons, before = np.empty((2, len(mask) + 1), np.int32)
    return Live(neurons[: kernels.index_live(mask, neurons, before)], before)
