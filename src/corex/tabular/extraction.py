"""One method on one subject: its rules, and their figures on the held-out rows."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from corex.induction.fidelity import effective_size, wilson
from corex.metrics import Shaken, as_numbers, measure
from corex.output import TABLE_RULES, as_json, write_folder
from corex.paths import PathLike
from corex.store import FORMAT
from corex.table_methods import EXTRACTORS
from corex.table_settings import check_method
from corex.tabular import documents
from corex.tabular.firing import answers
from corex.tabular.subjects import Subject
from corex.tabular.task import Task
from corex.v1.tables_pb2 import Score
from corex.v1.theory_pb2 import Metrics, Theory

PRINTED = 40  # rules


@dataclass(frozen=True, repr=False)
class TableRules:
    result: dict[str, Any]  # as in rules.json
    prolog: str

    @property
    def rules(self) -> list[dict[str, Any]]:
        return self.result["rules"]

    @property
    def metrics(self) -> dict[str, Any]:
        return self.result["metrics"]

    @property
    def files(self) -> dict[str, bytes]:
        return {TABLE_RULES.index: as_json(self.result), "rules.pl": self.prolog.encode()}

    def save(self, folder: PathLike) -> None:
        write_folder(Path(folder), TABLE_RULES, self.files)

    def __repr__(self) -> str:
        lines = [f"{number}. {rule['text']}" for number, rule in enumerate(self.rules, 1)]
        if len(lines) > PRINTED:
            lines[PRINTED - 1 : -1] = [f"... and {len(lines) - PRINTED:,} more, which --json has."]
        fidelity = self.result["fidelity"]
        figures = (
            f"{name.replace('_', ' ')} {'unknown' if value is None else f'{round(value, 3):g}'}"
            for name, value in self.metrics.items()
        )
        return "\n".join(
            [
                *(
                    ["The first rule that holds decides.", *lines]
                    if lines
                    else ["No rule was found."]
                ),
                "",
                f"Held-out fidelity {fidelity['held_out']:.3f} (95% interval "
                f"{fidelity['interval'][0]:.3f} to {fidelity['interval'][1]:.3f}); majority "
                f"{fidelity['majority']:.3f}; fit {fidelity['fit']:.3f}.",
                f"On {len(self.result['held_out_rows']):,} held-out rows: {', '.join(figures)}.",
                *self.result["notes"],
            ]
        )


def learned(subject: Subject, method: str, max_literals: int | None = None) -> Theory:
    check_method(method, max_literals, bool(subject.oracle))
    options = {} if max_literals is None else {"max_literals": int(max_literals)}
    fit = ~subject.held_out
    task = Task(
        subject.columns, subject.matrix[fit], subject.decided[fit], subject.oracle, subject.seed
    )
    clauses = pkgutil.resolve_name(EXTRACTORS[method])(task, **options)
    return task.grid.theory(clauses, task.classes)


def metrics_of(subject: Subject, theory: Theory) -> Metrics:
    own, shaken = subject.held_out, None
    said, _ = answers(theory, subject.columns, subject.matrix[own])
    if noisy := subject.noisy:
        shaken = Shaken(
            noisy.among, answers(theory, subject.columns, noisy.matrix)[0].label, noisy.decided
        )
    truth = None if subject.truth is None else subject.truth[own]
    classes = {
        *subject.classes,
        *subject.decided,
        *(() if subject.truth is None else subject.truth),
    } - {None}
    return measure(theory.rules, classes, said, subject.decided[own], truth, shaken)


def extract(subject: Subject, method: str, max_literals: int | None) -> TableRules:
    theory = learned(subject, method, max_literals)
    said, deciding = answers(theory, subject.columns, subject.matrix)
    held_out, agrees = subject.held_out, said.label == subject.decided
    rules = documents.described(theory)
    for split, among in (("fit", ~held_out), ("held_out", held_out)):
        counts = (
            np.bincount(deciding[own] + 1, minlength=len(rules) + 1)[1:]
            for own in (among, among & agrees)
        )
        for rule, decides, right in zip(rules, *counts, strict=True):
            rule.setdefault("coverage", {})[split] = {"decides": int(decides), "agrees": int(right)}
    rate = float(agrees[held_out].mean())
    interval = wilson(rate, effective_size(agrees[held_out], subject.groups[held_out]))
    one_class = ["The model gives one class on every row."] * (len({*subject.decided}) == 1)
    result = {
        "format": FORMAT,
        "method": method,
        "metrics": as_numbers(metrics_of(subject, theory)),
        "fidelity": {
            "held_out": rate,
            "interval": list(map(float, interval)),
            "fit": float(agrees[~held_out].mean()),
            "majority": subject.majority,
        },
        "columns": {
            own.name: "number" if own.categories is None else "category" for own in subject.columns
        },
        "notes": subject.notes + one_class,
        "rules": rules,
        "held_out_rows": subject.numbers[held_out].tolist(),
    }
    return TableRules(result, documents.program(theory))


def scores_of(name: str, subject: Subject, methods: list[str]) -> list[Score]:
    size = (
        f"Held out: {subject.held_out.sum():,}. Always giving the commonest class there has a "
        f"fidelity of {subject.majority:.3f}."
    )
    return [
        Score(
            subject=name,
            method=method,
            metrics=metrics_of(subject, learned(subject, method)),
            notes=[size, *subject.notes],
        )
        for method in methods
    ]
