"""A finished batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from corex.batches.matrix import title
from corex.notebook import framed
from corex.tabular.comparison import ranking_lines
from corex.v1.batch_pb2 import RunLabel

FAILED, MISSED = 1, 3  # as exit codes; 2 is for bad input


@dataclass(frozen=True, repr=False)
class Batch:
    result: dict[str, Any]  # as in batch.json
    folder: Path

    @property
    def passed(self) -> bool:
        """Every run succeeded, and met every threshold."""
        return self.result["passed"]

    @property
    def exit_code(self) -> int:
        return 0 if self.passed else FAILED if self.result["tally"]["failed"] else MISSED

    @property
    def table(self) -> pd.DataFrame:
        return pd.read_parquet(self.folder / "table.parquet")

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return framed((self.folder / "report.html").read_text("utf-8"))

    def _lines(self) -> Iterator[str]:
        ranking, tally = self.result["ranking"], self.result["tally"]
        for row in self.result["runs"]:
            label = RunLabel(**{name: row[name] for name in RunLabel.DESCRIPTOR.fields_by_name})
            yield f"{row['run']}. {title(label)}: {_outcome(row)}"
        yield ""
        if ranking["mean_ranks"]:
            yield from ranking_lines("Ranking", ranking)
            if ranking["unranked"]:
                yield f"  Not ranked, for want of a run: {', '.join(ranking['unranked'])}."
        yield from filter(None, [ranking["note"]])
        yield (
            f"{'Passed' if self.passed else 'Not passed'}: of {len(self.result['runs'])} run(s), "
            f"{tally['passed']} passed, {tally['missed']} missed a threshold and "
            f"{tally['failed']} failed."
        )


def _outcome(row: dict[str, Any]) -> str:
    if row["status"] == "failed":
        return f"FAILED. {row['error']}"
    figures = f"fidelity {row['fidelity']:.3f} (majority {row['majority']:.3f})"
    shortcuts = f", {row['shortcuts']} shortcut(s)" * bool(row["shortcuts"])
    skipped = f", {row['skipped']} unreadable file(s) skipped" * bool(row["skipped"])
    missed = f" MISSED: {'; '.join(row['missed'].values())}." * bool(row["missed"])
    return f"{figures}{shortcuts}{skipped}.{missed}"
