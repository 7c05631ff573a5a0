"""A table as one matrix of floats: a number as itself, a category as its code, a gap as NaN."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from corex.errors import InputError

UNSEEN = -1  # the code of a category that no rule can name


def as_text(value: object) -> str:
    """So that 1, 1.0 and "1" are one category, or one class."""
    if isinstance(value, Real) and not isinstance(value, bool | int | np.integer):
        return np.format_float_positional(float(value), trim="-")
    return str(value)


def texts_of(values: Iterable[object]) -> np.ndarray:
    """None where a value is missing."""
    codes, distinct = pd.factorize(pd.Series(values))
    return np.array([*map(as_text, distinct), None], object)[codes]


@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple | None = None  # as the table has them; None for numbers
    whole: bool = False  # it has only whole numbers

    @cached_property
    def codes(self) -> dict[str, int]:
        return {as_text(value): code for code, value in enumerate(self.categories or ())}

    @classmethod
    def of(cls, name: str, values: pd.Series, categorical: bool) -> Column:
        values = values.infer_objects()
        if categorical or pd.api.types.is_bool_dtype(values) or values.dtype.kind not in "iuf":
            return cls(name, tuple(sorted(values.dropna().unique().tolist(), key=as_text)))
        return cls(name, whole=bool((values.dropna() % 1 == 0).all()))

    def encoded(self, values: pd.Series) -> np.ndarray:
        if self.categories is not None:
            codes, distinct = pd.factorize(values)
            known = [self.codes.get(as_text(value), UNSEEN) for value in distinct]
            return np.array([*known, np.nan])[codes]
        try:
            numbers = pd.to_numeric(values).to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {self.name!r} must hold numbers ({error}).") from error
        if np.isinf(numbers).any():
            raise InputError(f"The column {self.name!r} holds infinity. Make that a missing value.")
        return numbers

    def decoded(self, numbers: np.ndarray) -> np.ndarray:
        if self.categories is None:
            return numbers
        known = np.array([*self.categories, np.nan], object)
        return known[np.nan_to_num(numbers, nan=-1).astype(int)]


class Columns(tuple[Column, ...]):
    @classmethod
    def of(cls, frame: pd.DataFrame, categorical: Collection[object] = ()) -> Columns:
        return cls(Column.of(str(name), own, name in categorical) for name, own in frame.items())

    def as_in(self, matrix: np.ndarray) -> Columns:
        """With only these rows to tell which numbers are whole."""
        whole = (np.nan_to_num(matrix) % 1 == 0).all(0) & self.numeric
        return Columns(replace(own, whole=bool(its)) for own, its in zip(self, whole, strict=True))

    @property
    def numeric(self) -> np.ndarray:
        return np.array([column.categories is None for column in self])

    def encoded(self, frame: pd.DataFrame) -> np.ndarray:
        """[row, column], by the columns' order."""
        pairs = zip(self, frame.items(), strict=True)
        return np.array([column.encoded(values) for column, (_, values) in pairs]).T

    def decoded(self, matrix: np.ndarray, like: pd.DataFrame) -> pd.DataFrame:
        """With the names of the table that it is `like` and, as far as they fit, its types."""
        named = {}
        for (name, kind), column, numbers in zip(like.dtypes.items(), self, matrix.T, strict=True):
            if column.categories is None and kind in (int, float) and not np.isnan(numbers).any():
                named[name] = numbers.astype(kind)  # a Series would take longer than the model
                continue
            values = pd.Series(column.decoded(numbers))
            named[name] = values if kind.kind in "biu" and values.hasnans else values.astype(kind)
        return pd.DataFrame(named)
