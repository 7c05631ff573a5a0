"""Rows in bins, which is what the extractors search, and their rules on those bins."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corex.relations.cells import IN_RANGE, MISSING, ONE_OF
from corex.relations.counting import COUNTING
from corex.tabular.columns import Column, Columns, as_text
from corex.v1.theory_pb2 import Literal, Rule, Theory

BINS = 256
OTHER, GAP = BINS - 2, BINS - 1  # the bins of rare categories, and of missing values
EVERYTHING = np.ones(BINS, bool)


class Test(NamedTuple):
    column: int
    bins: np.ndarray  # where it holds; for numbers, one stretch of them and perhaps the gap

    def on(self, binned: np.ndarray) -> np.ndarray:
        return self.bins[binned[self.column]]

    def opposite(self) -> Test:
        """Of one that is open at one end."""
        return Test(self.column, ~self.bins)


class Vote(NamedTuple):
    needed: int
    tests: tuple[Test, ...]

    def on(self, binned: np.ndarray) -> np.ndarray:
        met = np.array([test.on(binned) for test in self.tests]).sum(0, np.int8)
        return met >= self.needed

    def opposite(self) -> Vote:
        return Vote(len(self.tests) - self.needed + 1, tuple(x.opposite() for x in self.tests))


class Clause(NamedTuple):
    """In a list of them, the first that holds decides."""

    label: int
    conditions: Sequence[Test | Vote] = ()


def merged(conditions: Iterable[Test | Vote]) -> list[Test | Vote]:
    """With one test for each column."""
    bins: dict[int, np.ndarray] = {}
    votes = []
    for own in conditions:
        if isinstance(own, Vote) and own.needed < len(own.tests):
            votes.append(own)
            continue
        for test in own.tests if isinstance(own, Vote) else [own]:
            bins[test.column] = bins.get(test.column, EVERYTHING) & test.bins
    return [*(Test(*pair) for pair in bins.items()), *votes]


@dataclass(frozen=True)
class Grid:
    columns: Columns
    marks: list[np.ndarray]  # the edges between a column's bins, or the category in each
    has_gaps: np.ndarray

    @classmethod
    def of(cls, columns: Columns, matrix: np.ndarray) -> Grid:
        known = (values[~np.isnan(values)] for values in matrix.T)
        marks = [_marks(column, values) for column, values in zip(columns, known, strict=True)]
        return cls(columns, marks, np.isnan(matrix).any(0))

    @property
    def sizes(self) -> np.ndarray:
        """The bins that a test can name."""
        return np.array([len(own) for own in self.marks]) + self.columns.numeric

    def binned(self, matrix: np.ndarray) -> np.ndarray:
        """uint8 [column, row]"""
        binned = np.empty(matrix.shape[::-1], np.uint8)
        for own, column, marks, values in zip(binned, self.columns, self.marks, matrix.T):  # noqa: B905
            if column.categories is None:
                own[:] = np.searchsorted(marks, values)
            else:
                places = np.full(len(column.categories) + 1, OTHER)
                places[marks] = range(len(marks))
                own[:] = places[np.nan_to_num(values, nan=-1).astype(int)]
            own[np.isnan(values)] = GAP
        return binned

    def theory(self, clauses: Iterable[Clause], classes: Sequence[str]) -> Theory:
        theory = Theory()
        for label, conditions in clauses:
            literals = [x for x in map(self._literal, merged(conditions)) if x is not None]
            theory.rules.append(Rule(label=classes[label], literals=literals))
            if not literals:
                break
        return theory

    def _literal(self, test: Test | Vote) -> Literal | None:
        """None for one that always holds."""
        if isinstance(test, Vote):
            parts = [own for own in map(self._literal, test.tests) if own is not None]
            needed = test.needed - (len(test.tests) - len(parts))
            return Literal(relation=COUNTING, count=needed, parts=parts) if needed > 0 else None
        column, marks = self.columns[test.column], self.marks[test.column]
        gap = bool(test.bins[GAP] and self.has_gaps[test.column])
        inside = test.bins[: len(marks) + (column.categories is None)]
        others = bool(inside.all() if column.categories is None else test.bins[OTHER])
        if others and inside.all():
            lacking = self.has_gaps[test.column] and not gap
            return Literal(relation=MISSING, column=column.name, negated=True) if lacking else None
        if gap and not (others or inside.any()):
            return Literal(relation=MISSING, column=column.name)
        literal = Literal(column=column.name, or_missing=gap)
        if column.categories is not None:
            literal.relation, literal.negated = ONE_OF, others
            literal.values.extend(
                as_text(column.categories[c]) for c in sorted(marks[inside != others])
            )
            return literal
        literal.relation = IN_RANGE
        if not inside.any():  # it never holds
            literal.above = literal.up_to = 0
            return literal
        low, high = np.flatnonzero(inside)[[0, -1]]
        if low > 0:
            literal.above = marks[low - 1]
        if high < len(marks):
            literal.up_to = marks[high]
        return literal


def _marks(column: Column, values: np.ndarray) -> np.ndarray:
    distinct, counts = np.unique(values, return_counts=True)
    if column.categories is not None:
        return distinct[np.argsort(-counts, kind="stable")[:OTHER]].astype(int)
    places = np.arange(len(distinct) - 1)
    if len(distinct) > OTHER:
        # Half by the rows and half by the distinct values, which keeps a long tail's detail.
        shares = (counts.cumsum() / len(values) + np.linspace(0, 1, len(distinct))) / 2
        places = np.unique(np.searchsorted(shares, np.arange(1, OTHER) / OTHER).clip(0, places[-1]))
    return np.array([_roundest(*distinct[place : place + 2].tolist()) for place in places])


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is at least `low` and below `high`."""
    first = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    middles = (round(low / 2 + high / 2, digits) + 0.0 for digits in range(first, first + 18))
    whole = [low] * (high - low == 1 and low % 1 == 0)
    return next((own for own in (*whole, *middles) if low <= own < high), low)
