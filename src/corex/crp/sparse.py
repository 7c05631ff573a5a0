"""The flow on a CPU, which skips the neurons that hold no relevance.

Behind a ReLU or a max pool those are most of them. They are the same for all concepts of an image,
so the concepts take the SIMD lanes and no work is lost to the sparsity.
"""

import math
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch

from corex.crp import kernels
from corex.crp.flow import Transfer, transfers
from corex.crp.kernels import Live, Side
from corex.crp.operators import Convolution, Routing
from corex.crp.rules import Step

WIDTHS = (8, 16, 32)
ROWS_A_THREAD = 2**14  # fewer do not repay waking it
MAX_STATE_BYTES = 2**29  # per node; larger images go through with narrower rows
_NO_LINKS = np.empty(0, np.int32)


class Buffers:
    """Memory that is used again from image to image, since fresh pages cost more than the sums."""

    def __init__(self) -> None:
        self._free: list[np.ndarray] = []
        self._lock = threading.Lock()

    def take(self, size: int) -> np.ndarray:
        """At least `size` floats, aligned to a cache line."""
        with self._lock:
            self._free.sort(key=len)
            for index, buffer in enumerate(self._free):
                if len(buffer) >= size:
                    return self._free.pop(index)
            del self._free[-1:]  # outgrown
        buffer = np.empty(size + size // 4 + 16, np.float32)  # NumPy asks for huge pages
        return buffer[-buffer.ctypes.data % 64 // 4 :]

    def give_back(self, buffer: np.ndarray) -> None:
        with self._lock:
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
        most_rows = max(len(live.neurons) for live in self.live.values())
        self.widths = [w for w in WIDTHS if w == WIDTHS[0] or most_rows * w * 4 <= MAX_STATE_BYTES]
        self.shares = max(min(torch.get_num_threads(), most_rows // ROWS_A_THREAD), 1)

    def down(self, relevance: torch.Tensor) -> torch.Tensor:
        self.steps = [step.divided() for step in self.steps]
        bottom = self.steps[-1].lower
        rows = self._run(transfers(self.steps, downward=True), relevance.numpy().T)
        result = np.zeros((self.sizes[bottom], len(relevance)), np.float32)
        result[self.live[bottom].neurons] = rows
        return torch.from_numpy(result.T)

    def up(self, functions: torch.Tensor) -> torch.Tensor:
        start = functions.numpy().T[self.live[self.steps[-1].lower].neurons]
        # A spare lane finds a step's divisor along the way, which saves a dense convolution.
        spare = len(functions) < WIDTHS[0]
        steps = [
            step if spare and _is_plain_convolution(step) else step.divided() for step in self.steps
        ]
        return torch.from_numpy(self._run(transfers(steps, downward=False), start).T)

    def _run(self, ordered: list[Transfer], start: np.ndarray) -> np.ndarray:
        """[source rows, count] to [target rows, count], as many columns at a time as fit a row."""
        result = np.empty((len(self.live[ordered[-1].target].neurons), start.shape[1]), np.float32)
        with ThreadPoolExecutor(self.shares) as helpers:
            for first in range(0, start.shape[1], self.widths[-1]):
                columns = slice(first, first + self.widths[-1])
                self._run_lanes(ordered, start[:, columns], result[:, columns], helpers)
        return result

    def _run_lanes(
        self,
        ordered: list[Transfer],
        start: np.ndarray,
        result: np.ndarray,
        helpers: ThreadPoolExecutor,
    ) -> None:
        count = start.shape[1]
        width = next(width for width in self.widths if width >= count)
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
                Side(rows(name), *self.live[name], _array(factors))
                for name, factors in (
                    (transfer.source, transfer.before),
                    (transfer.target, transfer.after),
                )
            )
            like = (np.float32(0),) * width
            work = partial(_kernel(transfer, source, target, fresh), like, self.shares)
            others = helpers.map(work, range(1, self.shares))
            work(0)
            list(others)
            if transfer.last_read:
                self.buffers.give_back(held.pop(transfer.source))
        result[:] = rows(ordered[-1].target)[:-1, :count]
        self.buffers.give_back(held.pop(ordered[-1].target))


def _kernel(transfer: Transfer, source: Side, target: Side, fresh: bool) -> Callable[..., None]:
    operator = transfer.operator
    if isinstance(operator, Convolution):
        weights, windows = operator.downward if transfer.downward else operator.upward
        if operator.is_depthwise:
            return partial(kernels.convolve_depthwise, source, target, weights, windows, fresh)
        layout = operator.groups, _array(transfer.shift)
        return partial(kernels.convolve, source, target, weights, windows, *layout, fresh)
    visited, matrix = target.neurons, [_NO_LINKS, _NO_LINKS, _array(None)]
    if isinstance(operator, Routing):
        linked, *matrix = operator.downward if transfer.downward else operator.upward
        visited = visited if fresh else linked  # few, for one part of a concatenation
    return partial(kernels.route, source, target, visited, *matrix, fresh)


def _is_plain_convolution(step: Step) -> bool:
    return isinstance(step.operator, Convolution) and not step.operator.is_depthwise


def _array(factors: torch.Tensor | None) -> np.ndarray:
    return np.empty(0, np.float32) if factors is None else factors.numpy()


def _live_neurons(steps: list[Step], top: np.ndarray, sizes: Mapping[str, int]) -> dict[str, Live]:
    """Per node, the neurons that relevance from the `top` neurons can reach."""
    masks = {steps[0].upper: np.zeros(sizes[steps[0].upper], bool)}
    masks[steps[0].upper][top] = True
    for step in steps:
        if isinstance(step.operator, Convolution):
            reached = np.ones(math.prod(step.operator.input_shape), bool)
        elif isinstance(step.operator, Routing):
            reached, links = np.zeros(sizes[step.lower], bool), step.operator
            kernels.reach(masks[step.upper], links.outputs.numpy(), links.inputs.numpy(), reached)
        else:
            reached = masks[step.upper].copy()
        counted = step.scale if step.operator is None else step.activation
        if counted is not None:
            reached &= counted.numpy() != 0
        if step.lower in masks:
            reached |= masks[step.lower]
        masks[step.lower] = reached
    return {name: _indexed(mask) for name, mask in masks.items()}


def _indexed(mask: np.ndarray) -> Live:
    neurons, before = (np.empty(size + 1, np.int32) for size in (np.count_nonzero(mask), len(mask)))
    return Live(neurons[: kernels.index_live(mask, neurons, before)], before)
