"""What the commands share. Options that are left out take the library's defaults."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

import corex
from corex.errors import CorexError, InputError


def combined(*options: Callable) -> Callable:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option("--seed", type=int, help="[0]")
device_option = click.option("--device", metavar="NAME", help="auto, cpu, cuda or cuda:N. [auto]")
sample_option = click.option("--sample", type=int, metavar="N", help="Images per test. [16]")
server_option = click.option(
    "--server", metavar="URL", help="Do the work on this gateway, with COREX_TOKEN."
)
running_options = combined(device_option, json_option)
learning_options = combined(
    click.option(
        "--learner",
        metavar="NAME",
        help="native, probabilistic, aleph, aleph-strict, popper or popper-b. [native]",
    ),
    click.option("--max-literals", type=int, help="Over all rules. [16]"),
    click.option(
        "--tolerance", type=float, metavar="SHARE", help="Give up this fidelity for shorter rules."
    ),
    click.option(
        "--time-limit", type=float, metavar="SECONDS", help="[60, or 300 for Aleph and Popper]"
    ),
    click.option(
        "--forbid", multiple=True, metavar="WHAT", help="A concept, relation or literal to avoid."
    ),
    click.option("--require", multiple=True, metavar="WHAT", help="One that every rule must name."),
    click.option("--domain", metavar="FILE", help="Prolog predicates that rules may use."),
    click.option(
        "--verify",
        metavar="all|relations|none",
        help="What to test on edited images; for relearn, relations. [all]",
    ),
)


def stated(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def given(options: dict[str, Any]) -> dict[str, Any]:
    return stated(options) | {"progress": True}


@contextmanager
def working() -> Iterator[None]:
    """Turn errors into one message, and keep what a user's model prints off standard output."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (CorexError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        click.echo("\nStopped. The same command goes on from the last finished shard.", err=True)
        sys.exit(130)


def print_run(run: corex.Run, folder: str | None, as_json: bool, *more: str) -> None:
    place = f"Report: {Path(folder, 'report.html')}" if folder else "Add --out to keep this run."
    show(run.result, as_json, [repr(run), *more, place])


def show(document: dict[str, Any], as_json: bool, lines: Iterable[str]) -> None:
    if as_json:
        click.echo(json.dumps(document))
        return
    skipped = [f"Skipped {file['path']}: {file['reason']}" for file in document.get("skipped", [])]
    if len(skipped) > 10:
        skipped[10:] = [f"Skipped {len(skipped) - 10} more files, which --json lists."]
    click.echo("\n".join([*skipped, *lines]))
