"""What the pixels say: whether images are aligned, and whether patches look the same."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import fft, ndimage

PATCH_SIDE, LAYOUT_SIDE = 96, 32  # the cells that a frame is reduced to, at most
TEMPLATES = 3
IDENTICAL = 0.75
NEAR, MAX_SHARED = 0.1, 0.2  # of the longer side, and of the edges that set the images apart
MIN_ENERGY = 0.2  # of all edges
ALIGNED = 0.1  # the mean cosine between two frames' edges


def stands_alone(
    having: Sequence[np.ndarray], lacking: Sequence[np.ndarray], place: np.ndarray
) -> bool:
    """The images move around the place, and it is not on something that all of them have there."""
    cells = _reduced(place[..., None], LAYOUT_SIDE)[..., 0] > 0
    edges = np.array([_edges(frame, LAYOUT_SIDE) for frame in having])
    others = edges[:, ~cells]
    if np.square(others).sum() < MIN_ENERGY * np.square(edges).sum():
        return False
    if _mean_cosine(others) >= ALIGNED:
        return False
    near = ndimage.maximum_filter(cells, 2 * round(NEAR * max(cells.shape)) + 1)
    own = edges.mean(0)[near]
    usual = np.mean([_edges(frame, LAYOUT_SIDE)[near] for frame in lacking] or [0 * own], axis=0)
    return bool((own * usual).sum() < MAX_SHARED * np.square(own - usual).sum())


def edge_agreement(frames: Sequence[np.ndarray], place: np.ndarray) -> float:
    cells = _reduced(place[..., None], PATCH_SIDE)[..., 0] > 0
    return _mean_cosine(np.array([_edges(frame, PATCH_SIDE)[cells] for frame in frames]))


def likeness(
    frames: Sequence[np.ndarray], masks: Sequence[np.ndarray], among: float = 0.5
) -> float:
    """How well the patch of one of the first frames is found in the others, wherever it lies.

    That is the best normalised correlation of their edges, which the share `among` of them reach.
    """
    edges = np.array([_edges(frame, PATCH_SIDE) for frame in frames])
    size, axes = edges.shape[1:3], (-3, -2)
    spectra = fft.rfft2(edges, axes=axes)
    energies = fft.rfft2(np.square(edges).sum(-1))
    scores = []
    for index, mask in enumerate(masks[:TEMPLATES]):
        window = _reduced(mask[..., None], PATCH_SIDE) > 0.25
        template = edges[index] * window
        own = np.square(template).sum()
        products = fft.irfft2((spectra * fft.rfft2(template, axes=axes).conj()).sum(-1), size)
        under = fft.irfft2(energies * fft.rfft2(window[..., 0]).conj(), size)
        # The floor keeps a blank area, in which rounding decides, from matching.
        best = (products / np.sqrt(own * np.maximum(under, own / 16) + 1e-6)).max((1, 2))
        scores.append(np.quantile(np.delete(best, index), 1 - among))
    return float(max(scores))


def _mean_cosine(edges: np.ndarray) -> float:
    """Over all pairs of frames."""
    rows = edges.reshape(len(edges), -1)
    rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return float((rows @ rows.T)[np.triu_indices(len(rows), 1)].mean())


def _edges(frame: np.ndarray, side: int) -> np.ndarray:
    return np.concatenate(np.gradient(_reduced(frame, side), axis=(0, 1)), axis=-1)


def _reduced(pixels: np.ndarray, side: int) -> np.ndarray:
    """[height, width, channels], as the means of square cells."""
    cell = max(min(math.ceil(max(pixels.shape[:2]) / side), min(pixels.shape[:2]) // 2), 1)
    height, width = pixels.shape[0] // cell, pixels.shape[1] // cell
    cells = pixels[: height * cell, : width * cell].reshape(height, cell, width, cell, -1)
    return cells.mean((1, 3), np.float32)
