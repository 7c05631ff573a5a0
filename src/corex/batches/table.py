"""The stage that writes a batch's table."""

import codecs
import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from corex.batches.columns import COUNTS, FIGURES, figures_of, misses
from corex.batches.matrix import folders_of
from corex.batches.standings import standings
from corex.errors import InputError
from corex.metrics import NAMES
from corex.output import BATCH, as_json
from corex.store import FORMAT, Store
from corex.tabular.comparison import diagram
from corex.tabular.ranking import ALPHA
from corex.tabular.stage import stored
from corex.v1.batch_pb2 import Ledger, RunLabel, Tally, Threshold
from corex.v1.verbalization_pb2 import TabulateRequest, TabulateResponse
from corex.verbalization.result import document
from corex.verbalization.views.rendering import render

Row = dict[str, Any]
_SCHEMA = pa.schema(
    {"run": pa.int64()}
    | dict.fromkeys([*RunLabel.DESCRIPTOR.fields_by_name, "status", "missed"], pa.string())
    | {name: pa.int64() if name in COUNTS else pa.float64() for name in FIGURES}
    | dict.fromkeys(["rule_text", "shortcut_text", "error", "folder"], pa.string())
)


def tabulate(request: TabulateRequest, store: Store) -> TabulateResponse:
    ledger = store.get_message(request.ledger, Ledger)
    if any(own.column not in FIGURES for own in ledger.thresholds) or not ledger.entries:
        raise InputError("The ledger has no run, or a threshold on no column. Check the request.")
    folders = folders_of([entry.label for entry in ledger.entries])
    rows: list[Row] = [
        {"run": number} | _row(entry, folder, ledger.thresholds)
        for number, (entry, folder) in enumerate(zip(ledger.entries, folders, strict=True), 1)
    ]
    tally = Tally(**Counter(row["status"] for row in rows))
    result = {
        "format": FORMAT,
        "passed": tally.passed == len(rows),
        "tally": document(tally),
        "thresholds": [document(own) for own in ledger.thresholds],
        "ranking": standings(ledger.entries),
        "runs": rows,
    }
    table = pa.Table.from_pylist(list(map(_flat, rows)), _SCHEMA)
    report = render(
        "batch.html", result=result, metrics=NAMES, counts=COUNTS, alpha=ALPHA, diagram=diagram
    )
    contents = as_json(result), _csv(table), _parquet(table), report.encode()
    documents = stored(dict(zip(BATCH.files, contents, strict=True)), store)
    return TabulateResponse(documents=documents, tally=tally)


def _row(entry: Ledger.Entry, folder: str, thresholds: Sequence[Threshold]) -> Row:
    succeeded = entry.HasField("appraisal")
    figures = figures_of(entry.appraisal) if succeeded else dict.fromkeys(FIGURES)
    missed = dict(misses(figures, thresholds)) if succeeded else {}
    return {
        **document(entry.label),
        "contrast": entry.label.contrast or None,
        "status": "missed" if missed else "passed" if succeeded else "failed",
        "missed": missed,
        **figures,
        "rule_text": list(entry.appraisal.rule_sentences),
        "shortcut_text": list(entry.appraisal.shortcut_sentences),
        "error": None if succeeded else entry.error,
        "folder": folder if succeeded else None,
        "job": entry.job or None,
    }


def _flat(row: Row) -> Row:
    return row | {
        "missed": "; ".join(row["missed"].values()) or None,
        "rule_text": " ".join(row["rule_text"]) or None,
        "shortcut_text": " ".join(row["shortcut_text"]) or None,
    }


def _csv(table: pa.Table) -> bytes:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    inert = [
        pc.replace_substring_regex(own, r"^[=+\-@\t\r]", r"'\0") if own.type == pa.string() else own
        for own in table.columns
    ]
    stream = io.BytesIO()
    stream.write(codecs.BOM_UTF8)  # without which Excel misreads UTF-8
    pyarrow.csv.write_csv(pa.table(inert, table.column_names), stream)
    return stream.getvalue()


def _parquet(table: pa.Table) -> bytes:
    stream = io.BytesIO()
    pq.write_table(table, stream)
    return stream.getvalue()
