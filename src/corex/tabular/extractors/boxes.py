"""Searching for one rule: the box of conditions whose rows have the highest sum of gains.

The compiled functions are plain loops, since numba takes seconds to compile each array expression.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from corex.tabular.grid import BINS, GAP, Test

INSIDE, INSIDE_OR_GAP, OUTSIDE = range(3)
MAX_LENGTH = 8
MAX_ROUNDS = 24
SECOND_END = 1.0  # of a condition's cost; free, it would cut out slivers around chance rows
SLACK = 1e-6


class Condition(NamedTuple):
    column: int
    low: int
    high: int
    kind: int


Box = tuple[Condition, ...]


@lru_cache(4096)
def test_of(condition: Condition) -> Test:
    bins = np.full(BINS, condition.kind == OUTSIDE)
    bins[condition.low : condition.high + 1] = condition.kind != OUTSIDE
    bins[GAP] |= condition.kind == INSIDE_OR_GAP
    return Test(condition.column, bins)


@dataclass(frozen=True)
class Space:
    binned: np.ndarray  # [column, row], for a test
    cells: np.ndarray  # [row, column], for sums over all columns
    sizes: np.ndarray  # of each column's bins; below 0 for categories

    def within(self, rows: np.ndarray, box: Sequence[Condition]) -> np.ndarray:
        for column, bins in map(test_of, box):
            rows = rows[bins[self.binned[column, rows]]]
        return rows

    def price(self, box: Sequence[Condition]) -> float:
        """In conditions."""
        closed = (0 < own.low <= own.high < self.sizes[own.column] - 1 for own in box)
        return len(box) + SECOND_END * sum(closed)

    def grown(self, rows: np.ndarray, gains: np.ndarray, boldness: float) -> Box:
        """While losses far outnumber gains they count less, or the first cut would take all."""
        box: Box = ()
        while len(box) < MAX_LENGTH and 0 < (wins := int((own := gains[rows] > 0).sum())) < len(
            rows
        ):
            loss = min(1, wins / (len(rows) - wins)) ** boldness
            (table,) = self._tables(rows, np.where(own, 1.0, -loss), ())
            gain, *condition = _best_condition(table, self.sizes, 0.0)
            if gain <= max(table[0].sum(), 0) + SLACK:
                break
            box += (Condition(*condition),)
            rows = self.within(rows, box[-1:])
        return box

    def polished(
        self, rows: np.ndarray, gains: np.ndarray, box: Box, cost: float, longest: int
    ) -> tuple[float, Box]:
        """Drop, change or add the condition that helps most, until none does. Also the gain."""
        weights, extra, rounds = gains[rows].astype(float), SECOND_END * cost, 0
        while True:
            *without, inside = self._tables(rows, weights, box)
            now, fits = float(inside[0].sum()), len(box) <= longest
            moves = [(SLACK, box)] * fits
            for index, table in enumerate(without):
                others = box[:index] + box[index + 1 :]
                saved = cost * self.price(box[index : index + 1])
                moves.append((table[0].sum() + saved, others))
                if fits:
                    gain, *condition = _best_condition(table + inside, self.sizes, extra)
                    moves.append((gain - now + saved - cost, (*others, Condition(*condition))))
            if len(box) < longest:
                gain, *condition = _best_condition(inside, self.sizes, extra)
                moves.append((gain - now - cost, (*box, Condition(*condition))))
            _, better = max(moves, key=lambda move: move[0])
            if better is box or (rounds := rounds + 1) == MAX_ROUNDS:
                return now, box
            box = better

    def _tables(self, rows: np.ndarray, weights: np.ndarray, box: Box) -> np.ndarray:
        """Gains by column and bin, of the rows that each condition alone keeps out, and inside."""
        tables = np.zeros((len(box) + 1, len(self.sizes), BINS))
        columns = np.array([own.column for own in box], np.int64)
        bins = np.array([test_of(own).bins for own in box], bool).reshape(len(box), BINS)
        _add_up(tables, self.cells, rows, weights, columns, bins)
        return tables


@njit(cache=True, nogil=True)
def _add_up(
    tables: np.ndarray,
    cells: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    bins: np.ndarray,
) -> None:
    for place in range(len(rows)):
        row, failures, failing = rows[place], 0, len(columns)
        for index in range(len(columns)):
            fails = not bins[index, cells[row, columns[index]]]
            failures += fails
            failing = index if fails else failing
        if failures < 2:
            for column in range(cells.shape[1]):
                tables[failing, column, cells[row, column]] += weights[place]


@njit(cache=True, nogil=True)
def best_stretch(gains: np.ndarray, size: int, extra: float) -> tuple[float, int, int]:
    """The bins with the highest sum (Kadane), which is less by `extra` if they have two ends.

    Each end goes halfway into what costs nothing.
    """
    best, low, high, whole = 0.0, 0, -1, 0.0
    inner, inner_low, inner_high, lowest, start = 0.0, 0, -1, 0.0, 0
    for place in range(size):
        if whole <= lowest:
            lowest, start = whole, place
        whole += gains[place]
        if whole > best:
            best, high = whole, place
        if whole - lowest - extra > inner:
            inner, inner_low, inner_high = whole - lowest - extra, start, place
    if whole - lowest > best:
        best, low, high = whole - lowest, start, size - 1
    if inner > best:
        best, low, high = inner, inner_low, inner_high
    if high < 0:
        return best, low, high
    low = free_low = 0 if whole >= best else low
    high = free_high = size - 1 if whole >= best else high
    while free_low > 0 and gains[free_low - 1] == 0:
        free_low -= 1
    while free_high < size - 1 and gains[free_high + 1] == 0:
        free_high += 1
    return best, (low + free_low + 1) // 2, (high + free_high) // 2


@njit(cache=True, nogil=True)
def _best_condition(
    table: np.ndarray, sizes: np.ndarray, extra: float
) -> tuple[float, int, int, int, int]:
    best, total = (-np.inf, 0, 0, 0, 0), 0.0
    for place in range(BINS):
        total += table[0, place]
    for column in range(len(table)):
        gains = table[column]
        if sizes[column] > 0:
            gain, low, high = best_stretch(gains, sizes[column], extra)
            if gain + max(gains[GAP], 0.0) > best[0]:
                kind = INSIDE_OR_GAP if gains[GAP] > 0 else INSIDE
                best = (gain + max(gains[GAP], 0.0), column, low, high, kind)
            continue
        for index in range(1 - sizes[column]):
            place = index if index < -sizes[column] else GAP
            if gains[place] > best[0]:
                best = (gains[place], column, place, place, INSIDE)
            if total - gains[place] > best[0]:
                best = (total - gains[place], column, place, place, OUTSIDE)
    return best
