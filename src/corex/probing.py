"""The library's calls that look into a model, with no job around them."""

from collections.abc import Sequence
from typing import Any

import torch

from corex.concepts import check_channels
from corex.crp.inspection import inspect_model
from corex.crp.stage import make_engine
from corex.decision import direction, parse_decision
from corex.errors import InputError
from corex.models.cache import plain_torch, resolve_device
from corex.models.given import Model, ModelOptions, Size
from corex.models.layers import default_layer, layer_node
from corex.models.loading import network_for_shape
from corex.models.parallel import batch_size, shrinking
from corex.paths import PathLike
from corex.settings import Settings
from corex.store import FORMAT
from corex.verbalization.result import document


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

    def draw(numbers: torch.Tensor) -> None:
        images = batch[numbers].detach().to(network.device, torch.float32)
        first = torch.arange(len(images), device=network.device)[:, None] * node.shape[1]
        drawn = relevance.attribute(images, start).heatmaps((first + chosen).flatten())
        maps[numbers] = drawn.unflatten(0, (len(images), -1)).to(maps.device)

    size = min(batch_size(network), relevance.images_at_once)
    for numbers in torch.arange(len(batch)).split(size) if maps.numel() else []:
        shrinking(draw, numbers)
    return maps
