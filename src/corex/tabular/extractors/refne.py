"""REFNE (Zhou, Jiang and Chen): rules of up to three values that go with one class."""

import heapq
import itertools
from collections.abc import Iterator

import numpy as np

from corex.tabular.extractors.splits import Splitter
from corex.tabular.grid import BINS, GAP, OTHER, Clause, Test
from corex.tabular.task import Task

SYNTHETIC, FIDELITY = 1.0, 0.8
# For rules of one, two and three conditions: how many of the most telling columns are combined.
COLUMNS = (1000, 24, 12)
INTERVALS = 8
PURITY = 0.98  # below 1, since no interval ends just where the model's does
MIN_ROWS, TRIALS = 3, 20
MAX_COMBINATIONS = 2**18


def extract(task: Task, synthetic: float = SYNTHETIC, fidelity: float = FIDELITY) -> list[Clause]:
    binned, labels = task.with_random_rows(synthetic)
    splitter, numeric = Splitter(task.grid, binned, labels), task.columns.numeric
    # Per column, the value that each bin counts as. Each value is a number from 0.
    values = [_values(splitter, column) for column in range(len(binned))]
    cells = np.array([own[bins] for own, bins in zip(values, binned, strict=True)], np.int32)
    ranked = np.argsort(-splitter(np.arange(len(labels))).gain, kind="stable")
    trials, clauses = _Trials(task, values), []
    for columns in _combinations([own for own in ranked.tolist() if np.ptp(cells[own])], numeric):
        shape = [int(values[own].max()) + 1 for own in columns]
        if not len(labels) or np.prod(shape) > MAX_COMBINATIONS:
            continue
        group, count = np.ravel_multi_index(tuple(cells[columns]), shape), len(task.classes)
        used, group = _renumbered(group)
        table = np.bincount(group * count + labels, minlength=len(used) * count).reshape(-1, count)
        sizes, premises = table.sum(1), np.array(np.unravel_index(used, shape))
        usable = (sizes >= MIN_ROWS) & (table.max(1) >= PURITY * sizes)
        for column, premise in zip(columns, premises, strict=True):
            usable &= trials.can_draw(column, premise)
        pure = np.flatnonzero(usable)
        pure = pure[np.argsort(-sizes[pure], kind="stable")]
        pure = pure[trials.agreement(columns, premises[:, pure], table[pure].argmax(1)) >= fidelity]
        for index in pure:
            tests = [
                Test(c, values[c] == v) for c, v in zip(columns, premises[:, index], strict=True)
            ]
            clauses.append(Clause(int(table[index].argmax()), tests))
        if len(pure):
            left = ~np.isin(group, pure, kind="table")
            cells, labels = cells.compress(left, 1), labels[left]
    return clauses


def _renumbered(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As np.unique does, without its sorting."""
    seen = np.bincount(numbers) > 0
    return np.flatnonzero(seen), (seen.cumsum() - 1)[numbers]


def _combinations(ranked: list[int], numeric: np.ndarray) -> Iterator[list[int]]:
    """Those of categories first."""
    for with_numbers in (False, True):
        for size, limit in enumerate(COLUMNS, 1):
            for columns in map(list, itertools.combinations(ranked[:limit], size)):
                if numeric[columns].any() == with_numbers:
                    yield columns


def _values(splitter: Splitter, column: int) -> np.ndarray:
    """Numbers are cut where that tells most about the class, and categories stay as they are."""
    bins = splitter.binned[column]
    if not splitter.numeric[column]:
        values = np.minimum(np.arange(BINS), bins[bins < OTHER].max(initial=0).astype(int) + 1)
    else:
        cuts, waiting = list[int](), list[tuple[float, int, np.ndarray]]()
        parts = [np.flatnonzero(bins != GAP)]
        while len(cuts) < INTERVALS - 1:
            for rows in filter(len, parts):
                if (found := splitter(rows, MIN_ROWS, column)).gain[column] > 0:
                    heapq.heappush(
                        waiting, (-found.gain[column] * len(rows), found.bin[column], rows)
                    )
            if not waiting:
                break
            _, cut, rows = heapq.heappop(waiting)
            cuts.append(cut)
            parts = [rows[bins[rows] <= cut], rows[bins[rows] > cut]]
        values = np.searchsorted(sorted(cuts), np.arange(BINS))
    values[GAP] = values.max() + 1
    return values


class _Trials:
    """Tries a rule on the model: on fit rows, with its premise put into them."""

    def __init__(self, task: Task, values: list[np.ndarray]) -> None:
        self.task, self._pools = task, []
        for column, own in enumerate(values):
            cells = own[task.binned[column]]
            counts = np.bincount(cells, minlength=own.max() + 1)
            if not task.columns.numeric[column]:
                counts[own[OTHER]] = 0  # no rule names the rare categories
            ordered = np.argsort(cells, kind="stable")
            starts = np.searchsorted(cells[ordered], np.arange(len(counts)))
            self._pools.append((task.matrix[ordered, column], starts, counts))

    def can_draw(self, column: int, values: np.ndarray) -> np.ndarray:
        return self._pools[column][2][values] > 0

    def agreement(self, columns: list[int], premises: np.ndarray, labels: np.ndarray) -> np.ndarray:
        task, count = self.task, len(labels) * TRIALS
        rows = task.matrix[task.random.integers(len(task.matrix), size=count)]
        for column, premise in zip(columns, premises.repeat(TRIALS, 1), strict=True):
            pool, starts, counts = self._pools[column]
            rows[:, column] = pool[starts[premise] + task.random.integers(counts[premise])]
        return (task.ask(rows).reshape(-1, TRIALS) == labels[:, None]).mean(1)
