"""Filling a device with images: one for each core of a CPU, and a batch for a GPU."""

import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from corex.models.graph import Network
from corex.watcher import advance

MIN_NEURONS = 2**20  # a smaller network's time goes to Python, which runs one thread at a time
MAX_NEURONS = 2**30  # of the forward passes that run at once
BATCH_NEURONS = 2**29  # of a batch's images together
MAX_BATCH = 32
# torch's own error, then cuDNN's when no algorithm gets its workspace, and cuBLAS's.
_OUT_OF_MEMORY = ("OutOfMemoryError", "unable to find an engine", "CUBLAS_STATUS_ALLOC_FAILED")


def in_batches[Batch: (list, np.ndarray, torch.Tensor), Result](
    function: Callable[[Batch], Sequence[Result]],
    items: Batch,
    network: Network,
    *,
    at_most: int = sys.maxsize,
    counted: bool = True,
) -> list[Result]:
    """The results in order, of a `function` that gives one for each of some items."""
    if (size := min(batch_size(network), at_most)) <= 1:
        alone = [items[start : start + 1] for start in range(len(items))]
        done = side_by_side(function, alone, network, at_most=at_most, counted=counted)
        return [result for (result,) in done]
    results: list[Result] = []
    for start in range(0, len(items), size):
        for part in shrinking(function, items[start : start + size]):
            results += part
            advance(len(part) * counted)
    return results


def batch_size(network: Network) -> int:
    """A power of two, so that a shard splits evenly. Each new size costs cuDNN a new plan."""
    if network.device.type == "cpu" or not network.batchable:
        return 1
    return min(2 ** (max(BATCH_NEURONS // network.neuron_count, 1).bit_length() - 1), MAX_BATCH)


def shrinking[Batch: (list, np.ndarray, torch.Tensor), Result](
    function: Callable[[Batch], Result], batch: Batch
) -> list[Result]:
    """The result for the whole batch or, while the GPU runs out of memory, for smaller parts."""
    results: list[Result] = []
    size, start = len(batch), 0
    while start < len(batch):
        try:
            results.append(function(batch[start : start + size]))
            start += size
        except RuntimeError as error:
            if size == 1 or not any(sign in repr(error) for sign in _OUT_OF_MEMORY):
                raise
            size = (size + 1) // 2
    return results


def side_by_side[Item, Result](
    function: Callable[[Item], Result],
    items: Sequence[Item] | np.ndarray,
    network: Network,
    *,
    at_most: int = sys.maxsize,
    counted: bool = True,
) -> list[Result]:
    """The results in order. A `counted` item is an image of the job.

    A core for each item is faster than sharing each item among all.
    """

    def collected(results: Iterable[Result]) -> list[Result]:
        done = []
        for result in results:
            done.append(result)
            advance(int(counted))
        return done

    cores, neurons = torch.get_num_threads(), network.neuron_count
    workers = min(cores, len(items), MAX_NEURONS // neurons, at_most)
    if workers < 2 or neurons < MIN_NEURONS or network.device.type != "cpu":
        return collected(map(function, items))
    pool = ThreadPoolExecutor(workers, initializer=_keep_to, initargs=(cores // workers, cores))
    try:
        return collected(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def _keep_to(own: int, usual: int) -> None:
    """On its first call, torch gives a thread the number that any thread has set last."""
    torch.get_num_threads()
    torch.set_num_threads(own)
    with ThreadPoolExecutor(1) as other:
        other.submit(torch.set_num_threads, usual)
