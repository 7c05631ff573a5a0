"""A frame with its concepts' regions, ready to be drawn as SVG."""

import base64
import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageEnhance

from corex.relations.definitions import RELATIONS
from corex.v1.theory_pb2 import Literal

SIDE = 240  # the longer side of a picture, in the units of its drawing
MAX_STORED_SIDE = 320
CROP_SIDE = 128
CROP_MARGIN = 1.3  # times the regions' longer side
DIMMED = 0.45  # the brightness that is left outside the regions


@dataclass(frozen=True)
class Outline:
    concept: str
    path: str
    x: float  # the centre that relations go by
    y: float
    label_y: float


@dataclass(frozen=True)
class Picture:
    caption: str
    source: str
    width: float
    height: float
    outlines: list[Outline]
    guides: list[str]  # paths that show what a relation measures


def picture(
    caption: str,
    frame: np.ndarray,
    regions: Mapping[str, shapely.MultiPolygon],
    literals: Iterable[Literal] = (),
) -> Picture:
    scale = SIDE / max(frame.shape[:2])
    height, width = frame.shape[0] * scale, frame.shape[1] * scale
    outlines: dict[str, Outline] = {}
    for concept, geometry in regions.items():
        if not geometry.is_empty:
            rings = shapely.get_rings(shapely.get_parts(geometry))
            path = "".join(_path(shapely.get_coordinates(ring) * scale) + "Z" for ring in rings)
            x, y = shapely.get_coordinates(geometry.centroid)[0] * scale
            label_y = _free_line(x, y, height, outlines.values())
            outlines[concept] = Outline(concept, path, x, y, label_y)
    guides = [_guide(literal, outlines) for literal in literals if literal.relation in RELATIONS]
    return Picture(caption, _data_url(frame), width, height, [*outlines.values()], guides)


def crop(frame: np.ndarray, regions: shapely.MultiPolygon) -> bytes:
    """A JPEG of the square around the regions, with the rest dimmed. Without any, of the frame."""
    size = np.array(frame.shape[1::-1])
    low, high = (0 * size, size) if regions.is_empty else np.reshape(regions.bounds, (2, 2))
    sides = np.minimum(max(CROP_MARGIN * (high - low).max(), size.max() / 6), size)
    corner = np.clip((low + high - sides) / 2, 0, size - sides)
    scale = CROP_SIDE / sides.max()
    width, height = np.maximum((sides * scale).round(), 1).astype(int).tolist()
    box = (*corner, *np.minimum(corner + sides, size))
    image = _image(frame).convert("RGB").resize((width, height), Image.Resampling.BICUBIC, box)
    if not regions.is_empty:
        inside = Image.new("1", image.size)
        for polygon in regions.geoms:
            points = (shapely.get_coordinates(polygon.exterior) - corner) * scale
            ImageDraw.Draw(inside).polygon(points.ravel().tolist(), 1)
        image = Image.composite(image, ImageEnhance.Brightness(image).enhance(DIMMED), inside)
    stream = io.BytesIO()
    image.save(stream, "jpeg", quality=88)
    return stream.getvalue()


def _image(frame: np.ndarray) -> Image.Image:
    return Image.fromarray(frame[..., 0] if frame.shape[2] == 1 else frame)


def _free_line(x: float, y: float, height: float, others: Iterable[Outline]) -> float:
    """A place for a label near its centre that no earlier label has taken."""
    taken = [other.label_y for other in others if abs(other.x - x) < 44]
    places = (y + offset for offset in (-7, 16, -21, 30, -35, 44, -49, 58))
    free = (p for p in places if 12 < p < height - 2 and all(abs(p - t) > 12 for t in taken))
    return next(free, y)


def _guide(literal: Literal, outlines: Mapping[str, Outline]) -> str:
    """The sector of a compass relation, or else the line between the two centres."""
    first, second = (np.array([outlines[c].x, outlines[c].y]) for c in literal.concepts)
    if (sector := RELATIONS[literal.relation].sector) is None:
        return _path([first, second])
    angles = ((sector + side) * math.pi / 4 for side in (-0.5, 0.5))
    left, right = (first + 2 * SIDE * np.array([math.cos(a), math.sin(a)]) for a in angles)
    return _path([left, first, right])


def _path(points: Iterable[np.ndarray]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _data_url(frame: np.ndarray) -> str:
    image = _image(frame)
    image.thumbnail((MAX_STORED_SIDE, MAX_STORED_SIDE))
    stream = io.BytesIO()
    kind = "png" if max(image.size) <= SIDE / 2 else "jpeg"  # enlarged, JPEG's blocks would show
    image.save(stream, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(stream.getvalue()).decode()}"
