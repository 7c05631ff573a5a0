"""A comparison of methods, as JSON and as a report."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
import scikit_posthocs
from matplotlib.figure import Figure

from corex.errors import InputError
from corex.metrics import LOWER_IS_BETTER, NAMES, as_numbers
from corex.notebook import framed
from corex.output import COMPARISON, as_json, write_folder
from corex.paths import PathLike
from corex.store import FORMAT
from corex.tabular.ranking import ALPHA, MAX_METHODS, ranking
from corex.v1.tables_pb2 import Score
from corex.verbalization.figures.canvas import STYLE
from corex.verbalization.views.rendering import render

MAX_SUBJECTS = 200


@dataclass(frozen=True, repr=False)
class Comparison:
    result: dict[str, Any]  # as in comparison.json
    report: str

    @classmethod
    def of(cls, scores: Sequence[Score]) -> Comparison:
        methods, subjects = {own.method for own in scores}, {own.subject for own in scores}
        if not (2 <= len(methods) <= MAX_METHODS and len(subjects) <= MAX_SUBJECTS):
            raise InputError(
                f"A comparison takes 2 to {MAX_METHODS} methods, on up to {MAX_SUBJECTS} data sets."
            )
        listed = [
            {"subject": x.subject, "method": x.method, "metrics": as_numbers(x.metrics)}
            for x in scores
        ]
        notes = {own.subject: list(own.notes) for own in scores if own.notes}
        result = {"format": FORMAT, "scores": listed, "notes": notes} | ranking(scores)
        report = render(
            "comparison.html",
            result=result,
            names=NAMES,
            lower=LOWER_IS_BETTER,
            alpha=ALPHA,
            diagram=diagram,
        )
        return cls(result, report)

    @property
    def files(self) -> dict[str, bytes]:
        return {COMPARISON.index: as_json(self.result), "report.html": self.report.encode()}

    def save(self, folder: PathLike) -> None:
        write_folder(Path(folder), COMPARISON, self.files)

    def __repr__(self) -> str:
        overall = [("Overall", self.result["overall"])] * bool(self.result["overall"])
        tests = (*self.result["subjects"].items(), *overall)
        return "\n".join(line for name, test in tests for line in ranking_lines(name, test))

    def _repr_html_(self) -> str:
        return framed(self.report)


def ranking_lines(name: str, test: dict[str, Any]) -> Iterator[str]:
    ranks = ", ".join(f"{method} {rank:.2f}" for method, rank in test["mean_ranks"].items() if rank)
    yield f"{name}: mean ranks {ranks}."
    if test["p"] is not None:
        yield f"  Friedman's chi-square {test['chi_square']:.3f}, p = {test['p']:.2g}."


def diagram(test: dict[str, Any]) -> str:
    """The critical-difference plot, as the source of an image."""
    with matplotlib.rc_context(STYLE):
        figure, stream = Figure((8, 0.9 + 0.2 * len(test["mean_ranks"]))), io.BytesIO()
        scikit_posthocs.critical_difference_diagram(
            test["mean_ranks"],
            pd.DataFrame(test["nemenyi"]),
            alpha=ALPHA,
            ax=figure.add_subplot(),
            label_fmt_left="{label} ({rank:.2f})  ",
            label_fmt_right="  ({rank:.2f}) {label}",
            color_palette=dict.fromkeys(test["mean_ranks"], "#0064a0"),
        )
        figure.savefig(stream, format="png", dpi=150, bbox_inches="tight")
    return f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
