"""Our own learner for tables: a decision list, improved where one condition mends most rows.

A condition has a cost, in rows, which starts high and falls. So the rules that matter most come
first, and the list stops at its limit on conditions, or where a gain could be chance.
"""

import math
from dataclasses import dataclass

import numpy as np

from corex.tabular.extractors.boxes import MAX_LENGTH, Box, Space, test_of
from corex.tabular.grid import Clause
from corex.tabular.task import Task
from corex.watcher import advance

LITERALS = 192
COOLING = 0.6
MIN_COST, CHANCE = 0.7, 0.4  # in rows
FAILURES = 6  # searches in a row that find nothing, before the cost falls
BOLDNESS = (1.0, 0.5)
MAX_ROWS = 100_000


@dataclass
class _Rule:
    label: int
    box: Box
    rows: np.ndarray  # all on which it holds


def extract(task: Task, max_literals: int = LITERALS) -> list[Clause]:
    rules = _List(task, max_literals)
    cost = float(rules.wrong.sum()) / 8
    while True:
        # The more rows are wrong, the more of them some condition will mend by chance.
        lowest = max(MIN_COST, CHANCE * math.log(max(rules.wrong.sum(), 1) / 4))
        rules.improve(cost := max(cost, lowest))
        rules.polish(cost)
        if cost == lowest or rules.room < 2:
            break
        cost *= COOLING
    rules.polish(cost)
    return [Clause(own.label, list(map(test_of, own.box))) for own in rules.rules]


class _List:
    """Its last rule has no conditions."""

    def __init__(self, task: Task, limit: int) -> None:
        rows = np.sort(task.random.permutation(len(task.labels))[:MAX_ROWS])
        binned, self.labels = np.ascontiguousarray(task.binned[:, rows]), task.labels[rows]
        sizes = np.where(task.columns.numeric, task.grid.sizes, -task.grid.sizes)
        self.space = Space(binned, np.ascontiguousarray(binned.T), sizes)
        self.all, self.classes, self.limit = np.arange(len(rows)), len(task.classes), limit
        self.rules = [_Rule(int(np.bincount(self.labels).argmax()), (), self.all)]
        self._settle()

    @property
    def room(self) -> int:
        return self.limit - sum(len(rule.box) for rule in self.rules)

    def improve(self, cost: float) -> None:
        """Add rules for the commonest mistakes: one class, where one rule says another."""
        failed: set[tuple[int, int]] = set()
        failures = 0
        while failures < FAILURES and self.room:
            advance()
            kinds = self.deciding[self.wrong] * self.classes + self.labels[self.wrong]
            counts = np.bincount(kinds)
            for kind in np.argsort(-counts, kind="stable")[: (counts > cost).sum()].tolist():
                place, label = divmod(kind, self.classes)
                if (key := (id(self.rules[place]), label)) not in failed:
                    break
            else:
                return
            if self._add(place, label, cost):
                failures = 0
            else:
                failed.add(key)
                failures += 1

    def polish(self, cost: float) -> None:
        """Each rule in turn, from the last, against what the later ones would say without it."""
        advance()
        default = self.rules[-1]
        if len(left := self.labels[self.deciding == len(self.rules) - 1]):
            default.label = int(np.bincount(left).argmax())
        later = np.full(len(self.labels), default.label)
        for place in reversed(range(len(self.rules) - 1)):
            rule = self.rules[place]
            gains = (self.labels == rule.label).view(np.int8) - (self.labels == later).view(np.int8)
            rows = np.flatnonzero((self.deciding >= place) & (gains != 0))
            longest = min(MAX_LENGTH, len(rule.box) + self.room)
            gain, box = self.space.polished(rows, gains, rule.box, cost, longest)
            if gain <= cost * self.space.price(box):
                del self.rules[place]
                continue
            if box != rule.box:
                rule.box, rule.rows = box, self.space.within(self.all, box)
            if not len(box):
                del self.rules[place + 1 :]
            later[rule.rows] = rule.label
        self._settle()

    def _add(self, place: int, label: int, cost: float) -> bool:
        gains = (self.labels == label).view(np.int8) - (~self.wrong).view(np.int8)
        rows = np.flatnonzero((self.deciding >= place) & (gains != 0))
        own = rows[self.deciding[rows] == place]
        # From this rule's rows alone, and from its mistakes against all that could be lost.
        near = (
            own
            if len(own) == len(rows)
            else rows[(self.deciding[rows] == place) | (gains[rows] < 0)]
        )
        best, found, longest = 0.0, None, min(MAX_LENGTH, self.room)
        for boldness in BOLDNESS:
            box = self.space.grown(near, gains, boldness)
            _, box = self.space.polished(rows, gains, box, cost, longest)
            covered = self.space.within(self.all, box)
            # At each place in the list, it would take over the rows that get as far.
            totals = np.bincount(self.deciding[covered], gains[covered], len(self.rules))
            totals = totals[::-1].cumsum()[::-1] - cost * self.space.price(box)
            if len(box) and totals.max() > best:
                last = len(totals) - 1 - int(totals[::-1].argmax())
                best, found = totals.max(), (last, _Rule(label, box, covered))
        if found:
            self.rules.insert(*found)
            self._settle()
        return bool(found)

    def _settle(self) -> None:
        self.deciding = np.empty(len(self.labels), np.int64)
        for place in reversed(range(len(self.rules))):
            self.deciding[self.rules[place].rows] = place
        self.wrong = np.array([rule.label for rule in self.rules])[self.deciding] != self.labels
