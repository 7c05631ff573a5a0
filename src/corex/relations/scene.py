"""The geometry of one image's concepts, measured for all pairs at once and only when asked for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely


class Scene:
    """Coordinates are pixels of the frame, with y downwards."""

    def __init__(self, regions: np.ndarray, close_range: float, center_radius: float) -> None:
        """`regions` holds one non-empty MultiPolygon per concept."""
        shapely.prepare(regions)
        self.regions = regions
        self.close_range, self.center_radius = close_range, center_radius
        self._points = shapely.centroid(regions)
        self.centres = shapely.get_coordinates(self._points)
        self._pairs = np.triu_indices(len(regions), 1)

    @cached_property
    def close(self) -> np.ndarray:
        first, second = self._pairs
        close = np.zeros((len(self.regions),) * 2, bool)
        # dwithin allows the range itself, and the relation does not.
        limit = np.nextafter(self.close_range, 0)
        close[first, second] = shapely.dwithin(self.regions[first], self.regions[second], limit)
        return close | close.T

    @cached_property
    def at_centre(self) -> np.ndarray:
        return shapely.dwithin(self.regions, self._points[:, None], self.center_radius)

    @cached_property
    def sectors(self) -> np.ndarray:
        """[A, sector, B]: B meets that eighth of the plane around A's centroid.

        Sector 0 points right, and they turn clockwise on the screen.
        """
        reach = 2 * np.hypot(*np.ptp(shapely.total_bounds(self.regions).reshape(2, 2), axis=0))
        angles = (np.arange(9) - 0.5) * np.pi / 4
        rays = reach * np.stack([np.cos(angles), np.sin(angles)], 1)
        corners = np.stack([np.zeros((8, 2)), rays[:-1], rays[1:]], 1)
        triangles = shapely.polygons(self.centres[:, None, None] + corners)
        return shapely.intersects(self.regions, triangles[:, :, None])

    @cached_property
    def part_extent(self) -> np.ndarray:
        """[lowest or highest, concept, x or y] among the centroids of a concept's regions."""
        parts, owners = shapely.get_parts(self.regions, return_index=True)
        centres = shapely.get_coordinates(shapely.centroid(parts))
        starts = np.searchsorted(owners, np.arange(len(self.regions)))
        return np.stack(
            [np.minimum.reduceat(centres, starts), np.maximum.reduceat(centres, starts)]
        )

    def relates(self, patterns: Sequence[str]) -> np.ndarray:
        """Where the DE-9IM matrix matches any of the patterns."""
        wanted = np.array([list(pattern) for pattern in patterns])[:, None, None]
        return ((wanted == "*") | ((wanted == "T") == self._meetings)).all(-1).any(0)

    @cached_property
    def _meetings(self) -> np.ndarray:
        """[A, B, 9]: whether A's interior, boundary and exterior meet B's."""
        first, second = self._pairs
        codes = shapely.relate(self.regions[first], self.regions[second]).astype("U9")
        met = (codes.view("U1") != "F").reshape(-1, 3, 3)
        meetings = np.zeros((len(self.regions), len(self.regions), 3, 3), bool)
        meetings[first, second], meetings[second, first] = met, met.transpose(0, 2, 1)
        return meetings.reshape(*meetings.shape[:2], 9)
