"""Every form of MODEL, with its preprocessing and labels, as a traced network."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from corex.errors import InputError, summary
from corex.images.decoding import MAX_SIDE, MIN_SIDE
from corex.models.given import Model, ModelOptions, Size, is_folder
from corex.models.graph import INPUT, Network
from corex.models.outputs import InputShapeError
from corex.models.sources import imports_of, load_module
from corex.models.tracing import trace, unwrapped
from corex.models.vetting import read_network
from corex.store import NETWORK_FILE
from corex.v1.common_pb2 import Preprocessing
lazy from corex.models import zoo


def load_network(
    model: Model,
    options: ModelOptions,
    image_sizes: Collection[tuple[int, int]] = (),
    headless: bool = False,
) -> Network:
    """`image_sizes` stand in for the size of a model that states none, if they are all the same."""
    if is_folder(model):
        return _saved_network(Path(model), options)
    with imports_of(model):
        module = load_module(model, options.weights)
        config = _config(module)
        size = _size(options.size, config, image_sizes)
        return _described(_trace_any(module, config, size, headless), config, options)


def network_for_shape(model: Model, shape: Sequence[int]) -> Network:
    """For images of [channels, height, width] that are preprocessed already."""
    if not is_folder(model):
        with imports_of(model):
            module = load_module(model)
            return _described(trace(module, shape), _config(module), ModelOptions())
    network = load_network(model, ModelOptions())
    if (expected := network.nodes[INPUT].shape[1:]) != list(shape):
        raise InputError(f"The model takes images of {expected}, not {list(shape)}. Resize them.")
    return network


def _saved_network(folder: Path, options: ModelOptions) -> Network:
    if any(value is not None for value in vars(options).values()):
        raise InputError(
            f"The model in {folder} has its own weights and preprocessing. "
            "Leave out --weights, --size, --resize, --mean and --std."
        )
    try:
        return read_network((folder / NETWORK_FILE).read_bytes())
    except (OSError, InputError) as error:
        raise InputError(
            f"{folder} holds no readable {NETWORK_FILE} ({summary(error)}). "
            "Give a folder that `corex fit-head` or `corex repair` wrote."
        ) from error


def _config(module: nn.Module) -> Mapping[str, Any]:
    module = unwrapped(module)
    if config := getattr(module, "pretrained_cfg", None):
        return config
    if type(module).__module__.startswith("torchvision.models."):
        return zoo.torchvision_config(module)
    return {}


def _size(
    given: Size | None, config: Mapping[str, Any], image_sizes: Collection[tuple[int, int]]
) -> list[int]:
    size = config["input_size"][1:] if given is None and "input_size" in config else given
    if size is None and len(image_sizes) != 1:
        differ = ", and the images differ in size" if image_sizes else ""
        raise InputError(
            f"The model does not state its input size{differ}. "
            "Give the size that it was trained on with --size."
        )
    sides = np.ravel(next(iter(image_sizes)) if size is None else size).tolist()
    if len(sides) not in (1, 2) or not all(side in range(MIN_SIDE, MAX_SIDE + 1) for side in sides):
        raise InputError(
            f"The input size {sides} is outside the limits: one or two sides, of {MIN_SIDE} to "
            f"{MAX_SIDE} pixels. Give the size that the model was trained on with --size."
        )
    return [int(sides[0]), int(sides[-1])]


def _trace_any(
    module: nn.Module, config: Mapping[str, Any], size: list[int], headless: bool
) -> Network:
    """Trace with the first number of channels that the model takes."""
    errors = {}
    for channels in dict.fromkeys([*config.get("input_size", [])[:1], 3, 1]):
        try:
            return trace(module, (channels, *size), headless)
        except InputShapeError as error:
            errors[channels] = error
    convolutions = (child for child in module.modules() if isinstance(child, nn.Conv2d))
    raise errors[min((c.in_channels for c in convolutions if c.in_channels in errors), default=3)]


def _described(network: Network, config: Mapping[str, Any], options: ModelOptions) -> Network:
    """With its preprocessing and its labels."""
    if options.resize not in (None, "crop", "squash"):
        raise InputError(f"--resize {options.resize!r} is unknown. Give crop or squash.")
    channels, height, width = network.nodes[INPUT].shape[1:]
    preprocessing = Preprocessing(
        height=height,
        width=width,
        crop_fraction=1.0 if options.resize else min(config.get("crop_pct", 1.0), 1.0),
        squash=(options.resize or config.get("crop_mode")) == "squash",
        interpolation=config.get("interpolation", "bilinear"),
        mean=_per_channel("mean", options.mean, config.get("mean", 0.0), channels),
        std=_per_channel("std", options.std, config.get("std", 1.0), channels),
    )
    if min(preprocessing.std) <= 0:
        raise InputError(f"std is {list(preprocessing.std)}. Give values above 0.")
    if max(preprocessing.mean) > 1:
        raise InputError(
            f"mean is {list(preprocessing.mean)}, but pixels run from 0 to 1. "
            "Divide --mean and --std by 255."
        )
    labels = [[name] if isinstance(name, str) else name for name in config.get("label_names") or []]
    fits = len(labels) == max(network.logit_count, 2)
    return replace(network, preprocessing=preprocessing, labels=labels if fits else [])


def _per_channel(what: str, given: Any, default: Any, channels: int) -> list[float]:
    values = np.asarray(default if given is None else given, float).ravel().tolist()
    if len(set(values)) == 1:
        values = values[:1] * channels
    if len(values) != channels or not np.isfinite(values).all():
        raise InputError(
            f"The model takes {channels} channel(s), and {what} is {values}. "
            f"Give --{what} one finite number, or one for each channel."
        )
    return values
