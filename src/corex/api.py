"""The library's main calls."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from corex import pipeline
from corex.concepts import concept_channel
from corex.crp.stage import make_engine
from corex.decision import direction, parse_decision
from corex.errors import InputError
from corex.images.folder import list_images
from corex.induction.examples import Outcomes
from corex.local import LocalStages, finish
from corex.models.cache import NetworkCache, plain_torch, resolve_device
from corex.models.graph import Network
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
from corex.runs import Run
from corex.settings import Settings, check_one_holdout
from corex.store import open_store
from corex.v1.job_pb2 import JobSettings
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
    progress: bool = False,
    **settings: Any,
) -> Run:
    """Learn rules for when `model` decides for `target` on the images in a folder.

    `settings` are the fields of `Settings`. The run is saved in `out`, if that is given.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    check_one_holdout(given.get("holdout"), holdout_images)
    job_settings = Settings(**given).message()
    if out is not None:
        check_folder(Path(out), RUN)
    artifacts, bars = open_store(store), Progress(progress)
    networks = NetworkCache(artifacts, device)
    with bars.stage("images"):
        listing = list_images(images, holdout_images)
    with bars.stage("model"):
        sizes = {file.size for file in listing.files}
        network = load_network(model, ModelOptions(weights, size, mean, std, resize), sizes)
        _complete(job_settings, network, target, contrast)
        make_engine(network, job_settings.concepts)  # refuses now what would fail minutes later
        job_settings.model_name = model_name(model)
        job_settings.network.CopyFrom(artifacts.put(network.to_bytes()))
        del network  # the stages load their own, as they would in a service
    stages = LocalStages(job_settings, listing, artifacts, networks, bars)
    documents = finish(pipeline.explain(stages.job, stages))
    run = Run.of(documents, artifacts, bars.seconds)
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
    artifacts, bars = open_store(store), Progress(progress)
    networks = NetworkCache(artifacts, device)
    listing = list_images(images)
    settings = run.settings
    if not artifacts.has(settings.network):
        artifacts.put(run.network_bytes())
    stages = LocalStages(settings, listing, artifacts, networks, bars)
    evaluation = finish(pipeline.apply(stages.job, run.theory, stages))
    outcomes = Outcomes.load(artifacts, evaluation.outcomes)
    classes = {key: run.result[key] for key in ("format", "target", "contrast")}
    return (
        classes
        | {"fidelity": evaluation.fidelity.held_out}
        | describe_images(outcomes, stages.dataset)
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
    _complete(settings, network, target, contrast)
    channels = [int(channel) for channel in concepts]
    _check_channels(channels, network, settings.concepts.layer)
    relevance = make_engine(network, settings.concepts)
    start = torch.from_numpy(direction(settings.decision, network.logit_count)).to(network.device)
    chosen = torch.tensor(channels, device=network.device)
    maps = batch.new_empty(len(batch), len(channels), *batch.shape[2:], dtype=torch.float32)
    for index, image in enumerate(batch.detach().float() if channels else []):
        maps[index] = relevance.attribute(image[None].to(network.device), start).heatmaps(chosen)
    return maps


def _complete(
    settings: JobSettings, network: Network, target: str | int, contrast: str | int | None
) -> None:
    """Add what depends on the network, and check the rest against it."""
    decision = parse_decision(target, contrast, network.labels, network.logit_count)
    settings.decision.CopyFrom(decision)
    settings.preprocessing.CopyFrom(network.preprocessing)
    settings.concepts.layer = settings.concepts.layer or default_layer(network)
    forbidden = [concept_channel(name) for name in settings.learner.forbid]
    _check_channels([c for c in forbidden if c is not None], network, settings.concepts.layer)


def _check_channels(channels: Sequence[int], network: Network, layer: str) -> None:
    count = layer_node(network, layer).shape[1]
    for channel in channels:
        if not 0 <= channel < count:
            raise InputError(
                f"The layer {layer!r} has no concept c{channel}. Give one from c0 to c{count - 1}."
            )
