"""Signs that a table is not what its user takes it for."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pandas as pd

from corex.errors import InputError
from corex.tabular.columns import Columns, as_text, texts_of
from corex.tabular.grid import OTHER
from corex.tabular.models import TableModel

MIN_RUNNING = 50  # rows


def column_notes(frame: pd.DataFrame, columns: Columns) -> Iterator[str]:
    for own in columns:
        if own.categories and len(own.categories) > OTHER:
            yield (
                f"The column {own.name!r} has {len(own.categories):,} different texts, and rules "
                f"can name only its {OTHER} commonest. If it holds ids or dates, ignore it."
            )
        elif own.categories:
            yield from twin_notes(f"The column {own.name!r} has", map(as_text, own.categories))
        elif (
            own.whole
            and len(values := frame[own.name]) >= MIN_RUNNING
            and values.is_unique
            and values.is_monotonic_increasing
        ):
            yield f"The column {own.name!r} only counts up, as an id does. If it is one, ignore it."


def twin_notes(start: str, texts: Iterable[str]) -> Iterator[str]:
    seen: dict[str, str] = {}
    for text in texts:
        plain = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        if (twin := seen.setdefault(plain, text)) != text:
            yield f"{start} both {twin!r} and {text!r}, which count as different."
            return


def unknown_categories(frame: pd.DataFrame, model: TableModel) -> Iterator[str]:
    for name, known in model.categories.items():
        texts = pd.Series(texts_of(frame[name]), dtype=object).dropna()
        if len(new := texts[~texts.isin(known)]):
            rows = f"{len(new):,} rows, such as {new.iloc[0]!r}"
            finding = f"The model does not know the {name!r} of {rows}."
            if 2 * len(new) > len(texts):
                raise InputError(f"{finding} Write them as it does, such as {known[:1]}.")
            yield f"{finding} It takes them for none of its categories."


def check_classes(predictions: np.ndarray) -> None:
    classes = pd.unique(predictions)
    if all(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", own) for own in classes) and (
        scores := [own for own in classes if re.search("[.,]", own)]
    ):
        raise InputError(
            f"The predictions are numbers such as {scores[0]}. Give classes, and not scores. If "
            "these are the classes' names, give --categorical for that column."
        )


def naming_note(labels: Collection[str], classes: Collection[str]) -> str:
    """If each side has a class that the other lacks, the two do not name them alike."""
    if (own := {*labels} - {*classes}) and (its := {*classes} - {*labels}):
        return (
            f"The label {min(own)!r} is no class of the model, and its class {min(its)!r} is no "
            "label. So correctness is unknown. Have both name the classes alike."
        )
    return ""
