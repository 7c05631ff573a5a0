"""The commands on tables."""

from pathlib import Path
from typing import Any

import click

import corex
from corex.cli.common import (
    combined,
    given,
    json_option,
    running_options,
    seed_option,
    show,
    stated,
    working,
)
from corex.table_methods import EXTRACTORS

_table = click.option(
    "--table", required=True, metavar="FILE", help="CSV or Parquet, perhaps gzipped."
)
_grid_search = click.option("--grid-search", is_flag=True, help="Try 36 shapes of network.")
_reading = combined(
    click.option("--labels", metavar="COLUMN", help="The true classes."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Such as an id. Repeatable."),
    click.option(
        "--categorical", multiple=True, metavar="COLUMN", help="Its numbers are codes. Repeatable."
    ),
    click.option("--decimal", metavar=".|,", help="Needed only where the file leaves it open."),
    click.option("--holdout", type=float, help="The share of rows to hold out. [0.3]"),
    seed_option,
)
_METHODS = ", ".join(EXTRACTORS) + "."


@click.command()
@_table
@click.option("--predictions", metavar="COLUMN", help="The model's decisions.")
@click.option(
    "--model", metavar="MODEL", help="Or the model: an MLP's folder or file, or FILE.py:FUNCTION."
)
@_reading
@click.option("--method", metavar="NAME", help=f"{_METHODS} [native]")
@click.option("--max-literals", type=int, help="For native, over all rules. [192]")
@click.option("--out", metavar="DIR", help="Save the rules there, as JSON and as Prolog.")
@json_option
def rules(as_json: bool, **options: Any) -> None:
    """Learn rules for a model's decisions on a table, and score them on held-out rows."""
    with working():
        found = corex.rules(**stated(options))
    show(found.result, as_json, [repr(found)])


@click.command("fit-table")
@_table
@_reading
@_grid_search
@click.option("--out", required=True, metavar="FOLDER", help="For the network.")
@json_option
def fit_table(as_json: bool, **options: Any) -> None:
    """Train a network on a table, as Vilone and Longo did."""
    with working():
        result = corex.fit_table(**stated(options))
    lines = [
        f"Dropped as correlated: {', '.join(result['dropped']) or 'none'}.",
        f"Accuracy by fold: {', '.join(f'{own:.3f}' for own in result['fold_accuracies'])}.",
        f"The best of these networks has {result['held_out_accuracy']:.3f} on the held-out rows.",
        *result["notes"],
        f"Use it with --model {options['out']}",
    ]
    show(result, as_json, lines)


@click.command()
@click.option("--table", "tables", multiple=True, metavar="FILE", help="Repeatable.")
@click.option(
    "--model", "models", multiple=True, metavar="MODEL", help="One per table. [train one]"
)
@click.option(
    "--run",
    "runs",
    multiple=True,
    metavar="RUN",
    help="Its rules, beside the methods'.",
)
@click.option("--scores", metavar="FILE", help="Metrics from elsewhere.")
@click.option("--method", "methods", multiple=True, metavar="NAME", help=f"{_METHODS} [all]")
@_reading
@_grid_search
@click.option("--out", required=True, metavar="DIR", help="For the report.")
@running_options
def compare(as_json: bool, **options: Any) -> None:
    """Rank the methods by eight metrics, on tables and on runs."""
    with working():
        found = corex.compare(**given(options))
    show(found.result, as_json, [repr(found), f"Report: {Path(options['out'], 'report.html')}"])
