"""The best split of some rows on each column, by information."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from corex.tabular.grid import BINS, GAP, OTHER, Grid, Test


@dataclass(frozen=True)
class Splits:
    """Per column. A column without a split has no gain."""

    gain: np.ndarray  # in bits per row
    ratio: np.ndarray
    bin: np.ndarray
    gap: np.ndarray  # the missing values go with the test
    numeric: np.ndarray

    def test(self, column: int) -> Test:
        """At most some number, or one category."""
        bins, own = np.arange(BINS), self.bin[column]
        chosen = bins <= own if self.numeric[column] and own != GAP else bins == own
        chosen[GAP] = self.gap[column]
        return Test(column, chosen)

    def best(self) -> Test | None:
        """Quinlan's choice: the highest gain ratio among those with at least the mean gain."""
        if not (useful := self.gain > 1e-9).any():
            return None
        enough = useful & (self.gain >= self.gain[useful].mean() - 1e-9)
        return self.test(int(np.where(enough, self.ratio, 0).argmax()))


class Splitter:
    def __init__(self, grid: Grid, binned: np.ndarray, labels: np.ndarray) -> None:
        self.binned, self.labels, self.numeric = binned, labels, grid.columns.numeric
        counts = np.arange(len(labels) + 1)
        self._information = counts * np.log2(np.maximum(counts, 1))

    def __call__(self, rows: np.ndarray, min_rows: int = 2, column: int | None = None) -> Splits:
        """Of all columns, or of one."""
        wanted = np.arange(len(self.binned)) if column is None else np.array([column])
        found = _splits(
            self.binned, wanted, self.numeric, rows, self.labels[rows], min_rows, self._information
        )
        return Splits(found[0], found[1], found[2].astype(int), found[3] > 0, self.numeric)


@njit(cache=True, nogil=True)
def _splits(
    binned: np.ndarray,
    wanted: np.ndarray,
    numeric: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    min_rows: int,
    information: np.ndarray,
) -> np.ndarray:
    found, count = np.zeros((4, len(binned))), len(rows)
    totals = np.bincount(labels)
    present = np.flatnonzero(totals)
    before = information[count] - information[totals].sum()
    table, sizes = np.zeros((BINS, len(totals)), np.int64), np.zeros(BINS, np.int64)
    for column in wanted:
        cells = binned[column]
        for index in range(count):
            table[cells[rows[index]], labels[index]] += 1
            sizes[cells[rows[index]]] += 1
        used, best = np.flatnonzero(sizes), 0.0
        inside, size = np.zeros(len(totals), np.int64), 0
        for place in used:
            ordered = numeric[column] and place != GAP
            size = sizes[place] + (size if ordered else 0)
            for label in present:
                inside[label] = table[place, label] + (inside[label] if ordered else 0)
            for gap in range(2 if ordered and sizes[GAP] else 1):
                own = size + gap * sizes[GAP]
                if min(own, count - own) < min_rows or place == OTHER:
                    continue
                after = information[own] + information[count - own]
                spread = information[count] - after
                for label in present:
                    part = inside[label] + gap * table[GAP, label]
                    after -= information[part] + information[totals[label] - part]
                # What it takes to name one of so many splits, as in C4.5's release 8.
                gain = before - after - (np.log2(len(used) - 1) if numeric[column] else 0)
                if gain > best:
                    best = gain
                    found[0, column], found[1, column] = gain / count, gain / spread
                    found[2, column], found[3, column] = place, gap or place == GAP
        for place in used:
            table[place], sizes[place] = 0, 0
    return found
