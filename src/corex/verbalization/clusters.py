"""Images grouped by the rules that fire on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corex.v1.verbalization_pb2 import Cluster
from corex.verbalization.casebook import Casebook

PROTOTYPES, OUTLIERS = 3, 10
RARE_SHARE, RARE_IMAGES = 0.01, 2
MIN_GAP = 0.05  # of similarity, so that near-identical images have no outliers


@dataclass(frozen=True)
class Group:
    book: Casebook
    rules: list[int]
    size: int

    @property
    def members(self) -> np.ndarray:
        fired = self.book.outcomes.fired
        return (fired == np.isin(range(fired.shape[1]), self.rules)).all(1)

    @property
    def targets(self) -> int:
        return int(self.book.examples.decided[self.members].sum())

    @property
    def rare(self) -> bool:
        return self.size <= max(RARE_IMAGES, RARE_SHARE * len(self.book.examples.path))

    @cached_property
    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """The prototypes, whose relevances point as those of the whole do, and the outliers."""
        book, members, directions = self.book, self.members, self.book.profiles.directions
        centre = members @ directions
        # Rounded, so that the last bits of a sum decide no order.
        typical = (directions @ centre / (np.linalg.norm(centre) or 1)).round(6)
        low, high = np.quantile(typical[members], [0.25, 0.75])
        unusual = members & (typical < low - max(1.5 * (high - low), MIN_GAP))  # Tukey's fence
        agrees = book.outcomes.explained == book.examples.decided
        return (
            book.best(members & ~unusual, PROTOTYPES, (), typical, agrees),
            book.best(unusual, OUTLIERS, (), -typical),
        )

    def message(self) -> Cluster:
        prototypes, outliers = (self.book.examples.path[own] for own in self.extremes)
        return Cluster(
            rules=self.rules,
            size=self.size,
            targets=self.targets,
            rare=self.rare,
            prototypes=prototypes,
            outliers=outliers,
        )


def clusters(book: Casebook) -> list[Group]:
    """The largest first."""
    kinds, sizes = np.unique(book.outcomes.fired, axis=0, return_counts=True)
    found = [
        Group(book, np.flatnonzero(fired).tolist(), size)
        for fired, size in zip(kinds, sizes.tolist(), strict=True)
    ]
    return sorted(found, key=lambda group: (-group.size, group.rules))


def uncovered(book: Casebook) -> list[str]:
    """The images that the model takes for the target, though no rule fires."""
    return book.examples.path[book.examples.decided & ~book.outcomes.fired.any(1)].tolist()
