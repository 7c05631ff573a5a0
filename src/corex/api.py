"""The library's main calls."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch

from corex import pipeline
from corex.classes import Classes, explain_each, subfolders
from corex.concepts import check_channels
from corex.crp.inspection import inspect_model
from corex.crp.stage import make_engine
from corex.decision import direction, parse_decision
from corex.errors import InputError
from corex.explainer import Explainer
from corex.images.folder import list_images
from corex.induction.examples import Outcomes
from corex.local import Here, finish
from corex.models.cache import plain_torch, resolve_device
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, Size, network_for_shape
from corex.models.sources import Model
from corex.output import CLASSES, RUN, check_folder
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.settings import Settings
from corex.store import FORMAT
from corex.v1.common_pb2 import Dataset
from corex.verbalization.result import describe_images, document


@plain_torch()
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


@plain_torch()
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


@plain_torch()
def inspect(
    model: Model,
    *,
    weights: PathLike | None = None,
    size: Size | None = None,
    composite: str = Settings.composite,
) -> dict[str, Any]:
    """The model's usable layers, the relevance rule for each of its operations, and its gaps."""
    found = inspect_model(model, ModelOptions(weights, size), composite)
    return {"format": FORMAT} | document(found)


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
    resolve_device(device)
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


@plain_torch()
def heatmaps(
    model: Model,
    batch: torch.Tensor,
    *,
    target: str | int,
    concepts: Sequence[int],
    layer: str | None = None,
    contrast: str | int | None = None,
    composite: str = Settings.composite,
    engine: str = Settings.engine,
    device: str | None = None,
) -> torch.Tensor:
    """Each concept's relevance for `target` at each pixel: [images, concepts, height, width].

    `batch` is preprocessed already. The work is done on its device, unless `device` names another.
    """
    if not (isinstance(batch, torch.Tensor) and batch.ndim == 4 and batch.is_floating_point()):
        raise InputError("The batch must be a float tensor [images, channels, height, width].")
    settings = Settings(composite=composite, engine=engine).message()
    network = network_for_shape(model, batch.shape[1:]).to(resolve_device(device or batch.device))
    decision = parse_decision(target, contrast, network.labels, network.logit_count)
    layer = layer or default_layer(network)
    channels = [int(channel) for channel in concepts]
    node = layer_node(network, layer)
    check_channels(channels, layer, node.shape[1])
    relevance = make_engine(network, node, settings.concepts)
    start = torch.from_numpy(direction(decision, network.logit_count)).to(network.device)
    chosen = torch.tensor(channels, device=network.device)
    maps = batch.new_empty(len(batch), len(channels), *batch.shape[2:], dtype=torch.float32)
    for index, image in enumerate(batch.detach().float() if channels else []):
        maps[index] = relevance.attribute(image[None].to(network.device), start).heatmaps(chosen)
    return maps
