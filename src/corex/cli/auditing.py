"""The commands on a finished run."""

from pathlib import Path
from typing import Any

import click

import corex
from corex.cli import tables
from corex.cli.common import (
    given,
    json_option,
    learning_options,
    print_run,
    running_options,
    sample_option,
    seed_option,
    show,
    stated,
    working,
)
from corex.errors import InputError

_run = click.argument("run")


@click.command()
@_run
@click.option("--controls", type=int, metavar="N", help="Random draws to compare with. [20]")
@running_options
def ablate(as_json: bool, **options: Any) -> None:
    """Mask the rules' concepts, and see what the model does without them."""
    with working():
        study = corex.ablate(**given(options))
    show(study, as_json, tables.ablation(study))


@click.command()
@_run
@learning_options
@click.option("--allow", multiple=True, metavar="WHAT", help="Lift one of the run's constraints.")
@click.option("--mask", multiple=True, metavar="CONCEPT", help="Explain the model without it too.")
@click.option("--out", metavar="RUN", help="Save the new run there.")
@running_options
def relearn(as_json: bool, **options: Any) -> None:
    """Learn again from a run's facts, and show what changed.

    Constraints add to the run's. Other options that are left out stay as in the run.
    """
    with working():
        run = corex.relearn(**given(options))
    print_run(run, options["out"], as_json)


@click.command()
@_run
@sample_option
@click.option("--out", metavar="RUN", help="Save the run there, with its rules revised.")
@running_options
def verify(as_json: bool, **options: Any) -> None:
    """Test on edited images whether each concept and relation is a real reason."""
    with working():
        found = corex.verify(**given(options))
    show(found, as_json, tables.verification(found))


@click.command()
@_run
@click.option("--out", required=True, metavar="FOLDER", help="For the new model.")
@click.option("--mask", multiple=True, metavar="CONCEPT", help="Repeatable. [the shortcuts']")
@click.option("--refit", is_flag=True, help="Also fit a new head, on the run's fit images.")
@running_options
def repair(as_json: bool, **options: Any) -> None:
    """Save the model without its shortcuts, and compare it with the model as it was."""
    with working():
        result = corex.repair(**given(options))
    show(result, as_json, [*tables.repair(result), f"Use it with --model {options['out']}"])


@click.command()
@_run
@click.argument("concepts", nargs=-1)
@click.option("--words", metavar="FILE", help="One word or phrase per line. [a general list]")
@running_options
def suggest(as_json: bool, **options: Any) -> None:
    """Have an image-text model suggest names for concepts, by default the rules'."""
    with working():
        new = corex.suggest_names(**stated(options))
    print_run(new, options["run"], as_json)


@click.command()
@_run
@click.argument("image")
@click.option("--prove", is_flag=True, help="Also give SWI-Prolog's proof.")
@running_options
def why(as_json: bool, **options: Any) -> None:
    """Say why the rules decide as they do on one image, or what it lacks.

    IMAGE is a file, or the path of one of the run's images as result.json has it.
    """
    with working():
        explanation = corex.why(**stated(options))
    show(explanation, as_json, [*explanation["text"], *tables.proof(explanation.get("proof"))])


@click.command()
@_run
@json_option
def clusters(run: str, as_json: bool) -> None:
    """Group the run's images by the rules that hold on them."""
    with working():
        result = corex.Run.load(run).result
    own = {key: result[key] for key in ("format", "clusters", "uncovered")}
    show(own, as_json, tables.clusters(result))


@click.command()
@_run
@click.argument("concepts", nargs=-1)
@click.option("--references", type=int, metavar="N", help="Images per concept. [6]")
@click.option("--out", metavar="DIR", help="Save them there, cut to the concept.")
@json_option
def concepts(as_json: bool, **options: Any) -> None:
    """Give the ranks and reference images of some concepts, by default the rules'."""
    with working():
        described = corex.describe_concepts(**stated(options))
    show(described, as_json, tables.concepts(described["concepts"]))


@click.command()
@_run
@click.argument("names", nargs=-1, metavar="[CONCEPT=NAME]...")
@click.option("--language", metavar="en|de", help="Of the sentences. [as in the run]")
@json_option
def name(run: str, names: tuple[str, ...], language: str | None, as_json: bool) -> None:
    """Name concepts, as in c30=spout, and rewrite the run's sentences.

    Later runs on the same model use the names too. An empty name takes one away.
    """
    with working():
        if malformed := [text for text in names if "=" not in text]:
            raise InputError(
                f"{malformed[0]!r} names nothing. Write c30=spout, or 'c30=two words'."
            )
        pairs = (text.partition("=")[::2] for text in names)
        new = corex.name_concepts(run, dict(pairs), language=language)
    print_run(new, run, as_json)


@click.command()
@_run
@click.option("--out", required=True, metavar="DIR")
@click.option("--format", metavar="png|svg|pdf", help="[png]")
@click.option(
    "--image", "images", multiple=True, metavar="IMAGE", help="Also why, for this one. Repeatable."
)
@running_options
def figures(as_json: bool, **options: Any) -> None:
    """Save the report's pictures and charts as figures."""
    with working():
        index = corex.save_figures(**stated(options))
    show(index, as_json, (str(Path(options["out"], file)) for file in index["figures"]))


@click.command()
@_run
@click.option("--out", required=True, metavar="DIR")
@json_option
def export(run: str, out: str, as_json: bool) -> None:
    """Write the facts, examples and theory for Prolog and ProbLog."""
    with working():
        index = corex.export(run, out)
    show(index, as_json, (str(Path(out, file)) for file in index["exported"]))


@click.command()
@_run
@click.option("--out", required=True, metavar="DIR")
@click.option("--items", type=int, metavar="N", help="The images to rate. [8]")
@click.option(
    "--description",
    "descriptions",
    multiple=True,
    metavar="TEXT",
    help="Your own text on the class, to be ranked too. Repeatable.",
)
@seed_option
@json_option
def sheet(as_json: bool, **options: Any) -> None:
    """Write a sheet on which people rank visual, verbal and combined explanations."""
    with working():
        key = corex.rating_sheet(**stated(options))
    page, form, secret = (
        Path(options["out"], n) for n in ("sheet.html", "ratings.csv", "key.json")
    )
    lines = [f"Give each rater {page}, with its {len(key['items'])} images, and a copy of {form}."]
    show(key, as_json, [*lines, f"Keep {secret} from them. `corex ratings` needs it."])


@click.command()
@click.argument("key")
@click.argument("forms", nargs=-1, required=True)
@json_option
def ratings(key: str, forms: tuple[str, ...], as_json: bool) -> None:
    """Score the raters' CSV files. KEY is the sheet's key.json, or its folder."""
    with working():
        scores = corex.score_ratings(key, forms)
    show(scores, as_json, tables.ratings(scores))
