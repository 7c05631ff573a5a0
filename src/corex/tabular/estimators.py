"""The extractors as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from corex.errors import InputError
from corex.settings import whole
from corex.table_settings import MAX_LITERALS
from corex.tabular import documents
from corex.tabular.columns import Columns, as_text, texts_of
from corex.tabular.extractors import native, pane, ranges, refne, trepan
from corex.tabular.firing import answers
from corex.tabular.grid import Clause
from corex.tabular.models import TableModel
from corex.tabular.task import Task


# As dataclasses for their constructors alone: scikit-learn prints and compares them its own way.
@dataclass(repr=False, eq=False)
class Extractor(ClassifierMixin, BaseEstimator):
    """Rules for what `model` says. Without a model, `y` is what it said."""

    queries: ClassVar[bool] = True
    model: Any = None
    _: KW_ONLY
    categorical: Sequence[Any] = ()
    random_state: int = 0

    def clauses(self, task: Task) -> list[Clause]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        frame, oracle = self._frame(X, reset=True), None
        if unknown := [own for own in self.categorical if own not in frame]:
            raise InputError(f"There is no column {unknown[0]!r} to take as categorical.")
        self.columns_ = Columns.of(frame, self.categorical)
        originals: dict[str, Any] = {}

        def texts(values: np.ndarray) -> np.ndarray:
            originals.update({as_text(own): own for own in pd.unique(values)})
            return texts_of(values)

        if self.model is not None:
            model = TableModel.of(self.model, arrays=not isinstance(X, pd.DataFrame))
            y = model.decide(frame)

            def oracle(rows: np.ndarray) -> np.ndarray:
                return texts(model.decide(self.columns_.decoded(rows, frame)))

        elif self.queries or y is None:
            lack = "y to be passed, but the target y is None and there is no model"
            need = "the model, which it queries" if self.queries else lack
            raise InputError(f"{type(self).__name__} requires {need}.")
        check_consistent_length(frame, y := column_or_1d(y, warn=True))
        check_classification_targets(y)
        task = Task(
            self.columns_, self.columns_.encoded(frame), texts(y), oracle, self.random_state
        )
        self.theory_ = task.grid.theory(self.clauses(task), task.classes)
        self.classes_ = np.unique(
            np.array(list(originals.values()), y.dtype if y.dtype.kind != "U" else str)
        )
        self.commonest_ = task.classes[np.bincount(task.labels).argmax()]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A row that no rule covers gets the commonest class."""
        check_is_fitted(self)
        matrix = self.columns_.encoded(self._frame(X, reset=False))
        labels = pd.Series(answers(self.theory_, self.columns_, matrix)[0].label, dtype=object)
        return self.classes_[
            pd.Index(texts_of(self.classes_)).get_indexer(labels.fillna(self.commonest_))
        ]

    @property
    def rules_(self) -> list[dict[str, Any]]:
        """As `corex rules --json` has them."""
        return documents.described(self.theory_)

    @property
    def prolog_(self) -> str:
        return documents.program(self.theory_)

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            X = check_array(
                X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False
            )
        elif X.empty or not X.columns.astype(str).is_unique:
            raise InputError("X needs some rows, and columns with different names.")
        validate_data(self, X, reset=reset, skip_check_array=True)
        return pd.DataFrame(X).infer_objects()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = self.model is None
        return tags


@dataclass(repr=False, eq=False, kw_only=True)
class NativeRules(Extractor):
    """A decision list of at most `max_literals` conditions. It needs no queries."""

    queries = False
    max_literals: int = native.LITERALS

    def clauses(self, task: Task) -> list[Clause]:
        return native.extract(task, whole("max-literals", self.max_literals, 1, MAX_LITERALS))


@dataclass(repr=False, eq=False, kw_only=True)
class C45Pane(Extractor):
    """`synthetic` random rows are added for each real one. A lower `confidence` prunes more."""

    synthetic: float = pane.SYNTHETIC
    confidence: float = pane.CONFIDENCE

    def clauses(self, task: Task) -> list[Clause]:
        confidence = _between("confidence", self.confidence, 0.001, 0.5)
        return pane.extract(task, _between("synthetic", self.synthetic, 0, 100), confidence)


@dataclass(repr=False, eq=False, kw_only=True)
class Refne(Extractor):
    """A rule is kept if the model agrees with it on this share, the `fidelity`, of new rows."""

    synthetic: float = refne.SYNTHETIC
    fidelity: float = refne.FIDELITY

    def clauses(self, task: Task) -> list[Clause]:
        fidelity = _between("fidelity", self.fidelity, 0, 1)
        return refne.extract(task, _between("synthetic", self.synthetic, 0, 100), fidelity)


@dataclass(repr=False, eq=False, kw_only=True)
class Trepan(Extractor):
    """At most `nodes` tests, each chosen on at least `min_sample` real and drawn rows."""

    nodes: int = trepan.NODES
    min_sample: int = trepan.MIN_SAMPLE
    beam: int = trepan.BEAM

    def clauses(self, task: Task) -> list[Clause]:
        nodes, beam = whole("nodes", self.nodes, 1, 500), whole("beam", self.beam, 1, 100)
        return trepan.extract(task, nodes, whole("min_sample", self.min_sample, 0, 10**6), beam)


@dataclass(repr=False, eq=False, kw_only=True)
class RxREN(Extractor):
    """Columns are pruned while the model keeps all but this share, the `tolerance`, of its say."""

    tolerance: float = ranges.TOLERANCE

    def clauses(self, task: Task) -> list[Clause]:
        return ranges.rxren(task, _between("tolerance", self.tolerance, 0, 1))


class RxNCM(RxREN):
    """Its ranges also span the rows that a column alone gets right."""

    def clauses(self, task: Task) -> list[Clause]:
        return ranges.rxncm(task, _between("tolerance", self.tolerance, 0, 1))


def _between(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise InputError(f"{name} is {value}. Give a number from {low} to {high}.")
    return value
