"""The library's calls on tables. A table is a DataFrame, or a CSV or Parquet file."""

from pathlib import Path
from typing import Any

from corex.errors import InputError
from corex.output import TABLE_MODEL, TABLE_RULES, as_json, check_folder, write_folder
from corex.paths import PathLike
from corex.table_settings import check_method, table_options
from corex.tabular.extraction import TableRules, extract
from corex.tabular.mlp import FILE
from corex.tabular.models import TableModel
from corex.tabular.subjects import Table, subject_of, table_in
lazy from corex.protocol import train


def rules(
    table: Table,
    *,
    model: Any = None,
    method: str = "native",
    max_literals: int | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> TableRules:
    """Rules for a `model`, or for a column of its `predictions`, scored on held-out rows."""
    wishes = table_options(**options)
    check_method(method, max_literals, not wishes.predictions)
    if out is not None:
        check_folder(Path(out), TABLE_RULES)
    asked = None if model is None else TableModel.of(model)
    found = extract(subject_of(table_in(table, wishes, asked), wishes, asked), method, max_literals)
    if out is not None:
        found.save(out)
    return found


def fit_table(
    table: Table, out: PathLike, *, grid_search: bool = False, **options: Any
) -> dict[str, Any]:
    """Train a network on the column `labels`, by the paper's protocol."""
    if not (wishes := table_options(**options)).labels:
        raise InputError("A network needs true classes to learn. Give --labels.")
    check_folder(Path(out), TABLE_MODEL)
    model, result = train(table_in(table, wishes), wishes, grid_search)
    write_folder(
        Path(out), TABLE_MODEL, {TABLE_MODEL.index: as_json(result), FILE: model.to_bytes()}
    )
    return result
