"""From heatmaps to polygons."""

import math
from typing import NamedTuple

import contourpy
import numpy as np
import shapely
import torch
from scipy import ndimage
from torch.nn import functional

GRID_CELLS = 56  # along the frame's longer side, at most
THRESHOLD = 0.4  # of the smoothed map's peak
MAX_REGIONS = 4
MIN_AREA = 0.15  # of the concept's largest region
# Strided shortcuts leave dots at the layer's own spacing. This much blur, in spacings, joins them.
BLUR = 0.4
MIN_BLUR = 0.015  # of the frame's longer side
MIN_AGREEING = 0.4  # of a map's absolute mass; with less, its sign has flipped on the way down
MAX_IN_ONE_PIXEL = 0.25
SHADES = 51  # of a kept map; more would only compress worse


class Located(NamedTuple):
    regions: list[shapely.MultiPolygon]
    heat: np.ndarray  # uint8 [concepts, *grid]: the smoothed maps, each with its peak at 255


def grid_for(frame: tuple[int, int]) -> tuple[int, int]:
    cell = math.ceil(max(frame) / GRID_CELLS)
    return math.ceil(frame[0] / cell), math.ceil(frame[1] / cell)


def nowhere(frame: tuple[int, int]) -> Located:
    return Located([], np.zeros((0, *grid_for(frame)), np.uint8))


def without_collapsed(heatmaps: torch.Tensor) -> torch.Tensor:
    """Blank the pixel maps whose relevance has fallen into a few dots."""
    size = heatmaps.abs()
    collapsed = size.amax((1, 2)) > MAX_IN_ONE_PIXEL * size.sum((1, 2))
    return heatmaps.masked_fill(collapsed[:, None, None], 0) if collapsed.any() else heatmaps


def evened(relevance: torch.Tensor, activation: torch.Tensor) -> torch.Tensor:
    """Relevance, as [position, channel], if the head weighed each channel one way in all places.

    A head that knows places may count one half of a part for the target, and the other against.
    """
    ways = relevance * activation.sign()
    return torch.where(ways * ways.sum(0) < 0, -relevance, relevance)


def find_regions(
    heatmaps: torch.Tensor, signs: torch.Tensor, frame: tuple[int, int], spacing: float
) -> Located:
    """Where each map is strong with its concept's sign. A degenerate map gives an empty geometry.

    The maps cover the frame, at any resolution. `spacing` is the layer's stride in pixels.
    """
    grid = grid_for(frame)
    agreeing = (heatmaps * signs[:, None, None]).clamp_(min=0)
    mass = agreeing.sum((1, 2))
    opposing = mass - heatmaps.sum((1, 2)) * signs
    sound = (mass > MIN_AGREEING * (mass + opposing)).tolist()  # false for NaN too
    maps = functional.adaptive_avg_pool2d(agreeing, grid).cpu().numpy()

    cell = np.divide(frame, grid)
    blur = max(BLUR * spacing, MIN_BLUR * max(frame)) / cell
    # Mirroring at the edge would count relevance there twice, and draw regions into the corners.
    maps = ndimage.gaussian_filter(maps, blur, mode="constant", axes=(1, 2))
    heat = _shaded(maps, sound)
    maps = np.pad(maps, [(0, 0), (1, 1), (1, 1)], "edge")  # so that outlines can reach the edge
    y, x = (
        np.clip((np.arange(cells + 2) - 0.5) * size, 0, side)
        for cells, size, side in zip(grid, cell, frame, strict=True)
    )
    x, y = np.meshgrid(x, y)
    outlines = [
        _outline(x, y, values, cell.min() / 8) if usable else shapely.MultiPolygon()
        for values, usable in zip(maps, sound, strict=True)
    ]
    return Located(outlines, heat)


def _shaded(maps: np.ndarray, sound: list[bool]) -> np.ndarray:
    peaks = maps.max((1, 2), keepdims=True)
    usable = np.reshape(sound, peaks.shape) & (peaks > 0)
    shares = np.divide(maps, peaks, out=np.zeros_like(maps), where=usable)
    return (shares * SHADES).round().astype(np.uint8) * (255 // SHADES)


def _outline(
    x: np.ndarray, y: np.ndarray, values: np.ndarray, tolerance: float
) -> shapely.MultiPolygon:
    contours = contourpy.contour_generator(x, y, values, fill_type="ChunkCombinedOffsetOffset")
    (vertices,), (rings,), (outers,) = contours.filled(THRESHOLD * values.max(), np.inf)  # type: ignore[misc]
    if vertices is None:
        return shapely.MultiPolygon()
    offsets = (np.asarray(rings, np.int64), np.asarray(outers, np.int64))
    polygons = shapely.from_ragged_array(shapely.GeometryType.POLYGON, vertices, offsets)
    areas = shapely.area(polygons)
    largest = np.argsort(-areas, kind="stable")[:MAX_REGIONS]
    kept = shapely.multipolygons(polygons[largest[areas[largest] >= MIN_AREA * areas.max()]])
    simple = shapely.simplify(kept, tolerance, preserve_topology=False)
    return shapely.multipolygons(shapely.get_parts(simple))
