"""The library's main calls."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from corex import pipeline
from corex.concepts import check_channels
from corex.crp.stage import make_engine
from corex.decision import direction, parse_decision
from corex.errors import InputError
from corex.images.folder import list_images
from corex.induction.examples import Outcomes
from corex.local import Here, finish
from corex.models.cache import plain_torch, resolve_device
from corex.models.layers import default_layer, layer_node
from corex.models.loading import (
    ModelOptions,
    Size,
    load_network,
    network_for_shape,
)
from corex.models.sources import Model, model_name
from corex.output import RUN, check_folder
from corex.paths import PathLike
from corex.progress import Progress
from corex.remote import Server
from corex.runs import Run
from corex.settings import Settings, check_one_holdout
from corex.v1.common_pb2 import Dataset
from corex.verbalization.result import describe_images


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
    job_settings = Settings.given(settings).message()
    check_one_holdout(settings.get("holdout"), holdout_images)
    if out is not None:
        check_folder(Path(out), RUN)
    bars = Progress(progress)
    place = Here(store, device, bars) if server is None else Server(server, device, bars)
    with bars.stage("images"):
        listing = list_images(images, holdout_images)
    with bars.stage("model"):
        sizes = {file.size for file in listing.files}
        network = load_network(model, ModelOptions(weights, size, mean, std, resize), sizes)
        decision = parse_decision(target, contrast, network.labels, network.logit_count)
        job_settings.decision.CopyFrom(decision)
        job_settings.model_name = model_name(model)
        job_settings.network.CopyFrom(place.take(network.to_bytes()))
        del network  # the stages load their own
    run = place.explain(job_settings, listing)
    if out is not None:
        run.save(out)
    return run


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
        | describe_images(outcomes, here.store.get_message(job.dataset, Dataset))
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
    settings = Settings(layer=layer, composite=composite, engine=engine).message()
    network = network_for_shape(model, batch.shape[1:]).to(resolve_device(device or batch.device))
    decision = parse_decision(target, contrast, network.labels, network.logit_count)
    layer = settings.concepts.layer or default_layer(network)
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
