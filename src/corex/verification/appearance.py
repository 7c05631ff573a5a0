"""What the pixels say: whether images are aligned, and whether patches look the same."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import fft

PATCH_SIDE, LAYOUT_SIDE = 96, 32  # the cells that a frame is reduced to, at most
TEMPLATES = 3
MIN_ENERGY = 0.2  # of all edges
ALIGNED = 0.1  # the mean cosine between two frames' edges


def moves_elsewhere(frames: Sequence[np.ndarray], place: np.ndarray) -> bool:
    """There is something outside the place, and unlike in aligned faces, its edges differ."""
    outside = _reduced(place[..., None], LAYOUT_SIDE)[..., 0] == 0
    edges = np.array([_edges(frame, LAYOUT_SIDE) for frame in frames])
    others = edges[:, outside].reshape(len(frames), -1)
    if np.square(others).sum() < MIN_ENERGY * np.square(edges).sum():
        return False
    others /= np.linalg.norm(others, axis=1, keepdims=True) + 1e-9
    return bool((others @ others.T)[np.triu_indices(len(others), 1)].mean() < ALIGNED)


def likeness(frames: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> float:
    """How well the patch of one of the first frames is found in the others, wherever it lies.

    That is the median of the best normalised correlation of their edges.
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
        scores.append(np.median(np.delete(best, index)))
    return float(max(scores))


def _edges(frame: np.ndarray, side: int) -> np.ndarray:
    return np.concatenate(np.gradient(_reduced(frame, side), axis=(0, 1)), axis=-1)


def _reduced(pixels: np.ndarray, side: int) -> np.ndarray:
    """[height, width, channels], as the means of square cells."""
    cell = max(min(math.ceil(max(pixels.shape[:2]) / side), min(pixels.shape[:2]) // 2), 1)
    height, width = pixels.shape[0] // cell, pixels.shape[1] // cell
    cells = pixels[: height * cell, : width * cell].reshape(height, cell, width, cell, -1)
    return cells.mean((1, 3), np.float32)
