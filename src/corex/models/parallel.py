"""Giving each core an image of its own, which is faster than sharing each image among all."""

import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import torch

from corex.models.graph import Network
from corex.watcher import advance

Item = TypeVar("Item")
Result = TypeVar("Result")
MIN_NEURONS = 2**20  # a smaller network's time goes to Python, which runs one thread at a time
MAX_NEURONS = 2**30  # of the forward passes that run at once


def side_by_side(
    function: Callable[[Item], Result],
    items: Sequence[Item] | np.ndarray,
    network: Network,
    *,
    at_most: int = sys.maxsize,
    counted: bool = True,
) -> list[Result]:
    """The results in order. A `counted` item is an image of the job."""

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
