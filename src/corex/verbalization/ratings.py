"""The raters' forms, as mean ranks and agreement."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import krippendorff
import numpy as np

from corex.errors import InputError, LimitError
from corex.store import Store, check_format
from corex.v1.verbalization_pb2 import (
    Ratings,
    RatingsFile,
    ReadRatingsRequest,
    ReadRatingsResponse,
    SheetKey,
)
from corex.verbalization.sheet import ITEM, LETTERS, MAX_ITEMS, RATER

MAX_BYTES = 2**20
MAX_RATERS = 1000
Row = tuple[int, list[str]]  # a line's number, and its cells


def read_ratings(request: ReadRatingsRequest, store: Store) -> ReadRatingsResponse:
    return ReadRatingsResponse(ratings=score(request))


def score(request: ReadRatingsRequest) -> Ratings:
    kinds = _kinds(request.key)
    if sum(len(file.content) for file in request.files) > MAX_BYTES:
        raise LimitError(f"The forms have more than {MAX_BYTES:,} bytes. Give the CSV files alone.")
    items = {item.id.casefold(): index for index, item in enumerate(request.key.items)}
    raters: dict[str, np.ndarray] = {}  # [item, kind]
    for file in request.files:
        if not (rankings := list(_rankings(file, len(kinds)))):
            raise InputError(f"{file.name} holds no ranks. Give only forms that are filled in.")
        for place, rater, item, ranks in rankings:
            if (index := items.get(item.casefold())) is None:
                raise InputError(
                    f"{place} has the item {item[:40]!r}, and this key is for "
                    f"{request.key.items[0].id} and the like. Give the key of the raters' sheet."
                )
            own = raters.setdefault(rater.casefold(), np.full((len(items), len(kinds)), np.nan))
            if not np.isnan(own[index]).all():
                raise InputError(
                    f"{place} has a second ranking of {item} by {rater[:80]!r}. "
                    "Remove one, or give each rater a name of their own."
                )
            own[index, [kinds.index(kind) for kind in request.key.items[index].kinds]] = ranks
            if len(raters) > MAX_RATERS:
                raise LimitError(f"The forms name more than {MAX_RATERS:,} raters. Give fewer.")
    if not raters:
        raise InputError("There is no form. Give those that the raters have filled in.")
    return _scores(np.stack(list(raters.values())), kinds)


def _kinds(key: SheetKey) -> list[str]:
    kinds = sorted(set(key.items[0].kinds)) if key.items else []
    ids = {item.id.casefold() for item in key.items}
    if not (
        2 <= len(kinds) <= len(LETTERS)
        and len(ids) == len(key.items) <= MAX_ITEMS
        and all(sorted(item.kinds) == kinds for item in key.items)
    ):
        raise InputError("The key is not that of a sheet. Give its key.json, unchanged.")
    check_format(key.format, "The key")
    return kinds


def _scores(ranks: np.ndarray, kinds: Sequence[str]) -> Ratings:
    """`ranks` is [rater, item, kind]. As in the paper, each explanation of an image is a unit."""
    given = ~np.isnan(ranks[..., 0])
    means = np.nanmean(ranks, (0, 1))
    ratings = Ratings(raters=len(ranks), rankings=given.sum())
    for index in np.argsort(-means, kind="stable"):
        ratings.kinds.add(kind=kinds[index], mean_rank=means[index])
    if (given.sum(0) > 1).any():
        units = ranks.reshape(len(ranks), -1)
        ratings.alpha = krippendorff.alpha(units, level_of_measurement="ordinal")
    return ratings


def _rankings(file: RatingsFile, count: int) -> Iterator[tuple[str, str, str, list[int]]]:
    """Each with its place, rater and item. A rater's name holds until the next one."""
    columns, rows = _table(file, [RATER, ITEM, *LETTERS[:count].lower()])
    rater = ""
    for line, cells in rows:
        name, item, *texts = (cells[column] if column < len(cells) else "" for column in columns)
        rater, place = name or rater, f"Line {line} of {file.name}"
        if any(texts) and item.casefold() != ITEM:
            ranks = [int(m[1]) if (m := re.fullmatch(r"(\d\d?)([.,]0*)?", t)) else 0 for t in texts]
            if sorted(ranks) != list(range(1, count + 1)):
                raise InputError(
                    f"{place} has the ranks {', '.join(repr(text[:20]) for text in texts)}. "
                    f"Give each of 1 to {count} once, or leave all of them empty."
                )
            yield place, rater or file.name, item, ranks
        elif item.casefold() == ITEM:  # the header of another form that was pasted below
            rater = ""


def _table(file: RatingsFile, header: list[str]) -> tuple[list[int], list[Row]]:
    """Where the columns of the header are, and the rows below it."""
    text = file.content.decode("utf-8-sig", "backslashreplace")
    for delimiter in ",;\t":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        try:
            rows = [
                (reader.line_num, [cell.strip() for cell in cells])
                for cells in reader
                if any(cells)
            ]
        except csv.Error:
            continue
        for index, (_, cells) in enumerate(rows):
            names = [cell.casefold() for cell in cells]
            if all(names.count(name) == 1 for name in header):
                return [names.index(name) for name in header], rows[index + 1 :]
    raise InputError(
        f"{file.name} has no line with the columns {RATER}, {ITEM} and A to {header[-1].upper()}. "
        "Give the form of this sheet, saved as CSV in UTF-8."
    )
