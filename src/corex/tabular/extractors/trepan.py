"""TREPAN (Craven and Shavlik): a small tree of m-of-n tests, grown best first on drawn rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.special import chdtri, xlogy

from corex.tabular.extractors.splits import Splitter
from corex.tabular.grid import Clause, Test, Vote
from corex.tabular.task import Task

NODES, MIN_SAMPLE, BEAM = 15, 5000, 2
MAX_TESTS = 6  # in one vote
MAX_SEARCHED = 10_000  # rows
COLUMNS = 6  # the most telling ones, for each way to add a test
DRAWS = 30  # rounds, since the constraints may reject nearly all
PURE = 0.995
SIGNIFICANCE = 0.001


@dataclass
class _Node:
    path: tuple[Vote, ...]
    real: np.ndarray  # the fit rows that reach it
    reach: float
    binned: np.ndarray  # of those rows and the drawn ones
    labels: np.ndarray
    label: int
    children: list[_Node] = field(default_factory=list)

    @property
    def fidelity(self) -> float:
        return float((self.labels == self.label).mean())

    def clauses(self) -> list[Clause]:
        below = [clause for child in self.children for clause in child.clauses()]
        labels = {clause.label for clause in below} or {self.label}
        return below if len(labels) > 1 else [Clause(labels.pop(), self.path)]


def extract(
    task: Task, nodes: int = NODES, min_sample: int = MIN_SAMPLE, beam: int = BEAM
) -> list[Clause]:
    def grown(path: tuple[Vote, ...], real: np.ndarray, reach: float, known: tuple) -> _Node:
        """`known` are the bins and labels that its parent hands down."""
        rows = _drawn(task, path, real, min_sample - len(real))
        labels = np.concatenate([known[1], task.ask(rows)])
        binned = np.hstack([known[0], task.grid.binned(rows)])
        return _Node(path, real, reach, binned, labels, int(np.bincount(labels).argmax()))

    root = grown((), np.arange(len(task.labels)), 1, (task.binned, task.labels))
    leaves = [root]
    while leaves and nodes:
        node = leaves.pop(int(np.argmax([own.reach * (1 - own.fidelity) for own in leaves])))
        if node.fidelity >= PURE or not (vote := _Search(task, node, beam).best()):
            continue
        for side in (vote, vote.opposite()):
            holds, real = side.on(node.binned), node.real[side.on(task.binned[:, node.real])]
            known = node.binned[:, holds], node.labels[holds]
            node.children.append(grown((*node.path, side), real, node.reach * holds.mean(), known))
        leaves += node.children
        nodes -= 1
    return root.clauses()


def _drawn(task: Task, path: tuple[Vote, ...], real: np.ndarray, count: int) -> np.ndarray:
    """Rows that meet the path, with each column's density as in the `real` rows."""
    source, random = task.matrix[real if len(real) > 1 else slice(None)], task.random
    low, high = np.fmin.reduce(task.matrix), np.fmax.reduce(task.matrix)
    spread = np.fmax.reduce(source) - np.fmin.reduce(source)
    widths = np.nan_to_num(spread) / np.sqrt(len(source)) * task.columns.numeric
    widths = np.minimum(widths, np.ma.masked_invalid(source).std(0).filled(0) / 4)
    whole = [column.whole for column in task.columns]
    kept = [source[:0]]
    while sum(map(len, kept)) < count and len(kept) <= DRAWS:
        picks = random.integers(len(source), size=(count, source.shape[1]))
        rows = np.take_along_axis(source, picks, 0) + widths * random.standard_normal(picks.shape)
        rows = np.where(whole, rows.round(), rows).clip(low, high)
        binned = task.grid.binned(rows)
        kept.append(rows[np.all([np.ones(count, bool), *(own.on(binned) for own in path)], 0)])
    return np.concatenate(kept)[: max(count, 0)]


class _Search:
    """For the vote with the best gain ratio at one node."""

    def __init__(self, task: Task, node: _Node, beam: int) -> None:
        rows = task.random.permutation(len(node.labels))[:MAX_SEARCHED]
        self.binned, self.labels = np.ascontiguousarray(node.binned[:, rows]), node.labels[rows]
        self.splitter, self.width = Splitter(task.grid, self.binned, self.labels), beam
        self.totals = np.bincount(self.labels)
        self.enough = chdtri(max(int((self.totals > 0).sum()) - 1, 1), SIGNIFICANCE) / 2

    def best(self) -> Vote | None:
        if not (test := self.splitter(np.arange(len(self.labels))).best()):
            return None
        best = Vote(1, (test,))
        beam = [best, best.opposite()]
        while beam := self._better([own for own in beam if len(own.tests) < MAX_TESTS]):
            best = max(best, *beam, key=lambda vote: self._worth(vote)[0])
        return best

    def _better(self, beam: list[Vote]) -> list[Vote]:
        """The best extensions, of those that tell significantly more."""
        found: dict[float, Vote] = {}
        for vote in beam:
            ratio, gain = self._worth(vote)
            for longer in self._extensions(vote):
                own_ratio, own_gain = self._worth(longer)
                if own_ratio > ratio and own_gain > gain + self.enough:
                    found[own_ratio] = longer
        return [self._refined(found[key]) for key in sorted(found, reverse=True)[: self.width]]

    def _extensions(self, vote: Vote) -> Iterator[Vote]:
        """To m of n + 1, and to m + 1 of n + 1."""
        for needed in (vote.needed, vote.needed + 1):
            for test in self._pivotal(vote.tests, needed):
                yield Vote(needed, (*vote.tests, test))

    def _refined(self, vote: Vote) -> Vote:
        """Each test was chosen without the later ones, and may now be bettered."""
        for index in reversed(range(len(vote.tests))):
            others = vote.tests[:index] + vote.tests[index + 1 :]
            rivals = [
                Vote(vote.needed, (*others[:index], test, *others[index:]))
                for test in self._pivotal(others, vote.needed)
            ]
            ratio, gain = self._worth(vote)
            scored = [(self._worth(own), own) for own in rivals]
            better = [(worth, own) for worth, own in scored if worth[0] > ratio and worth[1] > gain]
            vote = max(better, key=lambda own: own[0])[1] if better else vote
        return vote

    def _pivotal(self, tests: tuple[Test, ...], needed: int) -> Iterator[Test]:
        """The best tests on the rows where one more would decide."""
        met = sum((own.on(self.binned) for own in tests), np.zeros(len(self.labels), np.int8))
        if len(rows := np.flatnonzero(met == needed - 1)):
            splits = self.splitter(rows)
            for column in np.argsort(-splits.gain, kind="stable")[:COLUMNS].tolist():
                if splits.gain[column] > 0:
                    yield (test := splits.test(column))
                    yield test.opposite()

    def _worth(self, vote: Vote) -> tuple[float, float]:
        """Its gain ratio, and its gain in nats over all rows."""
        inside = np.bincount(self.labels[vote.on(self.binned)], minlength=len(self.totals))
        outside = self.totals - inside
        gain = _information(self.totals) - _information(inside) - _information(outside)
        return gain / (_information(np.array([inside.sum(), outside.sum()])) or np.inf), gain


def _information(counts: np.ndarray) -> float:
    return float(xlogy(counts.sum(), counts.sum()) - xlogy(counts, counts).sum())
