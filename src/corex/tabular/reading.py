"""From the bytes of a CSV or Parquet file, perhaps gzipped, to a table."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corex.errors import InputError, LimitError, summary
from corex.tabular.cells import Cells, decimal_mark

MAX_BYTES, MAX_CELLS, MAX_COLUMNS = 256 * 2**20, 20_000_000, 1000
DELIMITERS = ",;\t|"
SNIFFED_ROWS, CELLS_AT_ONCE = 200, 2000
_INDEX = re.compile(r"|Unnamed: 0(\.\d+)?|__index_level_\d+__")  # as pandas saves its own
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d\s*")
Row = tuple[int, list[str]]  # with its line


def read_table(data: bytes, categorical: Collection[str] = (), decimal: str = "") -> pd.DataFrame:
    """A `categorical` column keeps its cells as they are written."""
    if decimal not in ("", ".", ","):
        raise InputError(f"--decimal is {decimal[:20]!r}. Give a point or a comma.")
    _check_bytes(len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"The table's gzip is damaged ({summary(error)}).") from error
        _check_bytes(len(data))
    if data.startswith(b"PK\x03\x04"):
        raise InputError("The table is a zip or a workbook. Unpack it, or save the sheet as CSV.")
    if data.startswith(b"PAR1"):
        return _parquet(data)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"The table is neither Parquet nor text in UTF-8 (see its byte {error.start:,}). "
            'Save it as "CSV UTF-8".'
        ) from error
    return _csv(unicodedata.normalize("NFC", text), categorical, decimal)


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"The table has more than {MAX_BYTES:,} bytes. Give a sample of its rows.")


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise LimitError(
            f"A table has at most {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells, and this one "
            "has more. Give fewer columns, or a sample of its rows."
        )


def _parquet(data: bytes) -> pd.DataFrame:
    try:
        plain = pq.ParquetFile(pa.BufferReader(data))
        schema, about = plain.schema_arrow, plain.metadata
        check_size(about.num_rows, about.num_columns)
        _check_bytes(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        if nested := [own.name for own in schema if pa.types.is_nested(own.type)]:
            raise InputError(f"The column {nested[0]!r} holds lists or records. Leave it out.")
        _check_names(schema.names)
        # As dictionaries, so that a text that is repeated takes its space only once.
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=schema.names).read()
        frame = table.to_pandas(ignore_metadata=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"The Parquet file cannot be read ({summary(error)}).") from error
    for own in schema:
        if pa.types.is_decimal(own.type):
            frame[own.name] = frame[own.name].astype(float)
        elif frame[own.name].dtype == "category" and not pa.types.is_dictionary(own.type):
            frame[own.name] = frame[own.name].astype(object)
    return frame[[name for name in frame if not _INDEX.fullmatch(name)]]


def _csv(text: str, categorical: Collection[str], decimal: str) -> pd.DataFrame:
    delimiter = max(DELIMITERS, key=lambda own: _regularity(text[: 2**20], own))
    # One row of them would fill the memory. Twice the cells, for decimal commas in quotes.
    check_size(text.count(delimiter) // 2, 1)
    try:
        names, rows = _body(_rows(text, delimiter, strict=True))
        lines, cells = _gathered(rows, len(names))
    except csv.Error as error:
        raise InputError(
            f"The table is no CSV ({error}). Check its quotes, and that its cells are between "
            "commas, semicolons or tabs."
        ) from error
    columns = [Cells(name, cells[n :: len(names)], lines) for n, name in enumerate(names)]
    # Spreadsheets add empty columns, and pandas and R a first one with the rows' names.
    if stray := [n for n, own in enumerate(columns) if n and not own.name and own.present.any()]:
        raise InputError(f"Column {stray[0] + 1} has values, but no name in the header. Name it.")
    columns = [own for own in columns if not _INDEX.fullmatch(own.name)]
    mark = decimal or decimal_mark([x for x in columns if x.name not in categorical], delimiter)
    return pd.DataFrame({own.name: own.values(mark, own.name in categorical) for own in columns})


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
    """Without those that are empty, or only dashes."""
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes 4x
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        yield from ((reader.line_num, row) for row in reader if "".join(row).strip("- \t"))
    except csv.Error as error:
        if strict:
            raise csv.Error(f"line {reader.line_num}: {error}") from error


def _regularity(text: str, delimiter: str) -> tuple[float, bool, int]:
    """The share of rows with its commonest width, since a wrong one cuts a quoted cell into more.

    Commas lose a tie, since numbers and names have them.
    """
    widths = Counter(len(row) for _, row in islice(_rows(text, delimiter), SNIFFED_ROWS))
    width, count = max(widths.items(), key=lambda own: own[::-1], default=(0, 0))
    return count / widths.total() if width > 1 else 0, delimiter != ",", width


def _body(rows: Iterator[Row]) -> tuple[list[str], Iterator[Row]]:
    start = list(islice(rows, SNIFFED_ROWS))
    filled = [sum(map(bool, map(str.strip, row))) for _, row in start]
    if max(filled, default=0) < 2 or len(start) < 2:
        raise InputError(
            "The file holds no table. Give a header and rows of two or more columns, between "
            "commas, semicolons or tabs."
        )
    usual = max(int(np.median(filled)), 2)

    def is_header(index: int) -> bool:
        """A title has fewer cells than the rows. So may a header, by one, above numbers."""
        below = start[min(index + 1, len(start) - 1)][1]
        above_numbers = filled[index] > 1 and any(map(_NUMBER.fullmatch, below))
        return filled[index] + (above_numbers or not start[index][1][0].strip()) >= usual

    first = next(filter(is_header, range(len(start))))
    line, header = start[first]
    names = [name.strip() for name in header]
    if all(map(_NUMBER.fullmatch, names)) and names != [*map(str, range(len(names)))]:
        raise InputError(f"Line {line} has only numbers, and no header is above it. Add one.")
    below = [row for _, row in start[first + 1 :]]
    if {len(row) for row in below} == {len(names) + 1} and any(row[-1].strip() for row in below):
        if len({row[0] for row in below}) < len(below):
            raise InputError(f"The rows have one more cell than the header in line {line}.")
        names.insert(0, "")  # R's write.table has no cell above the rows' names
    _check_names(list(filter(None, names)))
    return names, _even(chain(start[first + 1 :], rows), start[first], names)


def _even(rows: Iterator[Row], header: Row, names: list[str]) -> Iterator[Row]:
    """Each with one cell for each name."""
    width, named = len(names), max(index for index, name in enumerate(names) if name) + 1
    for number, row in rows:
        if row == header[1]:  # as in files that were joined
            continue
        if len(row) != width:
            if len(row) < named or any(map(str.strip, row[width:])):
                raise InputError(
                    f"Line {number} has {len(row)} cells, and the header in line {header[0]} has "
                    f"{width}. Correct or remove that line."
                )
            row = (row + [""] * width)[:width]
        yield number, row


def _gathered(rows: Iterator[Row], width: int) -> tuple[np.ndarray, pa.Array]:
    """The lines, and the cells row by row. Python's own texts take ten times the space."""
    lines, cells, count = [], [], 0
    while part := list(islice(rows, CELLS_AT_ONCE // width + 1)):
        check_size(count := count + len(part), width)
        lines.append(np.array([line for line, _ in part]))
        cells.append(pa.array([cell for _, row in part for cell in row], pa.string()))
    if not count:
        raise InputError("The table has a header, and no rows.")
    return np.concatenate(lines), pa.concat_arrays(cells)


def _check_names(names: list[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"Two columns are called {twice[0]!r}. Give the table a header with a name for each."
        )
