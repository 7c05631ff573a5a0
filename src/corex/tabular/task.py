"""What an extractor may see: the fit rows, the model's decisions on them, and perhaps the model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from corex.errors import InputError, LimitError
from corex.tabular.columns import Columns
from corex.tabular.grid import Grid
from corex.watcher import advance

Oracle = Callable[[np.ndarray], np.ndarray]  # from rows of the matrix to their classes, as text
MAX_CLASSES = 100


@dataclass
class Task:
    columns: Columns
    matrix: np.ndarray
    decisions: np.ndarray
    oracle: Oracle | None
    seed: int
    classes: list[str] = field(init=False)  # grows if the model gives a new one

    def __post_init__(self) -> None:
        self.classes, self.random = [], np.random.default_rng(self.seed)
        self.labels = self._numbered(self.decisions)
        self.grid = Grid.of(self.columns, self.matrix)

    @cached_property
    def binned(self) -> np.ndarray:
        return self.grid.binned(self.matrix)

    def ask(self, rows: np.ndarray) -> np.ndarray:
        advance()
        if not self.oracle:
            raise InputError("This method queries the model on new rows. Give the model itself.")
        return self._numbered(self.oracle(rows)) if len(rows) else np.zeros(0, int)

    def random_rows(self, count: int) -> np.ndarray:
        """Each value is drawn evenly from its column's range, or from its categories."""
        rows = np.full((count, len(self.columns)), np.nan)
        for column, own, values in zip(self.columns, rows.T, self.matrix.T, strict=True):
            if not len(known := values[~np.isnan(values)]):
                continue
            if column.categories is not None:
                own[:] = self.random.choice(np.unique(known), count)
            elif column.whole:
                own[:] = np.floor(self.random.uniform(known.min(), known.max() + 1, count))
            else:
                own[:] = self.random.uniform(known.min(), known.max(), count)
            own[self.random.random(count) >= len(known) / len(values)] = np.nan
        return rows

    def with_random_rows(self, share: float) -> tuple[np.ndarray, np.ndarray]:
        """The bins and the labels of the fit rows, and of so many more that the model labels."""
        rows = self.random_rows(round(share * len(self.matrix)))
        labels = np.concatenate([self.labels, self.ask(rows)])
        return np.hstack([self.binned, self.grid.binned(rows)]), labels

    def _numbered(self, texts: np.ndarray) -> np.ndarray:
        codes, distinct = pd.factorize(texts, sort=True)
        if len(known := {*self.classes, *distinct}) > MAX_CLASSES:
            raise LimitError(
                f"The decisions have {len(known):,} different values, and at most {MAX_CLASSES} "
                "classes can be explained. Give classes, and not scores or probabilities."
            )
        if "" in known:
            raise InputError("One of the classes is the empty text. Give it a name.")
        self.classes += [name for name in distinct if name not in self.classes]
        return np.array([self.classes.index(name) for name in distinct])[codes]
