"""Cutting parts out of a frame, to erase them or to move them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import shapely
from scipy import ndimage

from corex.errors import InputError
from corex.v1.verification_pb2 import Edit

RIM = 0.03  # of the frame's longer side. A ring as wide gives the colour that fills a hole.
SAME_COLOUR = 30  # of 255, in each channel
GRID = 1 / 16  # of a pixel. On it a shift is exact, so a valid outline stays valid.
MAX_GROWTH, MAX_SHARE = 12, 0.25  # of the region, and of the frame


@dataclass(frozen=True)
class Part:
    """What a concept's regions lie on. A region seldom holds all of it."""

    body: shapely.Geometry
    cut: shapely.Geometry  # with a rim

    @classmethod
    def under(cls, regions: shapely.MultiPolygon, frame: np.ndarray) -> Part:
        bodies, cuts = [], []
        for region in shapely.get_parts(shapely.make_valid(regions, method="structure")):
            area = _area_of_one_colour(mask_of(region, frame.shape), frame)
            bodies.append(region if area is None else region.union(outline_of(area)))
            rim = RIM * max(frame.shape[:2])
            cuts.append(bodies[-1].buffer(rim if area is None else rim / 2, quad_segs=2))
        return cls(*(areas_of(shapely.union_all(own, grid_size=GRID)) for own in (bodies, cuts)))


def areas_of(geometry: shapely.Geometry) -> shapely.MultiPolygon:
    """Without the lines that slivers have collapsed to."""
    parts = shapely.get_parts(geometry)
    return shapely.MultiPolygon(parts[shapely.area(parts) > 0].tolist())


def mask_of(regions: shapely.Geometry, size: Sequence[int]) -> np.ndarray:
    """The pixels that lie in the regions, of a frame with this height and width."""
    mask = np.zeros(size[:2], bool)
    if not regions.is_empty:
        left, top, right, bottom = np.ceil(regions.bounds).clip(0).astype(int)
        box = np.s_[max(top - 1, 0) : bottom, max(left - 1, 0) : right]
        y, x = (np.arange(side)[part] + 0.5 for side, part in zip(mask.shape, box, strict=True))
        mask[box] = shapely.contains_xy(regions, x, y[:, None])
    return mask


def alike(pixels: np.ndarray, colours: np.ndarray, tolerance: int) -> np.ndarray:
    """Per pixel, whether no channel differs by more."""
    close = np.maximum(pixels, colours) - np.minimum(pixels, colours) <= tolerance
    return reduce(np.logical_and, np.moveaxis(close, -1, 0))


def widened(mask: np.ndarray) -> np.ndarray:
    return ndimage.maximum_filter(mask, 2 * max(round(RIM * max(mask.shape)), 1) + 1)


def erased(frame: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Filled with the median colour around it."""
    ring = widened(mask) & ~mask
    fill = np.median(frame[ring if ring.any() else np.ones_like(ring)], axis=0)
    return np.where(mask[..., None], fill.astype(np.uint8), frame)


def edited(frame: np.ndarray, edit: Edit) -> np.ndarray:
    """Where two moved pieces overlap, the smaller lies on top, before the move and after it."""
    regions = shapely.from_wkb([own.regions for own in edit.pieces], on_invalid="ignore")
    if shapely.is_missing(regions).any():
        raise InputError("An edit's regions are not WKB. Give a probe from the plan.")
    pieces = [
        (mask_of(outline, frame.shape), (own.down, own.right), own.erase)
        for outline, own in zip(regions, edit.pieces, strict=True)
    ]
    cuttings = []
    for mask, shift, erase in sorted(pieces, key=lambda own: own[0].sum()):
        if not erase:
            cuttings.append((np.argwhere(mask) + shift, frame[mask]))
        frame = erased(frame, np.roll(mask, shift, (0, 1)) if erase else mask)
    for places, pixels in reversed(cuttings):
        inside = ((places >= 0) & (places < frame.shape[:2])).all(1)
        frame[*places[inside].T] = pixels[inside]
    return frame


def _area_of_one_colour(region: np.ndarray, frame: np.ndarray) -> np.ndarray | None:
    """The one that most of the region lies on, unless that is the background."""
    if not region.any():
        return None
    similar = alike(frame, np.median(frame[region], axis=0).astype(np.uint8), SAME_COLOUR)
    labels, _ = ndimage.label(similar)
    counts = np.bincount(labels[region & similar], minlength=1)
    area = labels == counts.argmax()
    limit = min(MAX_GROWTH * region.sum(), MAX_SHARE * region.size)
    if 2 * counts.max() < region.sum() or area.sum() > limit:
        return None
    filled = np.asarray(ndimage.binary_fill_holes(area))
    return filled if filled.sum() <= limit else area


def outline_of(mask: np.ndarray) -> shapely.Geometry:
    rows, ends = np.diff(mask, prepend=False, append=False).nonzero()
    runs = shapely.box(ends[::2], rows[::2], ends[1::2], rows[::2] + 1)
    return shapely.union_all(runs).simplify(0.4)
