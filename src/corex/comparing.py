"""`corex.compare`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from corex import pipeline, stages
from corex.desk import Desk
from corex.errors import InputError
from corex.local import LocalRunner, finish
from corex.output import COMPARISON, check_folder
from corex.paths import PathLike, printable
from corex.progress import Progress
from corex.runs import Run
from corex.table_settings import METHODS, distinct_names, methods_of, table_options
from corex.tabular.comparison import Comparison
from corex.tabular.extraction import scores_of
from corex.tabular.models import TableModel
from corex.tabular.ranking import scores_in
from corex.tabular.subjects import Table, subject_of, table_in
from corex.v1.induction_pb2 import ScoreMethodsRequest
from corex.v1.tables_pb2 import Score, TableOptions
lazy from corex.protocol import train


def compare(
    tables: Any = (),
    *,
    models: Any = (),
    runs: Any = (),
    scores: Table | None = None,
    methods: str | Iterable[str] = METHODS,
    grid_search: bool = False,
    out: PathLike | None = None,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> Comparison:
    """Rank methods. `tables`, `models` and `runs` are each one or a list.

    Without `models`, each table gets a network by the paper's protocol.
    """
    tables, models, runs = (
        own if isinstance(own, list | tuple) else [own] for own in (tables, models, runs)
    )
    wishes, chosen, bars = table_options(**options), methods_of(methods), Progress(progress)
    if not (tables or runs or scores is not None):
        raise InputError("There is nothing to compare on. Give --table, --run or --scores.")
    if len(models) not in (0, len(tables)):
        raise InputError(
            f"Give one --model for each --table, and not {len(models)} for {len(tables)}."
        )
    if tables and not (models or wishes.labels):
        raise InputError("Give one --model for each --table, or --labels to have networks trained.")
    if out is not None:
        check_folder(Path(out), COMPARISON)
    # All inputs are opened first, so that a wrong one costs no time.
    found = (
        []
        if scores is None
        else scores_in(table_in(scores, TableOptions(categorical=["dataset", "method"])))
    )
    asked: list = [TableModel.of(own) for own in models] or [None] * len(tables)
    frames = [table_in(table, wishes, model) for table, model in zip(tables, asked, strict=True)]
    if unknown := [
        x for x in (*wishes.ignore, *wishes.categorical) if all(x not in own for own in frames)
    ]:
        raise InputError(f"No table has a column {unknown[0]!r}. Check its spelling.")
    desks = [Desk(run, store, device, progress) for run in runs]
    names = iter(distinct_names([_name(own) for own in (*tables, *runs)]))
    for frame, model in zip(frames, asked, strict=True):
        with bars.stage(name := next(names), None, "table"):
            found += _table_scores(name, frame, model, wishes, chosen, grid_search)
    for desk in desks:
        bars.say(name := next(names))
        runner = LocalRunner(desk.here, ())
        shaken = finish(pipeline.shake(desk.study(), runner))
        request = ScoreMethodsRequest(name=name, run=shaken, methods=chosen)
        found += finish(runner.one(stages.SCORE_METHODS, request)).scores
    comparison = Comparison.of(found)
    if out is not None:
        comparison.save(out)
    return comparison


def _table_scores(
    name: str,
    frame: pd.DataFrame,
    model: TableModel | None,
    given: TableOptions,
    methods: list[str],
    grid_search: bool,
) -> list[Score]:
    options = TableOptions()
    options.CopyFrom(given)
    for names in (options.ignore, options.categorical):
        names[:] = [own for own in names if own in frame]
    notes = []
    if model is None:
        network, result = train(frame, options, grid_search)
        model, dropped = TableModel.of_mlp(network), ", ".join(result["dropped"]) or "none"
        notes.append(
            f"Its network was trained by the paper's protocol, and is right on "
            f"{result['held_out_accuracy']:.1%} of the held-out rows. Dropped as correlated: "
            f"{dropped}."
        )
    subject = subject_of(frame, options, model)
    subject.notes += notes
    return scores_of(name, subject, methods)


def _name(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        return "run" if isinstance(source, Run) else "table"
    name = printable(Path(source).resolve().name)
    return name.removesuffix(".gz").removesuffix(".csv").removesuffix(".parquet")
