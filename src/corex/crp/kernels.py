"""Convolution and routing between the neurons that can hold relevance, compiled with numba.

A node's state has one row for each such neuron, and one lane in that row for each concept.
A kernel does one `share` of a transfer, so that other threads can do the others. A `fresh` target
holds garbage.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint32, uint64

from corex.crp.lanes import Lanes, add_scaled, block_size, last, load, store, weighted_sums, zeros

RUN = 8  # pixels in a row. Interleaved runs even out the shares and keep their writes apart.
BAND = 64  # channels


class Live(NamedTuple):
    """The neurons of a node that have a row."""

    neurons: np.ndarray  # ascending
    before: np.ndarray  # per neuron, and one more: how many live ones come before it


class Side(NamedTuple):
    """One end of a transfer."""

    rows: np.ndarray
    neurons: np.ndarray
    before: np.ndarray
    factors: np.ndarray  # per neuron; empty for ones


@njit(cache=True, nogil=True)
def index_live(mask: np.ndarray, neurons: np.ndarray, before: np.ndarray) -> int:
    count = uint64(0)
    for neuron in range(uint64(len(mask))):
        neurons[count] = neuron
        before[neuron] = count
        count += uint64(mask[neuron])
    before[len(mask)] = count
    return count


@njit(cache=True, nogil=True)
def reach(upper: np.ndarray, outputs: np.ndarray, inputs: np.ndarray, lower: np.ndarray) -> None:
    """Mark the inputs that are linked to a marked output."""
    for link in range(uint64(len(inputs))):
        lower[uint64(inputs[link])] |= upper[uint64(outputs[link])]


@njit(inline="always")
def _factor(factors: np.ndarray, neuron: int) -> np.float32:
    return factors[uint64(neuron)] if len(factors) else np.float32(1)


@njit(cache=True, nogil=True)
def aligned(size: int) -> np.ndarray:
    """At least so many floats, from the start of a cache line."""
    floats = np.empty(size + 16, np.float32)
    return floats[-np.int64(floats.ctypes.data) % 64 // 4 :]


@njit(inline="always")
def _weighed(
    rows: np.ndarray, before: np.ndarray, neuron: int, factor: np.float32, like: tuple
) -> Lanes:
    """A neuron without a row gets the factor 0, which spares an unpredictable branch."""
    row = before[uint64(neuron)]
    live = np.float32(before[uint64(neuron + 1)] - row)
    return add_scaled(zeros(like), live * factor, load(rows, row, like))


@njit(inline="always")
def _add(
    rows: np.ndarray, row: int, factor: np.float32, total: Lanes, fresh: bool, like: tuple
) -> None:
    store(rows, row, add_scaled(zeros(like) if fresh else load(rows, row, like), factor, total))


@njit(inline="always")
def _wanted(
    rows: np.ndarray,
    neurons: np.ndarray,
    before: np.ndarray,
    factors: np.ndarray,
    start: int,
    size: int,
    fresh: bool,
    wanted: np.ndarray,
    like: tuple,
) -> int:
    """List the rows of these neurons that take anything. In a fresh target, clear the others."""
    count = 0
    for row in range(before[uint64(start)], before[uint64(start + size)]):
        wanted[uint64(count)] = row
        takes = _factor(factors, neurons[uint64(row)]) != 0
        count += takes
        if fresh and not takes:
            store(rows, row, zeros(like))
    return count


@njit(cache=True, nogil=True, error_model="numpy")
def convolve(
    source: Side,
    target: Side,
    weights: np.ndarray,
    windows: np.ndarray,
    groups: int,
    shifts: np.ndarray,
    fresh: bool,
    like: tuple,
    shares: int,
    share: int,
) -> None:
    """`weights` and `windows` are as in `Convolution.upward`.

    With `shifts`, the last lane is spare. It sums the source's factors, for `Step.shift`.
    """
    channels, taps, reach = weights.shape
    group_size, size = channels // groups, taps * reach
    flat = weights.reshape(-1)
    source_rows, source_neurons, source_before, source_factors = source
    rows, neurons, before, factors = target
    gathered, offsets = aligned(size * len(like)), np.empty(size, np.uint32)
    block = block_size(like)
    wanted, starts = np.empty(group_size + block, np.int64), np.empty(block, np.int64)
    for cell in range(len(windows) * groups):
        pixel, group = divmod(cell, groups)
        if pixel // RUN % shares != share:
            continue
        start = cell * group_size
        count = _wanted(rows, neurons, before, factors, start, group_size, fresh, wanted, like)
        if count == 0:
            continue
        wanted[count : count + block] = wanted[count - 1]

        terms = uint64(0)
        for tap in range(taps):
            if windows[pixel, tap] < 0:
                continue
            start = (windows[pixel, tap] * groups + group) * reach
            for row in range(source_before[start], source_before[start + reach]):
                neuron = source_neurons[uint64(row)]
                factor = _factor(source_factors, neuron)
                store(
                    gathered, terms, add_scaled(zeros(like), factor, load(source_rows, row, like))
                )
                if len(shifts):
                    gathered[(terms + uint64(1)) * uint64(len(like)) - uint64(1)] = factor
                offsets[terms] = tap * reach + neuron - start
                terms += uint64(factor != 0)

        origin = pixel * channels
        for first in range(0, count, block):
            for index in range(block):
                starts[index] = (neurons[uint64(wanted[uint64(first + index)])] - origin) * size
            totals = weighted_sums(gathered, offsets, terms, flat, starts, like)
            for index, total in enumerate(totals):
                if first + index < count:
                    row = wanted[uint64(first + index)]
                    neuron = neurons[uint64(row)]
                    factor = _factor(factors, neuron)
                    if len(shifts):
                        factor /= last(total) + shifts[uint64(neuron - origin)]
                    _add(rows, row, factor, total, fresh, like)


@njit(cache=True, nogil=True)
def convolve_depthwise(
    source: Side,
    target: Side,
    weights: np.ndarray,
    windows: np.ndarray,
    fresh: bool,
    like: tuple,
    shares: int,
    share: int,
) -> None:
    """`convolve` for groups of one channel.

    It takes a band of channels at a time. A ring holds that band of the source pixels that the
    windows pass over, with an odd stride, or one channel's rows would share a cache set.
    """
    channels, taps, _ = weights.shape
    flat = weights.reshape(-1)
    source_rows, _, source_before, source_factors = source
    rows, neurons, before, factors = target
    slots = _span(windows)
    ring, held = aligned(slots * (BAND + 1) * len(like)), np.empty(slots, np.int64)
    places, used = np.empty(taps, np.int64), np.empty(taps, np.int64)
    wanted = np.empty(BAND + 1, np.int64)
    for first in range(0, channels, BAND):
        band = min(BAND, channels - first)
        held[:] = -1
        for pixel in range(len(windows) * share // shares, len(windows) * (share + 1) // shares):
            terms = 0
            for tap in range(taps):
                under = windows[pixel, tap]
                if under < 0:
                    continue
                slot = uint32(under) % uint32(slots)
                places[terms], used[terms] = slot * (BAND + 1), tap
                if held[slot] != under:
                    held[slot] = under
                    for own in range(band):
                        neuron = under * channels + first + own
                        factor = _factor(source_factors, neuron)
                        value = _weighed(source_rows, source_before, neuron, factor, like)
                        store(ring, places[terms] + own, value)
                terms += 1

            start = pixel * channels + first
            count = _wanted(rows, neurons, before, factors, start, band, fresh, wanted, like)
            for index in range(0, count, 2):  # two sums hide each other's latency
                r0, r1 = wanted[uint64(index)], wanted[uint64(min(index + 1, count - 1))]
                c0, c1 = neurons[uint64(r0)] - start, neurons[uint64(r1)] - start
                w0, w1 = (first + c0) * taps, (first + c1) * taps
                s0 = s1 = zeros(like)
                for term in range(uint64(terms)):
                    place, tap = places[term], used[term]
                    s0 = add_scaled(s0, flat[uint64(w0 + tap)], load(ring, place + c0, like))
                    s1 = add_scaled(s1, flat[uint64(w1 + tap)], load(ring, place + c1, like))
                _add(rows, r0, _factor(factors, start + c0), s0, fresh, like)
                if r1 != r0:
                    _add(rows, r1, _factor(factors, start + c1), s1, fresh, like)


@njit(cache=True, nogil=True)
def _span(windows: np.ndarray) -> int:
    """The most pixels from one end of a window to its other."""
    span = 1
    for window in windows:
        highest = window.max()
        for pixel in window:
            span = max(span, (highest - pixel + 1) * (pixel >= 0))
    return span


@njit(cache=True, nogil=True)
def route(
    source: Side,
    target: Side,
    visited: np.ndarray,
    starts: np.ndarray,
    links: np.ndarray,
    weights: np.ndarray,
    fresh: bool,
    like: tuple,
    shares: int,
    share: int,
) -> None:
    """For the `visited` targets, a CSR matrix, or the identity if `starts` is empty."""
    source_rows, _, source_before, source_factors = source
    rows, _, before, factors = target
    identity = len(starts) == 0
    for index in range(len(visited) * share // shares, len(visited) * (share + 1) // shares):
        neuron = np.int64(visited[uint64(index)])
        row = before[uint64(neuron)]
        if row == before[uint64(neuron + 1)]:
            continue
        total = zeros(like)
        for link in range(0 if identity else starts[neuron], 1 if identity else starts[neuron + 1]):
            other = neuron if identity else np.int64(links[uint64(link)])
            factor = _factor(source_factors, other) * _factor(weights, link)
            value = _weighed(source_rows, source_before, other, factor, like)
            total = add_scaled(total, np.float32(1), value)
        _add(rows, row, _factor(factors, neuron), total, fresh, like)
