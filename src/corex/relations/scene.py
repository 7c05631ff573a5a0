"""The geometry of one image's concepts, measured for all pairs at once and only when asked for.

An exact test takes microseconds a pair. So each shape's reach in 16 directions and a few of its
corners settle the clear cases, and only the others go to shapely.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

CORNERS = 8
SLACK = 1e-6  # pixels; a case that is nearer to a tie is not clear
_ANGLES = np.arange(16) * np.pi / 8  # from the right, clockwise on the screen
_WAYS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_MIDDLES = np.arange(0, 16, 2)  # the directions of the eight sectors


class Shapes:
    """One non-empty MultiPolygon each, in pixels of the frame, with y downwards."""

    def __init__(self, regions: np.ndarray) -> None:
        shapely.prepare(regions)
        self.regions, self.points = regions, shapely.centroid(regions)
        self.centres = shapely.get_coordinates(self.points)

    @cached_property
    def part_extent(self) -> np.ndarray:
        """[lowest or highest, shape, x or y] among the centroids of a shape's regions."""
        parts, owners = shapely.get_parts(self.regions, return_index=True)
        centres = shapely.get_coordinates(shapely.centroid(parts))
        starts = np.searchsorted(owners, np.arange(len(self.regions)))
        return np.stack(
            [np.minimum.reduceat(centres, starts), np.maximum.reduceat(centres, starts)]
        )

    @cached_property
    def reach(self) -> np.ndarray:
        """[shape, direction]: how far it extends that way, from the frame's origin."""
        points, starts, _ = self._outlines
        return np.maximum.reduceat(points @ _WAYS, starts)

    @cached_property
    def corners(self) -> np.ndarray:
        """[shape, corner, x or y]: some, spread over its outline."""
        points, starts, counts = self._outlines
        return points[starts[:, None] + counts[:, None] * np.arange(CORNERS) // CORNERS]

    @cached_property
    def _outlines(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        counts = shapely.get_num_coordinates(self.regions)
        return shapely.get_coordinates(self.regions), counts.cumsum() - counts, counts


class Topology(NamedTuple):
    """Each [A, B]. Between areas, these four cells of the DE-9IM matrix tell all its predicates."""

    meet: np.ndarray  # they share a point
    overlap: np.ndarray  # they share an area
    a_beyond: np.ndarray  # part of A lies outside B
    b_beyond: np.ndarray


class Scene:
    """Each A is one of the `regions`, and each B another of them, or else one of the `others`."""

    def __init__(
        self,
        regions: np.ndarray,
        close_range: float,
        center_radius: float,
        others: np.ndarray | None = None,
    ) -> None:
        self.a = Shapes(regions)
        self.b = self.a if others is None else Shapes(others)
        self.close_range, self.center_radius = close_range, center_radius
        pairs = np.ones((len(self.a.regions), len(self.b.regions)), bool)
        self._measured = np.triu(pairs, 1) if others is None else pairs  # the rest is mirrored

    @cached_property
    def close(self) -> np.ndarray:
        near = self._measured & (self._least_gap < self.close_range + SLACK)
        close = near & self._cornered
        a, b = (near & ~close).nonzero()
        offsets = self.a.corners[a, :, None] - self.b.corners[b, None]
        close[a, b] = np.hypot(*offsets.T).min((0, 1)) < self.close_range - SLACK
        a, b = (near & ~close).nonzero()
        # dwithin allows the range itself, and the relation does not.
        limit = np.nextafter(self.close_range, 0)
        close[a, b] = shapely.dwithin(self.a.regions[a], self.b.regions[b], limit)
        return close | close.T if self.a is self.b else close

    @cached_property
    def at_centre(self) -> np.ndarray:
        found = self._on_centre.copy()
        a, b = (~found & (self._past_centre.min(-1) > -self.center_radius - SLACK)).nonzero()
        found[a, b] = shapely.dwithin(self.b.regions[b], self.a.points[a], self.center_radius)
        return found

    @cached_property
    def sectors(self) -> np.ndarray:
        """[A, B, sector]: B meets that eighth of the plane around A's centroid.

        Sector 0 points right, and they turn clockwise on the screen.
        """
        # A sector's sides face inwards three directions before and after its middle.
        first, second = (_MIDDLES - 3) % 16, (_MIDDLES + 3) % 16
        corners = (self.b.corners @ _WAYS).swapaxes(0, 1)[:, None]
        centres = (self.a.centres @ _WAYS + SLACK)[:, None]
        inside = [corners[..., side] > centres[..., side] for side in (first, second)]
        found = (inside[0] & inside[1]).any(0) | self._on_centre[..., None]
        past = self._past_centre > -SLACK
        a, b, sector = (~found & past[..., first] & past[..., second] & past[..., ::2]).nonzero()
        own, index = np.unique(8 * a + sector, return_inverse=True)
        found[a, b, sector] = shapely.intersects(self.b.regions[b], self._triangles(own)[index])
        return found

    @cached_property
    def topology(self) -> Topology:
        meet, overlap = self._cornered & self._measured, self._cornered & self._measured
        lead = self.a.reach[:, None] - self.b.reach
        crossing = overlap & (lead.max(-1) > SLACK) & (lead.min(-1) < -SLACK)
        a_beyond, b_beyond = self._measured.copy(), self._measured.copy()
        a, b = (self._measured & ~crossing & (self._least_gap < SLACK)).nonzero()
        codes = shapely.relate(self.a.regions[a], self.b.regions[b]).astype("U9")
        cells = (codes.view("U1") != "F").reshape(-1, 3, 3)  # interior, boundary and exterior
        meet[a, b], overlap[a, b] = cells[:, :2, :2].any((1, 2)), cells[:, 0, 0]
        a_beyond[a, b], b_beyond[a, b] = cells[:, 0, 2], cells[:, 2, 0]
        if self.a is not self.b:
            return Topology(meet, overlap, a_beyond, b_beyond)
        beyond = a_beyond | b_beyond.T
        return Topology(meet | meet.T, overlap | overlap.T, beyond, beyond.T)

    @cached_property
    def _least_gap(self) -> np.ndarray:
        """A and B are at least this far apart."""
        return -(self.a.reach[:, None] + np.roll(self.b.reach, 8, 1)).min(-1)

    @cached_property
    def _cornered(self) -> np.ndarray:
        """A corner of one lies inside the other, so they share an area."""
        found = np.zeros_like(self._measured)
        a, b = (self._measured & (self._least_gap < 0)).nonzero()
        found[a, b] = shapely.contains_xy(self.a.regions[a], *self.b.corners[b].T).any(0)
        a, b = a[~found[a, b]], b[~found[a, b]]
        found[a, b] = shapely.contains_xy(self.b.regions[b], *self.a.corners[a].T).any(0)
        return found

    @cached_property
    def _past_centre(self) -> np.ndarray:
        """[A, B, direction]: how far B extends past A's centroid."""
        return self.b.reach - (self.a.centres @ _WAYS)[:, None]

    @cached_property
    def _on_centre(self) -> np.ndarray:
        return shapely.contains_xy(self.b.regions, *self.a.centres.T[..., None])

    def _triangles(self, numbers: np.ndarray) -> np.ndarray:
        """Sectors, numbered eight to each A, and long enough to cross the whole scene."""
        bounds = shapely.total_bounds(np.append(self.a.regions, self.b.regions))
        angles = (np.arange(9) - 0.5) * np.pi / 4
        length = 2 * np.hypot(*np.ptp(bounds.reshape(2, 2), axis=0))
        rays = length * np.stack([np.cos(angles), np.sin(angles)], 1)
        corners = np.stack([np.zeros((8, 2)), rays[:-1], rays[1:]], 1)
        return shapely.polygons(self.a.centres[numbers // 8, None] + corners[numbers % 8])
