"""A relation as an arrow, which points the way that its sentence says."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from corex.relations.definitions import Relation

HEAD = 9  # its length, in the units of a drawing


class Arrow(NamedTuple):
    shaft: np.ndarray
    head: np.ndarray  # a triangle, from its tip


def arrows(
    relation: Relation, a: shapely.MultiPolygon, b: shapely.MultiPolygon, reach: float
) -> Iterator[Arrow]:
    """From the landmark to what lies beside it: "A is above B" points up, from B to A."""
    words = relation.words.en
    landmark, placed = (b, a) if words.index("{a}") < words.index("{b}") else (a, b)
    if relation.sector is not None:
        within = placed.intersection(shapely.Polygon(wedge(relation.sector, a, reach)))
        placed = max(shapely.get_parts(within), key=shapely.area, default=placed)
    starts = shapely.get_parts(landmark) if relation.group == "surrounding" else [landmark]
    for tip in shapely.get_coordinates(placed.centroid):
        for start in shapely.get_coordinates(shapely.centroid(starts)):
            if (length := np.hypot(*(tip - start))) > HEAD:
                along = (tip - start) / length * HEAD
                base, across = tip - along, along[::-1] * (0.5, -0.5)
                yield Arrow(np.array([start, base]), np.array([tip, base + across, base - across]))


def wedge(sector: int, landmark: shapely.MultiPolygon, reach: float) -> np.ndarray:
    """Its left edge's end, its apex and its right edge's end."""
    angles = (sector + np.array([-0.5, 0, 0.5])) * np.pi / 4
    rays = np.stack([np.cos(angles), np.sin(angles)], 1) * [[reach], [0], [reach]]
    return shapely.get_coordinates(landmark.centroid) + rays
