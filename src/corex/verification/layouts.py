"""Ways to move the parts of one image, so that one relation breaks and the others stay.

A layout is each part's shift in whole pixels, as [part, x or y].
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from corex.relations.definitions import RELATIONS
from corex.relations.scene import Scene
from corex.v1.relations_pb2 import RelationSettings
from corex.v1.theory_pb2 import Literal
from corex.v1.verification_pb2 import Edit
from corex.verification.editing import GRID, Part, areas_of

STEPS = 14  # along the frame's longer side
SMALL = 0.35  # of another part's area. Such a part may lie on it, and any may share this much.
SAME_SIZE = 0.3  # how far a control's travel may be off
NEARLY_BEST, ALSO_GOOD = 0.1, 0.9  # in relations that change along, among places and among ways
_JITTER = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


@dataclass(frozen=True)
class Move:
    breaking: Edit
    control: Edit
    mover: str  # empty for a swap
    entangled: list[int]  # the other relations that break in it, and not in the control


@dataclass(frozen=True)
class _Options:
    layouts: np.ndarray
    truths: np.ndarray  # [layout, slip of the moved part, standing relation]

    def nearest(self, wanted: np.ndarray, claim: int) -> tuple[np.ndarray, float]:
        """Those that come nearest to the `wanted` truths, even after a slip; and how near."""
        wrong = self.truths != wanted
        costs = np.where(wrong[:, 0, claim], np.inf, (wrong[:, 0] + wrong.mean(1)).sum(1))
        least = costs.min(initial=np.inf)
        return self.layouts[costs < least + NEARLY_BEST], least


class Arrangement:
    """The parts of one image, and the `standing` relations that an edit should leave alone."""

    def __init__(
        self,
        parts: Mapping[str, Part],
        standing: Sequence[Literal],
        size: tuple[int, int],
        settings: RelationSettings,
    ) -> None:
        self.names = [name for name, part in parts.items() if not part.body.is_empty]
        self.regions = np.array([parts[name].body for name in self.names], object)
        self.cuts = [_apart(parts[name], self.regions) for name in self.names]
        self.standing, self.size, side = standing, np.array(size[::-1]), max(size)
        self.ranges = settings.close_range * side, settings.center_radius * side
        self.step = max(round(side / STEPS), 1)
        self.grid = (np.indices((2 * STEPS + 1,) * 2).reshape(2, -1).T - STEPS) * self.step
        self.rest = np.zeros((len(self.names), 2), int)
        self.pairs: dict[tuple[int, int], list[int]] = {}
        for index, literal in enumerate(standing):
            if set(literal.concepts) <= set(self.names):
                self.pairs.setdefault(self._pair(literal), []).append(index)
        self._moves: dict[int, _Options] = {}
        self._known: dict[tuple[int, int], dict[tuple[int, int], np.ndarray]] = {}

    def moves(self, claim: int, random: np.random.Generator) -> Iterator[Move]:
        """Up to three: with each of the relation's two parts moved, and with both swapped."""
        literal, before = self.standing[claim], self._truths(self.rest[None])[0]
        if not set(literal.concepts) <= set(self.names) or before[claim] == literal.negated:
            return
        first, second = self._pair(literal)
        directed = RELATIONS[literal.relation].sector is not None
        if is_moot(self.regions[first], self.regions[second], directed):
            return
        centres = shapely.get_coordinates(shapely.centroid(self.regions[[first, second]]))
        swap = self.rest.copy()
        swap[[first, second]] = (centres[::-1] - centres).round()
        own = np.arange(len(before)) == claim
        swaps = self._options(swap[None], first)
        ways = [
            (mover, name, *options.nearest(before ^ own, claim))
            for mover, name, options in (
                (first, self.names[first], self._moving(first)),
                (second, self.names[second], self._moving(second)),
                (first, "", swaps),
            )
        ]
        for mover, name, options, cost in ways:
            if not cost < min(way[-1] for way in ways) + ALSO_GOOD:
                continue
            breaking = options[random.integers(len(options))]
            after = self._truths(breaking[None])[0]
            control = self._control(breaking, mover, after ^ own, claim, random)
            if control is not None:
                entangled = np.flatnonzero((self._truths(control[None])[0] != after) & ~own)
                edits = (self._edit(layout, (first, second)) for layout in (breaking, control))
                yield Move(next(edits), next(edits), name, entangled.tolist())

    def _control(
        self,
        breaking: np.ndarray,
        mover: int,
        wanted: np.ndarray,
        claim: int,
        random: np.random.Generator,
    ) -> np.ndarray | None:
        """It travels as far. If one part cannot do that alone, all move along together."""
        kept, _ = self._moving(mover).nearest(wanted, claim)
        if not len(kept):
            return None
        together = kept[_travel(kept).argmin()] + self.grid[:, None]
        for layouts in (kept, together[self._in_frame(together)]):
            alike = layouts[abs(_travel(layouts) / _travel(breaking) - 1) <= SAME_SIZE]
            if len(alike):
                return alike[random.integers(len(alike))]
        return None

    def _moving(self, part: int) -> _Options:
        if part not in self._moves:
            layouts = np.repeat(self.rest[None], len(self.grid), 0)
            layouts[:, part] = self.grid
            self._moves[part] = self._options(layouts, part)
        return self._moves[part]

    def _options(self, layouts: np.ndarray, mover: int) -> _Options:
        layouts = layouts[self._possible(layouts)]
        slipped = np.repeat(layouts, len(_JITTER), 0)
        slipped[:, mover] += np.tile(_JITTER * self.step, (len(layouts), 1))
        shape = len(layouts), len(_JITTER), len(self.standing)
        return _Options(layouts, self._truths(slipped).reshape(shape))

    def _in_frame(self, layouts: np.ndarray) -> np.ndarray:
        bounds = shapely.bounds(self.regions)
        inside = (bounds[:, :2] + layouts >= 0) & (bounds[:, 2:] + layouts <= self.size)
        return inside.all((1, 2))

    def _possible(self, layouts: np.ndarray) -> np.ndarray:
        """No part comes to hide much of another."""
        possible, areas = self._in_frame(layouts), shapely.area(self.regions)
        for first, second in zip(*np.triu_indices(len(areas), 1), strict=True):
            shifts = layouts[:, first] - layouts[:, second]
            own = np.flatnonzero(shifts.any(1) & possible)
            if len(own) and areas[[first, second]].min() > SMALL * areas[[first, second]].max():
                moved, other = _shifted(self.cuts[first], shifts[own]), self.regions[second]
                meeting = shapely.intersects(other, moved)
                hidden = shapely.area(shapely.intersection(moved[meeting], other))
                possible[own[meeting]] = hidden <= self.cuts[first].intersection(other).area
        return possible

    def _truths(self, layouts: np.ndarray) -> np.ndarray:
        """[layout, standing relation]"""
        truths = np.zeros((len(layouts), len(self.standing)), bool)
        for (first, second), indices in self.pairs.items() if len(layouts) else ():
            known = self._known.setdefault((first, second), {})
            shifts = list(map(tuple, (layouts[:, first] - layouts[:, second]).tolist()))
            if new := sorted(set(shifts) - known.keys()):
                moved = _shifted(self.regions[first], np.array(new))
                scene = Scene(moved, *self.ranges, others=self.regions[[second]])
                tests = (RELATIONS[self.standing[index].relation].test for index in indices)
                known.update(zip(new, np.hstack([test(scene) for test in tests]), strict=True))
            truths[:, indices] = [known[shift] for shift in shifts]
        return truths

    def _pair(self, literal: Literal) -> tuple[int, int]:
        return self.names.index(literal.concepts[0]), self.names.index(literal.concepts[1])

    def _edit(self, layout: np.ndarray, pair: tuple[int, int]) -> Edit:
        return Edit(
            pieces=[
                Edit.Piece(regions=self.cuts[part].wkb, right=right, down=down)
                for part, (right, down) in enumerate(layout.tolist())
                if right or down or part in pair
            ]
        )


def is_moot(first: shapely.Geometry, second: shapely.Geometry, directed: bool) -> bool:
    """Two concepts on one part cannot be parted. From within a part, all directions hold."""
    shared, (smaller, larger) = first.intersection(second).area, sorted([first.area, second.area])
    return shared > SMALL * larger or (directed and shared > smaller / 2)


def _apart(part: Part, bodies: np.ndarray) -> shapely.Geometry:
    """Its rim takes along nothing of a neighbour."""
    neighbours = bodies[~shapely.intersects(bodies, part.body.centroid)]
    rim = shapely.difference(part.cut, shapely.union_all(neighbours), grid_size=GRID)
    return areas_of(shapely.union(areas_of(rim), part.body, grid_size=GRID))


def _travel(layouts: np.ndarray) -> np.ndarray:
    return np.linalg.norm(layouts, axis=-1).sum(-1)


def _shifted(regions: shapely.Geometry, shifts: np.ndarray) -> np.ndarray:
    offsets = np.repeat(shifts, shapely.get_num_coordinates(regions), 0)
    return shapely.transform(np.full(len(shifts), regions), lambda points: points + offsets)
