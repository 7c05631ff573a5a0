"""What rules are to be found for: rows with a model's decisions, of which some are held out."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from corex.errors import InputError
from corex.paths import PathLike, read_file
from corex.table_settings import split_of
from corex.tabular.columns import Columns, texts_of
from corex.tabular.doubts import (
    check_classes,
    column_notes,
    naming_note,
    twin_notes,
    unknown_categories,
)
from corex.tabular.models import TableModel
from corex.tabular.reading import MAX_BYTES, check_size, read_table
from corex.tabular.task import Oracle
from corex.v1.tables_pb2 import TableOptions

type Table = PathLike | pd.DataFrame
NOISE = 0.1  # of each numeric column's standard deviation
MIN_ROWS = 10


class Noisy(NamedTuple):
    among: np.ndarray  # indices into the held-out rows
    matrix: np.ndarray
    decided: np.ndarray


@dataclass
class Subject:
    columns: Columns
    matrix: np.ndarray
    decided: np.ndarray
    truth: np.ndarray | None
    groups: np.ndarray
    held_out: np.ndarray
    numbers: np.ndarray  # of its rows, in the user's table
    seed: int
    oracle: Oracle | None = None
    noisy: Noisy | None = None
    classes: Sequence[str] = ()  # that the model knows, whether or not it gives them
    notes: list[str] = field(default_factory=list)

    @property
    def majority(self) -> float:
        """The share of the held-out rows that have the commonest decision."""
        return float(pd.Series(self.decided[self.held_out]).value_counts(normalize=True).max())


def table_in(
    table: Table | bytes, options: TableOptions, model: TableModel | None = None
) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table.rename(columns=str)
    if not isinstance(table, bytes | str | os.PathLike):
        raise InputError(f"The table is a {type(table).__name__}. Give a DataFrame, or a file.")
    as_texts = [*options.categorical, *options.ignore, options.labels, options.predictions]
    data = table if isinstance(table, bytes) else read_file(table, MAX_BYTES + 1)
    return read_table(data, [*as_texts, *(model.categories if model else ())], options.decimal)


def subject_of(frame: pd.DataFrame, options: TableOptions, model: TableModel | None) -> Subject:
    if (model is None) == (not options.predictions):
        raise InputError(
            "Give either the model, with --model, or its decisions, with --predictions."
        )
    frame, notes = frame.reset_index(drop=True), []
    candidates = candidate_columns(frame, options)
    if options.predictions:
        if (unknown := frame[options.predictions].isna()).any():
            notes.append(f"Rows without a prediction were left out: {unknown.sum():,}.")
        frame = frame[~unknown]
    if len(frame) < MIN_ROWS:
        raise InputError(f"The table has only {len(frame)} usable rows. Give {MIN_ROWS} or more.")
    names = list(model.columns) if model and len(model.columns) else candidates
    if lacking := [name for name in names if name not in candidates]:
        raise InputError(
            f"The model needs the column {lacking[0]!r}. Add it, or do not leave it out."
        )
    features = frame[names]
    notes += unknown_categories(frame, model) if model else ()
    decided = texts_of(model.decide(features) if model else frame[options.predictions])
    if options.predictions not in ("", *options.categorical):
        check_classes(decided)
    truth = texts_of(frame[options.labels]) if options.labels else None
    # Rows that differ only in what neither the model nor the rules see, such as an id, are equal.
    telling = [*names, *(own for own in candidates if model and own in model.dropped)]
    groups, held_out = split(frame[telling], decided if truth is None else truth, options)
    columns = Columns.of(features, [*options.categorical, *(model.categories if model else ())])
    matrix, numbers = columns.encoded(features), frame.index.to_numpy()
    columns = columns.as_in(matrix[~held_out])
    subject = Subject(columns, matrix, decided, truth, groups, held_out, numbers, options.seed)
    if model:
        subject.oracle = lambda rows: texts_of(model.decide(columns.decoded(rows, features)))
        subject.classes = model.classes
        if (rows := _with_noise(subject)) is not None:
            subject.noisy = Noisy(np.arange(len(rows)), rows, subject.oracle(rows))
    classes = sorted({*decided, *subject.classes})
    if truth is not None and (note := naming_note({*truth} - {None}, classes)):
        subject.truth = None
        notes.append(note)
    subject.notes = [
        *notes,
        *twin_notes("The classes have", classes),
        *column_notes(frame, columns),
    ]
    return subject


def candidate_columns(frame: pd.DataFrame, options: TableOptions) -> list[str]:
    """All that are no labels, no predictions and not ignored."""
    check_size(*frame.shape)
    if not frame.columns.is_unique:
        raise InputError("Two of the table's columns have one name. Rename one.")
    aside = [*filter(None, (options.predictions, options.labels)), *options.ignore]
    for name in (*aside, *options.categorical):
        if name not in frame:
            folded = {own.casefold(): own for own in frame}
            close = difflib.get_close_matches(name.casefold(), folded, 3, 0)
            names = ", ".join(repr(folded[own]) for own in close)
            raise InputError(f"The table has no column {name!r}. The nearest names are {names}.")
    if not (candidates := [name for name in frame if name not in aside]):
        raise InputError("No column is left for the rules. Ignore fewer.")
    return candidates


def split(
    rows: pd.DataFrame, classes: np.ndarray, options: TableOptions
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group of equal rows, and whether it is held out: the same share of each class."""
    settings = split_of(options)
    share, random = settings.holdout, np.random.default_rng(settings.seed)
    groups = rows.groupby(list(rows), dropna=False, sort=False, observed=True).ngroup().to_numpy()
    _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    order = random.permutation(len(sizes))
    table = pd.DataFrame(
        {"size": sizes[order], "class": pd.factorize(classes)[0][first[order]]}, order
    )
    by_class = table.groupby("class")["size"]
    # A group is held out if its middle falls within the share, and if it is not all of its class.
    total, end = by_class.transform("sum"), by_class.cumsum()
    chosen = ((end - table["size"] / 2 < share * total) & (end < total)).sort_index().to_numpy()
    if not chosen.any():
        raise InputError(
            f"No {share:.0%} of these rows can be held out, since equal rows stay on one side and "
            f"they make only {len(sizes)} groups, in {by_class.ngroups:,} classes. Give "
            "more different rows, and classes that are no scores."
        )
    return groups, chosen[groups]


def _with_noise(subject: Subject) -> np.ndarray | None:
    """The held-out rows, unless no column has numbers. Whole numbers stay whole."""
    fit, rows = subject.matrix[~subject.held_out], subject.matrix[subject.held_out]
    if not (scale := np.ma.masked_invalid(fit).std(0).filled(0) * subject.columns.numeric).any():
        return None
    random = np.random.default_rng(subject.seed)
    noisy = rows + NOISE * scale * random.standard_normal(rows.shape)
    # Rounded by chance, since plain rounding would undo all noise on small numbers.
    whole = np.floor(noisy + random.random(rows.shape))
    noisy = np.where([own.whole for own in subject.columns], whole, noisy)
    return noisy.clip(np.fmin.reduce(subject.matrix), np.fmax.reduce(subject.matrix))
