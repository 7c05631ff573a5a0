"""The geometry of one image's concepts, measured for all pairs at once and only when asked for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely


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
        self._measured = np.triu(pairs, 1) if others is None else pairs
        first, second = self._measured.nonzero()
        self._pairs = self.a.regions[first], self.b.regions[second]

    @cached_property
    def close(self) -> np.ndarray:
        close = np.zeros_like(self._measured)
        # dwithin allows the range itself, and the relation does not.
        close[self._measured] = shapely.dwithin(*self._pairs, np.nextafter(self.close_range, 0))
        return close | close.T if self.a is self.b else close

    @cached_property
    def at_centre(self) -> np.ndarray:
        return shapely.dwithin(self.b.regions, self.a.points[:, None], self.center_radius)

    @cached_property
    def sectors(self) -> np.ndarray:
        """[A, sector, B]: B meets that eighth of the plane around A's centroid.

        Sector 0 points right, and they turn clockwise on the screen.
        """
        bounds = shapely.total_bounds(np.append(self.a.regions, self.b.regions))
        reach = 2 * np.hypot(*np.ptp(bounds.reshape(2, 2), axis=0))
        angles = (np.arange(9) - 0.5) * np.pi / 4
        rays = reach * np.stack([np.cos(angles), np.sin(angles)], 1)
        corners = np.stack([np.zeros((8, 2)), rays[:-1], rays[1:]], 1)
        triangles = shapely.polygons(self.a.centres[:, None, None] + corners)
        return shapely.intersects(self.b.regions, triangles[:, :, None])

    def relates(self, patterns: Sequence[str]) -> np.ndarray:
        """Where the DE-9IM matrix matches any of the patterns."""
        wanted = np.array([list(pattern) for pattern in patterns])[:, None, None]
        return ((wanted == "*") | ((wanted == "T") == self._meetings)).all(-1).any(0)

    @cached_property
    def _meetings(self) -> np.ndarray:
        """[A, B, 9]: whether A's interior, boundary and exterior meet B's."""
        meetings = np.zeros((*self._measured.shape, 3, 3), bool)
        codes = shapely.relate(*self._pairs).astype("U9")
        meetings[self._measured] = (codes.view("U1") != "F").reshape(-1, 3, 3)
        if self.a is self.b:
            meetings |= meetings.transpose(1, 0, 3, 2)
        return meetings.reshape(*meetings.shape[:2], 9)
