"""The library's main calls. They import torch only for what the store does not remember."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from corex import pipeline
from corex.classes import Classes, explain_each, subfolders
from corex.errors import InputError
from corex.explainer import Explainer
from corex.images.folder import list_images
from corex.induction.examples import Outcomes
from corex.local import Here, finish
from corex.models.given import Model, ModelOptions, Size
from corex.output import CLASSES, RUN, check_folder
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.v1.common_pb2 import Dataset
from corex.verbalization.result import describe_images


def explain(
    model: Model,
    images: PathLike,
    *,
    target: str | int,
    contrast: str | int | None = None,
    out: PathLike | None = None,
    weights: PathLike | None = None,
    size: Size | None = None,
    resize: str | None = None,
    mean: float | Sequence[float] | None = None,
    std: float | Sequence[float] | None = None,
    holdout_images: PathLike | None = None,
    device: str = "auto",
    store: PathLike | None = None,
    server: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Run:
    """Learn rules for when `model` decides for `target` on the images in a folder.

    `settings` are the fields of `Settings`. The run is saved in `out`, if that is given. With
    `server`, the URL of a gateway, the work is done there.
    """
    if out is not None:
        check_folder(Path(out), RUN)
    explainer = Explainer(images, holdout_images, device, store, server, progress, settings)
    options = ModelOptions(weights, size, mean, std, resize)
    run = explainer.explain(*explainer.load(model, options, [target], contrast))
    if out is not None:
        run.save(out)
    return run


def explain_classes(
    model: Model,
    images: PathLike,
    *,
    targets: Iterable[str | int] | None = None,
    out: PathLike | None = None,
    holdout_images: PathLike | None = None,
    device: str = "auto",
    store: PathLike | None = None,
    server: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Classes:
    """Explain each target against all other classes; by default, each subfolder of `images`.

    The other options are those of `explain`. `out` gets one run's folder for each class.
    """
    if options.pop("contrast", None) is not None:
        raise InputError("Many classes are each explained against the rest. Leave out --contrast.")
    if out is not None:
        check_folder(Path(out), CLASSES)
    loading = ModelOptions(*(options.pop(own.name, None) for own in fields(ModelOptions)))
    explainer = Explainer(images, holdout_images, device, store, server, progress, options)
    if isinstance(targets, str | int):
        targets = [targets]
    wanted = subfolders(explainer.listing) if targets is None else targets
    decisions = explainer.load(model, loading, wanted)
    return explain_each(explainer, decisions, None if out is None else Path(out))


def apply(
    run: Run | PathLike,
    images: PathLike,
    *,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """The model's and the rules' decisions on new images, with the settings of `run`."""
    run = run if isinstance(run, Run) else Run.load(run)
    here = Here(store, device, Progress(progress))
    listing = list_images(images)
    if not here.store.has(run.settings.network):
        here.take(run.network_bytes())
    runner = here.runner(listing)
    job = runner.prepare(run.settings)
    evaluation = finish(pipeline.apply(job, run.theory, runner))
    outcomes = Outcomes.load(here.store, evaluation.outcomes)
    classes = {key: run.result[key] for key in ("format", "target", "contrast")}
    return (
        classes
        | {"fidelity": evaluation.fidelity.held_out}
        | describe_images(outcomes, run.theory, here.store.get_message(job.dataset, Dataset))
    )
