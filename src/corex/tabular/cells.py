"""A CSV column's cells as numbers, or else as text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from corex.errors import InputError

GAPS = ("", "?", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null")
# In a column of text these may be meant.
NUMERIC_GAPS = (*map(str.lower, GAPS), "-", "\N{EN DASH}", "\N{EM DASH}", ".", "none")
MOSTLY = 0.9
MANY = 20  # distinct values, which no one would mean as categories if they look like amounts
_SPACES = "[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}]"
_GROUPING = {".": f"(?:,|{_SPACES})", ",": rf"(?:\.|{_SPACES})"}
_NUMBER = {
    mark: rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    for mark, group in _GROUPING.items()
}
_CODE = r"-?(?:0|[1-9][0-9]{0,14})(?:[.,]0)?"
_AMOUNT = r"[-(]?[$€£¥]? ?-?[0-9][0-9., ]*(?:\)|-| ?[%$€£¥]| [a-z°µ/]{1,4})?|[-+]?inf(?:inity)?"


class Cells:
    """It works on the distinct ones."""

    def __init__(self, name: str, cells: pa.Array, lines: np.ndarray) -> None:
        self.name, self.lines = name, lines
        self.codes, distinct = pd.factorize(pd.array(cells, "string[pyarrow]"))
        self.texts = pd.Series(distinct).str.strip()
        self.present = ~self.texts.str.lower().isin(NUMERIC_GAPS).to_numpy(bool)
        self._signed = self.texts.str.replace("\N{MINUS SIGN}", "-")
        self.numbers = {
            mark: self._signed.str.fullmatch(pattern).to_numpy(bool) & self.present
            for mark, pattern in _NUMBER.items()
        }

    @property
    def is_numeric(self) -> bool:
        """With one mark or the other."""
        either = self.numbers["."] | self.numbers[","]
        return bool(either[self.codes].sum() > MOSTLY * self.present[self.codes].sum())

    def values(self, mark: str, categorical: bool) -> np.ndarray:
        """Of the types that pandas would give them, since a model may count on that."""
        written = ~self.texts.isin(GAPS).to_numpy(bool)
        given = self.texts[written]
        if len(given) and given.str.fullmatch("True|TRUE|true|False|FALSE|false").all():
            return self._filled(self.texts.str.lower() == "true", written, bool)
        if categorical:  # as codes, 01 is not 1, and 1.10 is not 1.1
            if len(given) and given.str.fullmatch(_CODE).all():
                return self._parsed(self.texts, written)
        elif self.present.any() and self.numbers[mark][self.present].all():
            bare = self._signed.str.replace(_GROUPING[mark], "", regex=True)
            return self._parsed(bare, self.present)
        else:
            self._check_is_text(mark)
        if len(given) > 1 and given.str.fullmatch("[A-Z]{2}").all():
            written |= (self.texts == "NA").to_numpy(bool)  # Namibia, among countries
        return self._filled(self.texts, written, object)

    def _check_is_text(self, mark: str) -> None:
        amounts = self._signed.str.fullmatch(_AMOUNT, case=False).sum()
        if self.is_numeric or MANY < self.present.sum() < amounts / MOSTLY:
            raise InputError(
                f"The column {self.name!r} has numbers, but "
                f"{self.place(self.present & ~self.numbers[mark])} is no plain number with the "
                f"decimal mark {mark!r}. Correct it, or give --categorical for that column."
            )

    def _parsed(self, texts: pd.Series, known: np.ndarray) -> np.ndarray:
        whole = known.all() and texts.str.fullmatch("[-+]?[0-9]{1,15}").all()
        numbers = texts.where(known, "nan").str.replace(",", ".").to_numpy(object).astype(float)
        return numbers.astype(int if whole else float)[self.codes]

    def _filled(self, values: pd.Series, known: np.ndarray, kind: type) -> np.ndarray:
        cells = np.where(known, values.to_numpy(object), np.nan)
        return cells.astype(kind if known.all() else object)[self.codes]

    def place(self, among: np.ndarray) -> str:
        """Of the first cell that is one of these distinct ones."""
        row = int(among[self.codes].argmax())
        return f"{self.texts[self.codes[row]][:40]!r} in line {self.lines[row]}"


def decimal_mark(columns: Sequence[Cells], delimiter: str) -> str:
    numeric = [own for own in columns if own.is_numeric]
    only = {
        mark: sum((own.numbers[mark] & ~own.numbers[other]).sum() for own in numeric)
        for mark, other in (".,", ",.")
    }
    if any(only.values()):
        return max(only, key=only.__getitem__)
    # Such as 1,234. Between commas or tabs, a point needs no second thought.
    doubtful = "[.,]" if delimiter == ";" else ","
    for own in numeric:
        if (unclear := own.numbers["."] & own.texts.str.contains(doubtful).to_numpy(bool)).any():
            raise InputError(
                f"In the column {own.name!r}, {own.place(unclear)} may have decimals or "
                "thousands. Give --decimal . or --decimal , for the decimal mark."
            )
    return "."
