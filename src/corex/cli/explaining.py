"""The commands that take a model and images."""

from pathlib import Path
from typing import Any

import click

import corex
from corex.cli import tables
from corex.cli.common import (
    combined,
    given,
    json_option,
    learning_options,
    print_run,
    running_options,
    sample_option,
    seed_option,
    server_option,
    show,
    stated,
    working,
)
from corex.errors import InputError
lazy from corex.demo.job import LEGEND, run_demo


def _size(text: str) -> int | tuple[int, int]:
    sides = text.lower().split("x")
    if len(sides) > 2 or not all(side.isdecimal() for side in sides):
        raise ValueError(f"{text!r} is neither N nor HEIGHTxWIDTH.")
    return int(sides[0]) if len(sides) == 1 else (int(sides[0]), int(sides[1]))


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


_images = click.option("--images", required=True, metavar="DIR", help="Read at any depth.")
_loading = combined(
    click.option("--weights", metavar="FILE", help="A checkpoint to load into the model."),
    click.option("--size", type=_size, metavar="N|HxW", help="Input size. [the model's own]"),
)
_composite = click.option(
    "--composite", metavar="NAME", help="The relevance rules. [epsilon_plus_flat]"
)
_model = combined(
    click.option(
        "--model",
        required=True,
        metavar="MODEL",
        help="timm:NAME, torchvision:NAME, a model's folder, or FILE.py:FUNCTION.",
    ),
    _loading,
    click.option("--resize", metavar="crop|squash", help="[the model's own, or crop]"),
    click.option("--mean", type=_numbers, metavar="R,G,B", help="[the model's own, or 0]"),
    click.option("--std", type=_numbers, metavar="R,G,B", help="[the model's own, or 1]"),
)
_split = combined(
    click.option("--holdout", type=float, help="The share of images to hold out. [0.3]"),
    click.option("--holdout-images", metavar="DIR", help="Hold out these images instead."),
    click.option("--groups", metavar="REGEX", help="Paths with the same match stay on one side."),
    seed_option,
)


@click.command()
@click.option("--out", default="demo-run", metavar="RUN", help="[demo-run]")
@seed_option
@running_options
def demo(as_json: bool, **options: Any) -> None:
    """Draw faces, train a small CNN on them, and explain it."""
    with working():
        run = run_demo(**given(options))
    print_run(run, options["out"], as_json, LEGEND)


@click.command()
@_model
@_images
@click.option(
    "--target", multiple=True, metavar="CLASS", help="A label, or NAME=INDEX. Repeatable."
)
@click.option("--all-classes", is_flag=True, help="Take each subfolder of --images as a target.")
@click.option("--contrast", metavar="CLASS", help="[all other classes]")
@click.option("--out", required=True, metavar="RUN", help="The folder for the results.")
@click.option("--layer", multiple=True, metavar="NAME", help="Repeatable. [the last feature map]")
@click.option("--concepts", type=int, metavar="K", help="Concepts per image. [25]")
@click.option("--quantile", type=float, metavar="Q", help="Or those above this quantile.")
@click.option("--regions", metavar="exact|fast", help="[exact]")
@click.option("--engine", metavar="native|zennit-crp", help="[native]")
@_composite
@click.option(
    "--relations",
    multiple=True,
    metavar="SETS",
    help="Of alignment, distance, topology, surrounding and compass; or none. [all]",
)
@click.option("--close-range", type=float, help="For close_to, as a share of the frame. [0.1]")
@click.option("--center-radius", type=float, help="For center, likewise. [0.05]")
@learning_options
@sample_option
@click.option("--mask", multiple=True, metavar="CONCEPT", help="Explain the model without it.")
@click.option("--language", metavar="en|de", help="Of the sentences. [en]")
@_split
@server_option
@running_options
def explain(target: tuple[str, ...], all_classes: bool, as_json: bool, **options: Any) -> None:
    """Learn rules for a model's decisions on a folder of images."""
    with working():
        if bool(target) == all_classes:
            raise InputError("Give either --target or --all-classes.")
        if len(target) == 1:
            run = corex.explain(target=target[0], **given(options))
        else:
            classes = corex.explain_classes(targets=target or None, **given(options))
    if len(target) == 1:
        print_run(run, options["out"], as_json)
    else:
        reports = Path(options["out"], "*", "report.html")
        show(classes.result, as_json, [repr(classes), "", f"Reports: {reports}"])


@click.command("fit-head")
@_model
@_images
@click.option("--out", required=True, metavar="FOLDER", help="For the new model.")
@click.option("--head", metavar="pooled|position", help="Blind to places, or not. [pooled]")
@_split
@running_options
def fit_head(as_json: bool, **options: Any) -> None:
    """Train a new head on a frozen trunk, with one subfolder of images per class."""
    with working():
        summary = corex.fit_head(**given(options))
    lines = [f"Classes: {', '.join(summary['classes'])}."]
    for split, f1 in summary["f1"].items():
        lines.append(f"{split.title()} F1 {f1:.3f} on {summary['images'][split]} images.")
    show(summary, as_json, [*lines, f"Use it with --model {options['out']}"])


@click.command()
@click.argument("run")
@_images
@running_options
def apply(as_json: bool, **options: Any) -> None:
    """Explain images that the run never saw."""
    with working():
        result = corex.apply(**given(options))
    classes = result["contrast"], result["target"]
    lines = []
    for image in result["images"]:
        fired = ", ".join(str(index + 1) for index in image["rules"])
        lines.append(
            f"{image['path']}: the model says {classes[image['model']]}, the rules say "
            f"{classes[image['explainer']]} ({f'rule {fired}' if fired else 'none holds'})"
        )
    show(result, as_json, [*lines, f"They agree on {result['fidelity']:.1%} of the images."])


@click.command()
@click.argument("model")
@_loading
@_composite
@json_option
def inspect(as_json: bool, **options: Any) -> None:
    """List a model's usable layers, each operation's relevance rule, and any gap."""
    with working():
        found = corex.inspect(**stated(options))
    show(found, as_json, tables.inspection(found))
