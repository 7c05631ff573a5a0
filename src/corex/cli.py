"""The `corex` command. Options that are left out take the library's defaults."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

import corex
from corex.errors import CorexError, InputError


def _size(text: str) -> int | tuple[int, int]:
    sides = text.lower().split("x")
    if len(sides) > 2 or not all(side.isdecimal() for side in sides):
        raise ValueError(f"{text!r} is neither N nor HEIGHTxWIDTH.")
    return int(sides[0]) if len(sides) == 1 else (int(sides[0]), int(sides[1]))


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _options(*options: Callable) -> Callable:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_images = click.option("--images", required=True, metavar="DIR", help="Read at any depth.")
_model = _options(
    click.option(
        "--model",
        required=True,
        metavar="MODEL",
        help="timm:NAME, torchvision:NAME, a folder from fit-head, or FILE.py:FUNCTION.",
    ),
    click.option("--weights", metavar="FILE", help="A checkpoint to load into the model."),
    click.option("--size", type=_size, metavar="N|HxW", help="Input size. [the model's own]"),
    click.option("--resize", metavar="crop|squash", help="[the model's own, or crop]"),
    click.option("--mean", type=_numbers, metavar="R,G,B", help="[the model's own, or 0]"),
    click.option("--std", type=_numbers, metavar="R,G,B", help="[the model's own, or 1]"),
)
_seed = click.option("--seed", type=int, help="[0]")
_split = _options(
    click.option("--holdout", type=float, help="The share of images to hold out. [0.3]"),
    click.option("--holdout-images", metavar="DIR", help="Hold out these images instead."),
    click.option("--groups", metavar="REGEX", help="Paths with the same match stay on one side."),
    _seed,
)
_device = click.option("--device", metavar="NAME", help="auto, cpu, cuda or cuda:N. [auto]")
_running = _options(
    _device, click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
)
_PORT, _COUNT = click.IntRange(0, 65535), click.IntRange(1, 1024)
_serving = _options(
    click.option("--host", metavar="ADDRESS", help="The address to listen on. [127.0.0.1]"),
    click.option("--port", type=_PORT, help="0 takes a free one. [8080, or the service's own]"),
    click.option("--grpc-port", type=_PORT, help="For the gateway's gRPC API. [--port + 1]"),
    click.option("--health-port", type=_PORT, help="For gRPC health alone, without TLS. [none]"),
    click.option("--metrics-port", type=_PORT, help="For /metrics and /healthz. [none]"),
    click.option("--concurrency", type=_COUNT, help="The limit on work at once. [by service]"),
    click.option("--models", type=_COUNT, help="How many models stay loaded. [2]"),
    click.option(
        "--drain", type=click.IntRange(0), metavar="SECONDS", help="To finish on SIGTERM. [25]"
    ),
    _device,
)
_SERVICES = ["inference", "crp", "relations", "induction", "verbalization", "gateway", "worker"]


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="corex-xai")
def main() -> None:
    """Explain a CNN's decisions with rules over its concepts and their spatial relations."""


@main.command()
@click.option("--out", default="demo-run", metavar="RUN", help="[demo-run]")
@_seed
@_running
def demo(as_json: bool, **options: Any) -> None:
    """Draw faces, train a small CNN on them, and explain it."""
    with _working():
        from corex.demo.job import LEGEND, run_demo

        run = run_demo(**_given(options))
    _print_run(run, options["out"], as_json, LEGEND)


@main.command()
@_model
@_images
@click.option("--target", required=True, metavar="CLASS", help="A label, or NAME=INDEX.")
@click.option("--contrast", metavar="CLASS", help="[all other classes]")
@click.option("--out", required=True, metavar="RUN", help="The folder for the results.")
@click.option("--layer", multiple=True, metavar="NAME", help="[the last feature map]")
@click.option("--concepts", type=int, metavar="K", help="Concepts per image. [25]")
@click.option("--quantile", type=float, metavar="Q", help="Or those above this quantile.")
@click.option("--regions", metavar="exact|fast", help="[exact]")
@click.option("--engine", metavar="native|zennit-crp", help="[native]")
@click.option("--composite", metavar="NAME", help="The relevance rules. [epsilon_plus_flat]")
@click.option(
    "--relations",
    multiple=True,
    metavar="SETS",
    help="Of alignment, distance, topology, surrounding and compass; or none. [all]",
)
@click.option("--close-range", type=float, help="For close_to, as a share of the frame. [0.1]")
@click.option("--center-radius", type=float, help="For center, likewise. [0.05]")
@click.option("--learner", metavar="NAME", help="[native]")
@click.option("--max-literals", type=int, help="Over all rules. [16]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="For learning. [60]")
@click.option("--forbid", multiple=True, metavar="NAME", help="A concept or relation to avoid.")
@_split
@click.option("--server", metavar="URL", help="Do the work on this gateway, with COREX_TOKEN.")
@_running
def explain(as_json: bool, **options: Any) -> None:
    """Learn rules for a model's decisions on a folder of images."""
    with _working():
        run = corex.explain(**_given(options))
    _print_run(run, options["out"], as_json)


@main.command("fit-head")
@_model
@_images
@click.option("--out", required=True, metavar="FOLDER", help="For the new model.")
@click.option("--head", metavar="pooled|position", help="Blind to places, or not. [pooled]")
@_split
@_running
def fit_head(as_json: bool, **options: Any) -> None:
    """Train a new head on a frozen trunk, with one subfolder of images per class."""
    with _working():
        summary = corex.fit_head(**_given(options))
    lines = [f"Classes: {', '.join(summary['classes'])}."]
    for split, f1 in summary["f1"].items():
        lines.append(f"{split.title()} F1 {f1:.3f} on {summary['images'][split]} images.")
    _print(summary, as_json, [*lines, f"Use it with --model {options['out']}"])


@main.command()
@click.argument("run")
@_images
@_running
def apply(as_json: bool, **options: Any) -> None:
    """Explain images that the run never saw."""
    with _working():
        result = corex.apply(**_given(options))
    classes = result["contrast"], result["target"]
    lines = []
    for image in result["images"]:
        fired = ", ".join(str(index + 1) for index in image["rules"])
        lines.append(
            f"{image['path']}: the model says {classes[image['model']]}, the rules say "
            f"{classes[image['explainer']]} ({f'rule {fired}' if fired else 'none holds'})"
        )
    _print(result, as_json, [*lines, f"They agree on {result['fidelity']:.1%} of the images."])


@main.command()
@_serving
def serve(**options: Any) -> None:
    """Start the whole system in this process, but for the parts that are configured elsewhere."""
    _start("serve", options)


@main.command()
@click.argument("name", type=click.Choice(_SERVICES))
@_serving
def service(name: str, **options: Any) -> None:
    """Start one part of a deployment."""
    _start(name, options)


def _start(name: str, options: dict[str, Any]) -> None:
    output = sys.stdout
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its core writes lines that are no JSON
    with _working():
        from corex_services.main import Options, start

        start(name, Options(**_stated(options)), output)


def _stated(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return _stated(options) | {"progress": True}


@contextmanager
def _working() -> Iterator[None]:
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


def _print_run(run: "corex.Run", folder: str, as_json: bool, *more: str) -> None:
    _print(run.result, as_json, [repr(run), *more, f"Report: {Path(folder, 'report.html')}"])


def _print(document: dict[str, Any], as_json: bool, lines: list[str]) -> None:
    if as_json:
        click.echo(json.dumps(document))
        return
    skipped = [f"Skipped {file['path']}: {file['reason']}" for file in document["skipped"]]
    if len(skipped) > 10:
        skipped[10:] = [f"Skipped {len(skipped) - 10} more files, which --json lists."]
    click.echo("\n".join(skipped + lines))
