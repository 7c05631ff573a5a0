"""The commands on several runs."""

import sys
from pathlib import Path
from typing import Any

import click

import corex
from corex.cli.common import given, json_option, running_options, server_option, show, working


@click.command()
@click.argument("file")
@click.option("--out", required=True, metavar="DIR", help="For the runs and their table.")
@server_option
@running_options
def batch(as_json: bool, **options: Any) -> None:
    """Make the runs of a YAML matrix, and hold their table to its thresholds.

    Exits 0 if all is well, 1 if a run failed, and else 3 if one missed a threshold.
    """
    with working():
        done = corex.batch(**given(options))
    show(done.result, as_json, [repr(done), f"Report: {Path(options['out'], 'report.html')}"])
    sys.exit(done.exit_code)


@click.command()
@click.argument("run_a")
@click.argument("run_b")
@json_option
def diff(run_a: str, run_b: str, as_json: bool) -> None:
    """Show how the reasons of two runs differ."""
    with working():
        found = corex.diff(run_a, run_b)
    show(found.result, as_json, [repr(found)])
