"""RxREN (Augasta and Kathirvalavakumar) and RxNCM (Biswas et al.): one box of ranges per class."""

import numpy as np

from corex.tabular.extractors.boxes import best_stretch
from corex.tabular.extractors.splits import Splitter
from corex.tabular.grid import BINS, GAP, OTHER, Clause, Test
from corex.tabular.task import Task

TOLERANCE = 0.01
SAMPLE = 5000  # rows, for the queries
COLUMNS = 100  # the most telling ones, since each costs a few queries with all of them
SHARE = 0.1  # of a column's telling rows, which a class must have to get a range on it
UPDATES = 3


def rxren(task: Task, tolerance: float = TOLERANCE) -> list[Clause]:
    return _extract(task, tolerance, classified=False)


def rxncm(task: Task, tolerance: float = TOLERANCE) -> list[Clause]:
    return _extract(task, tolerance, classified=True)


def _extract(task: Task, tolerance: float, classified: bool) -> list[Clause]:
    """A column is taken from the model by setting it to its mean, or to its commonest category."""
    rows = task.random.permutation(len(task.labels))[:SAMPLE]
    matrix, labels = np.asfortranarray(task.matrix[rows]), task.labels[rows]
    usual = np.array([_usual(task, column) for column in range(len(task.columns))])
    alone = np.eye(len(usual), dtype=bool)
    gains = Splitter(task.grid, task.binned, task.labels)(np.arange(len(task.labels))).gain
    tried = np.sort(np.argsort(-gains, kind="stable")[:COLUMNS])

    def holding(kept: np.ndarray) -> np.ndarray:
        return task.ask(np.where(kept, matrix, usual)) == labels

    kept, start = np.ones(len(usual), bool), holding(np.ones(len(usual), bool)).mean()
    for column in sorted(tried, key=lambda own: -holding(~alone[own]).mean()):
        if holding(kept & ~alone[column]).mean() >= start - tolerance:
            kept[column] = False
    needed = tried[kept[tried]].tolist()

    right, boxes = holding(kept), [list[Test]() for _ in range(task.labels.max() + 1)]
    for column in needed:
        telling = right & ~holding(kept & ~alone[column])
        if classified:
            telling |= right & holding(alone[column])
        for label, box in enumerate(boxes):
            bins = task.binned[column, rows[telling & (labels == label)]]
            if len(bins) > SHARE * 2 / len(boxes) * telling.sum():
                box.append(_range(task, column, bins))
    ordered = sorted(range(len(boxes)), key=lambda label: -len(boxes[label]))
    for label, box in enumerate(boxes):
        # No row of the class that the usual values give needs any column, so all of its rows tell.
        own = task.binned[:, task.labels == label]
        box += [] if box else [_range(task, c, own[c]) for c in needed]
    # The last class needs no ranges. In the papers it is the one with the fewest.
    tries = [
        _tuned(task, [(label, list(boxes[label])) for label in ordered if label != last], last)
        for last in dict.fromkeys([ordered[-1], int(np.bincount(task.labels).argmax())])
    ]
    return max(tries, key=lambda own: own[0])[1]


def _usual(task: Task, column: int) -> float:
    values, own = task.matrix[:, column], task.columns[column]
    if not len(known := values[~np.isnan(values)]):
        return np.nan
    if own.categories is not None:
        return float(np.bincount(known.astype(int)).argmax())
    return float(known.mean().round() if own.whole else known.mean())


def _range(task: Task, column: int, bins: np.ndarray) -> Test:
    seen = np.bincount(bins, minlength=BINS) > 0
    if task.columns[column].categories is None and (bins < GAP).any():
        seen[bins.min() : bins[bins < GAP].max()] = True
    seen[OTHER] = False
    return Test(column, seen)


def _tuned(
    task: Task, boxes: list[tuple[int, list[Test]]], default: int
) -> tuple[int, list[Clause]]:
    """Move each range's ends to where the rules agree most with the model, or drop the range.

    Also gives the number of rows that they then agree on.
    """
    binned, labels = task.binned, task.labels

    def cover(tests: list[Test]) -> np.ndarray:
        return np.all([np.ones(len(labels), bool), *(test.on(binned) for test in tests)], 0)

    def said(covers: list[np.ndarray], start: int, default: int) -> np.ndarray:
        later = [label for label, _ in boxes[start:]]
        return np.select(covers[start:], later, default) if later else np.full(len(labels), default)

    covers = [cover(tests) for _, tests in boxes]
    for _ in range(UPDATES):
        for index, (label, tests) in enumerate(boxes):
            reached = ~np.any([np.zeros(len(labels), bool), *covers[:index]], 0)
            gains = reached * (
                (labels == label).astype(int) - (labels == said(covers, index + 1, default))
            )
            failures = sum(~test.on(binned) for test in tests)
            for test in list(tests):
                others = [own for own in tests if own is not test]
                failures -= ~test.on(binned)
                table = np.bincount(binned[test.column], gains * (failures == 0), BINS)
                moved = Test(test.column, _best_bins(task, test, table))
                tests[:] = others
                if table.sum() < table[moved.bins].sum() or not others:
                    tests.append(moved)
                    failures += ~moved.on(binned)
            covers[index] = cover(tests)
            if gains[covers[index]].sum() <= 0:
                covers[index] = np.zeros(len(labels), bool)
    useful = (Clause(*box) for box, own in zip(boxes, covers, strict=True) if own.any())
    return int((said(covers, 0, default) == labels).sum()), [*useful, Clause(default)]


def _best_bins(task: Task, test: Test, gains: np.ndarray) -> np.ndarray:
    bins = gains > 0
    if task.columns[test.column].categories is None:
        _, low, high = best_stretch(gains, task.grid.sizes[test.column], 0.0)
        bins[:GAP] = (low <= np.arange(GAP)) & (np.arange(GAP) <= high)
    else:
        # The shorter of the two lists: that of the categories that it has, or lacks.
        bins[OTHER] = bins[: task.grid.sizes[test.column]].mean() > 0.5
    return bins if gains[bins].sum() >= gains[test.bins].sum() and bins.any() else test.bins
