"""From heatmaps to polygons."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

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
    """Relevance [..., position, channel], if the head weighed each channel one way in all places.

    A head that knows places may count one half of a part for the target, and the other against.
    """
    ways = relevance * activation.sign()
    return torch.where(ways * ways.sum(-2, keepdim=True) < 0, -relevance, relevance)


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

    cell = np.divide(frame, grid)
    blur = max(BLUR * spacing, MIN_BLUR * max(frame)) / cell
    down, across = (
        _smoothing(*axis).to(agreeing) for axis in zip(agreeing.shape[1:], grid, blur, strict=True)
    )
    maps = (down @ (agreeing @ across.T)).cpu().numpy()
    heat = _shaded(maps, sound)
    maps = np.pad(maps, [(0, 0), (1, 1), (1, 1)], "edge")  # so that outlines can reach the edge
    y, x = (
        np.clip((np.arange(cells + 2) - 0.5) * size, 0, side)
        for cells, size, side in zip(grid, cell, frame, strict=True)
    )
    polygons, owners = _contours(maps[sound], x, y)
    kept = _largest(shapely.area(polygons), owners)
    outlines = _joined(polygons[kept], np.flatnonzero(sound)[owners[kept]], len(maps))
    simple = shapely.simplify(outlines, cell.min() / 8, preserve_topology=False)
    polygons, owners = shapely.get_parts(simple, return_index=True)
    return Located(list(_joined(polygons, owners, len(maps))), heat)


@lru_cache(16)
def _smoothing(pixels: int, cells: int, blur: float) -> torch.Tensor:
    """The matrix that averages one axis onto the cells, and blurs it."""
    averaging = functional.adaptive_avg_pool1d(torch.eye(pixels), cells).T.numpy()
    # Mirroring at the edge would count relevance there twice, and draw regions into the corners.
    return torch.from_numpy(ndimage.gaussian_filter1d(averaging, blur, axis=0, mode="constant"))


def _shaded(maps: np.ndarray, sound: list[bool]) -> np.ndarray:
    peaks = maps.max((1, 2), keepdims=True)
    usable = np.reshape(sound, peaks.shape) & (peaks > 0)
    shares = np.divide(maps, peaks, out=np.zeros_like(maps), where=usable)
    return (shares * SHADES).round().astype(np.uint8) * (255 // SHADES)


def _contours(maps: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The polygons above each map's threshold, and the map of each.

    A call costs more than a map does. So the maps are the chunks of one grid, parted by NaN.
    """
    count, height, width = maps.shape
    if not count:
        return np.empty(0, object), np.empty(0, int)
    excess = np.full((count, height + 1, width), np.nan)
    excess[:, :-1] = maps
    excess -= THRESHOLD * maps.max((1, 2), keepdims=True)
    contours = contourpy.contour_generator(
        x,
        np.resize(np.append(y, 0), count * (height + 1)),
        excess.reshape(-1, width),
        fill_type="ChunkCombinedOffsetOffset",
        corner_mask=False,
        chunk_size=(height + 1, 0),
    )
    chunks: Any = contours.filled(0, np.inf)
    counts = [0 if outers is None else len(outers) - 1 for outers in chunks[2]]
    whole: Any = contourpy.dechunk_filled(chunks, contours.fill_type)
    (vertices,), *offsets = whole
    if vertices is None:
        return np.empty(0, object), np.empty(0, int)
    ends = tuple(np.asarray(own, np.int64) for (own,) in offsets)
    polygons = shapely.from_ragged_array(shapely.GeometryType.POLYGON, vertices, ends)
    return polygons, np.arange(count).repeat(counts)


def _largest(areas: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The polygons to keep, by owner and then by falling area. The owners are ascending."""
    order, first = np.lexsort([-areas, owners]), np.searchsorted(owners, owners)
    few = np.arange(len(order)) - first < MAX_REGIONS
    return order[few & (areas[order] >= MIN_AREA * areas[order[first]])]


def _joined(polygons: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    joined = np.full(count, shapely.MultiPolygon())
    if len(polygons):
        shapely.multipolygons(polygons, indices=owners, out=joined)
    return joined
