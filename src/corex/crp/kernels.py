"""Convolution and routing between the neurons that can hold relevance, compiled with numba.

A node's state has one row for each such neuron, and one lane in that row for each concept.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, prange, uint64

from corex.crp.lanes import add_scaled, load, store, zeros

# Six rows of two SIMD registers, and the two that they share, fit AVX2's sixteen.
BLOCK = 6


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


@njit(inline="always")
def _factor(factors: np.ndarray, neuron: int) -> np.float32:
    return factors[uint64(neuron)] if len(factors) else np.float32(1)


@njit(cache=True, nogil=True, parallel=True)
def convolve(
    source: Side,
    target: Side,
    weights: np.ndarray,
    windows: np.ndarray,
    groups: int,
    fresh: bool,
    scratch: np.ndarray,
    like: tuple,
) -> None:
    """`weights` and `windows` are as in `Convolution.upward`. A `fresh` target holds garbage."""
    threads = len(scratch)
    for thread in prange(threads):
        # Interleaved runs of pixels even out the threads' work and keep their writes apart.
        for first in range(thread * 8, len(windows), threads * 8):
            last = min(first + 8, len(windows))
            _convolve_pixels(
                source, target, weights, windows, groups, fresh, scratch[thread], like, first, last
            )


@njit(cache=True, nogil=True)
def _convolve_pixels(
    source: Side,
    target: Side,
    weights: np.ndarray,
    windows: np.ndarray,
    groups: int,
    fresh: bool,
    gathered: np.ndarray,
    like: tuple,
    first: int,
    last: int,
) -> None:
    channels, taps, reach = weights.shape
    group_size = channels // groups
    flat = weights.reshape(-1)
    source_rows, source_neurons, source_before, source_factors = source
    rows, neurons, before, factors = target
    offsets = np.empty(taps * reach, np.uint32)
    wanted = np.empty(group_size + BLOCK, np.int64)
    for cell in range(first * groups, last * groups):
        pixel, group = divmod(cell, groups)
        count = 0
        for row in range(before[cell * group_size], before[(cell + 1) * group_size]):
            wanted[count] = row
            count += _factor(factors, neurons[row]) != 0
            if fresh:
                store(rows, row, zeros(like))
        if count == 0:
            continue
        wanted[count : count + BLOCK] = wanted[count - 1]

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
                offsets[terms] = tap * reach + neuron - start
                terms += uint64(factor != 0)

        origin, size = pixel * channels, taps * reach
        for block in range(0, count, BLOCK):
            w0 = uint64((neurons[wanted[block]] - origin) * size)
            w1 = uint64((neurons[wanted[block + 1]] - origin) * size)
            w2 = uint64((neurons[wanted[block + 2]] - origin) * size)
            w3 = uint64((neurons[wanted[block + 3]] - origin) * size)
            w4 = uint64((neurons[wanted[block + 4]] - origin) * size)
            w5 = uint64((neurons[wanted[block + 5]] - origin) * size)
            s0 = s1 = s2 = s3 = s4 = s5 = zeros(like)
            for term in range(terms):
                value, offset = load(gathered, term, like), uint64(offsets[term])
                s0 = add_scaled(s0, flat[w0 + offset], value)
                s1 = add_scaled(s1, flat[w1 + offset], value)
                s2 = add_scaled(s2, flat[w2 + offset], value)
                s3 = add_scaled(s3, flat[w3 + offset], value)
                s4 = add_scaled(s4, flat[w4 + offset], value)
                s5 = add_scaled(s5, flat[w5 + offset], value)
            for index, total in enumerate((s0, s1, s2, s3, s4, s5)):
                if block + index < count:
                    row = wanted[block + index]
                    factor = _factor(factors, neurons[uint64(row)])
                    store(rows, row, add_scaled(load(rows, row, like), factor, total))


@njit(cache=True, nogil=True, parallel=True)
def convolve_depthwise(
    source: Side, target: Side, weights: np.ndarray, windows: np.ndarray, fresh: bool, like: tuple
) -> None:
    """`convolve` for groups of one channel, where no two targets share what it would gather."""
    for pixel in prange(len(windows)):
        _depthwise_pixel(source, target, weights, windows[pixel], fresh, like, np.int64(pixel))


@njit(cache=True, nogil=True)
def _depthwise_pixel(
    source: Side,
    target: Side,
    weights: np.ndarray,
    window: np.ndarray,
    fresh: bool,
    like: tuple,
    pixel: int,
) -> None:
    channels, taps, _ = weights.shape
    flat = weights.reshape(-1)
    source_rows, _, source_before, source_factors = source
    rows, neurons, before, factors = target
    origin = pixel * channels
    wanted, count = np.empty(channels + 1, np.uint64), 0
    for row in range(before[origin], before[origin + channels]):
        wanted[count] = neurons[row] - origin
        count += _factor(factors, neurons[row]) != 0
        if fresh:
            store(rows, row, zeros(like))

    totals = np.zeros((count, len(like)), np.float32)
    # Taps go outside: one channel's rows lie so far apart that they would share a cache set.
    for tap in range(taps):
        if window[tap] < 0:
            continue
        start = uint64(window[tap] * channels)
        for index in range(count):
            channel = wanted[uint64(index)]
            place = source_before[start + channel]
            live = np.float32(source_before[start + channel + uint64(1)] - place)  # as in `route`
            own = live * _factor(source_factors, start + channel)
            value = add_scaled(zeros(like), own, load(source_rows, place, like))
            weight = flat[channel * uint64(taps) + uint64(tap)]
            store(totals, index, add_scaled(load(totals, index, like), weight, value))

    for index in range(count):
        neuron = uint64(origin) + wanted[index]
        earlier, total = load(rows, before[neuron], like), load(totals, index, like)
        store(rows, before[neuron], add_scaled(earlier, _factor(factors, neuron), total))


@njit(cache=True, nogil=True, parallel=True)
def route(
    source: Side,
    target: Side,
    starts: np.ndarray,
    links: np.ndarray,
    weights: np.ndarray,
    fresh: bool,
    like: tuple,
) -> None:
    """Apply a CSR matrix with a row per target neuron, or the identity if `starts` is empty."""
    source_rows, _, source_before, source_factors = source
    rows, neurons, _, factors = target
    identity = len(starts) == 0
    for row in prange(len(neurons)):
        neuron = np.int64(neurons[row])
        total = zeros(like)
        for link in range(0 if identity else starts[neuron], 1 if identity else starts[neuron + 1]):
            other = neuron if identity else np.int64(links[link])
            origin = source_before[uint64(other)]
            # A neuron without a row gets the factor 0, which spares an unpredictable branch.
            live = np.float32(source_before[uint64(other + 1)] - origin)
            factor = live * _factor(source_factors, other) * _factor(weights, link)
            total = add_scaled(total, factor, load(source_rows, origin, like))
        earlier = zeros(like) if fresh else load(rows, row, like)
        store(rows, row, add_scaled(earlier, _factor(factors, neuron), total))
