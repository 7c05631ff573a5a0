"""C4.5Rule-PANE (Zhou and Jiang): C4.5's rules, on the fit rows and on random ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri

from corex.tabular.extractors.splits import Splitter
from corex.tabular.grid import Clause, Test, merged
from corex.tabular.task import Task
from corex.watcher import advance

SYNTHETIC, CONFIDENCE = 1.0, 0.25
MAX_DEPTH = 60


@dataclass
class _Node:
    label: int
    size: int
    cost: float  # the errors to expect of it on as many new rows
    branches: list[tuple[Test, _Node]] = field(default_factory=list)

    def paths(self, path: tuple[Test, ...] = ()) -> Iterator[tuple[_Node, tuple[Test, ...]]]:
        if not self.branches:
            yield self, path
        for test, child in self.branches:
            yield from child.paths((*path, test))


def extract(
    task: Task, synthetic: float = SYNTHETIC, confidence: float = CONFIDENCE
) -> list[Clause]:
    binned, labels = task.with_random_rows(synthetic)
    z, splitter = float(ndtri(1 - confidence)), Splitter(task.grid, binned, labels)

    def grown(rows: np.ndarray, depth: int) -> _Node:
        """And pruned on the way back."""
        advance()
        counts = np.bincount(labels[rows])
        errors = len(rows) - int(counts.max())
        node = _Node(int(counts.argmax()), len(rows), len(rows) * _feared(errors, len(rows), z))
        if errors > 1 and depth < MAX_DEPTH and (test := splitter(rows).best()):
            holds = test.bins[binned[test.column, rows]]
            sides = ((test, rows[holds]), (test.opposite(), rows[~holds]))
            branches = [(own, grown(part, depth + 1)) for own, part in sides]
            if (cost := sum(child.cost for _, child in branches)) < node.cost:
                node.cost, node.branches = cost, branches
        return node

    leaves = sorted(grown(np.arange(len(labels)), 0).paths(), key=lambda own: -own[0].size)
    return _Simplifier(binned, labels, z).rules(leaves)


def _feared(errors: float | np.ndarray, size: float | np.ndarray, z: float) -> np.ndarray:
    """The upper limit of the error rate: Wilson's, with a correction for continuity."""
    rate, pull = np.minimum((errors + 0.5) / size, 1), z * z / size
    return (rate + pull / 2 + np.sqrt(pull * rate * (1 - rate) + pull * pull / 4)) / (1 + pull)


class _Simplifier:
    """From a tree's paths to fewer and shorter rules. Sets of rows are bits."""

    def __init__(self, binned: np.ndarray, labels: np.ndarray, z: float) -> None:
        self.binned, self.z = binned, z
        self.classes = np.array([_packed(labels == own) for own in range(labels.max() + 1)])
        self.everything = np.bitwise_or.reduce(self.classes)
        self._covers: dict[tuple[int, bytes], np.ndarray] = {}

    def rules(self, leaves: list[tuple[_Node, tuple[Test, ...]]]) -> list[Clause]:
        found, said = [], np.zeros_like(self.classes)
        for leaf, path in leaves:
            advance()
            covers, right = [*map(self._cover, path)], self.classes[leaf.label]
            own = np.bitwise_and.reduce([right, *covers])
            # An earlier rule may have grown over this leaf.
            if 2 * _count(own & ~said[leaf.label]) > _count(own):
                kept, cover, rate = self._generalised(covers, right)
                found.append((rate, Clause(leaf.label, merged(path[k] for k in kept)), cover))
                said[leaf.label] |= cover
        found.sort(key=lambda own: own[0])

        ordered, left = [], self.everything
        for _, clause, cover in found:
            if (
                clause.conditions
                and 2 * _count(cover & left & self.classes[clause.label]) > _count(cover & left) > 1
            ):
                ordered.append(clause)
                left = left & ~cover
        default = _count(self.classes & (left if left.any() else self.everything)).argmax()
        return [*ordered, Clause(int(default))]

    def _cover(self, test: Test) -> np.ndarray:
        if (key := (test.column, test.bins.tobytes())) not in self._covers:
            self._covers[key] = _packed(test.on(self.binned))
        return self._covers[key]

    def _generalised(
        self, covers: list[np.ndarray], right: np.ndarray
    ) -> tuple[list[int], np.ndarray, float]:
        """Drop one test after another, while the error to be feared does not rise."""
        kept = list(range(len(covers)))
        while True:
            none_fail, one_fails = self.everything, np.zeros_like(right)
            for index in kept:
                one_fails = one_fails & covers[index] | none_fail & ~covers[index]
                none_fail = none_fail & covers[index]
            size, wrong = _count(none_fail), _count(none_fail & ~right)
            rate = float(_feared(wrong, size, self.z))
            if len(kept) < 2:
                return kept, none_fail, rate
            words = np.flatnonzero(one_fails)
            gained = one_fails[words] & ~np.array([covers[index][words] for index in kept])
            rates = _feared(wrong + _count(gained & ~right[words]), size + _count(gained), self.z)
            if rates.min() > rate:
                return kept, none_fail, rate
            del kept[rates.argmin()]


def _packed(values: np.ndarray) -> np.ndarray:
    return np.packbits(np.pad(values, (0, -len(values) % 64))).view(np.uint64)


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(-1, np.int64)
