"""Every form of MODEL, with its preprocessing, as a traced network."""

import os
import runpy
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from typing import Any, TypeGuard

from torch import nn

from corex.errors import InputError, summary
from corex.models.checkpoints import load_weights, read_checkpoint
from corex.models.graph import INPUT, Network
from corex.models.tracing import InputShapeError, trace, unwrapped
from corex.store import NETWORK_FILE
from corex.v1.common_pb2 import Preprocessing

Model = str | os.PathLike[str] | nn.Module
Size = int | tuple[int, int]
MAX_SIDE = 1024


@dataclass(frozen=True)
class ModelOptions:
    """What the user says about a model. Each overrides what the model says of itself."""

    weights: str | os.PathLike[str] | None = None
    size: Size | None = None
    mean: float | Sequence[float] | None = None
    std: float | Sequence[float] | None = None


def model_name(model: Model) -> str:
    """For reports, which should not give away the user's folders."""
    if isinstance(model, nn.Module):
        return type(model).__name__
    return os.fsencode(Path(model).resolve().name).decode(errors="backslashreplace")


def load_network(
    model: Model, options: ModelOptions, image_sizes: Collection[tuple[int, int]] = ()
) -> Network:
    """`image_sizes` stand in for the size of a model that states none, if they are all the same."""
    if _is_folder(model):
        return _saved_network(Path(model), options)
    module = load_module(model, options.weights)
    config = _config(module)
    height, width = _size(options.size, config, image_sizes)
    stated = [config["input_size"][0]] if "input_size" in config else []
    network = _trace_any(module, [*stated, *(n for n in (3, 1) if n not in stated)], height, width)
    return _described(network, config, options)


def network_for_shape(model: Model, shape: Sequence[int]) -> Network:
    """For images of [channels, height, width] that are preprocessed already."""
    if not _is_folder(model):
        module = load_module(model)
        return _described(trace(module, shape), _config(module), ModelOptions())
    network = load_network(model, ModelOptions())
    if (expected := network.nodes[INPUT].shape[1:]) != list(shape):
        raise InputError(f"The model takes images of {expected}, not {list(shape)}. Resize them.")
    return network


def load_module(model: Model, weights: str | os.PathLike[str] | None = None) -> nn.Module:
    checkpoint = None if weights is None else Path(weights)
    if isinstance(model, nn.Module):
        if checkpoint:
            raise InputError("A module is never changed, so load the weights into it yourself.")
        return model
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"The model is a {type(model).__name__}. Give an nn.Module or a name.")
    source, _, name = os.fspath(model).rpartition(":")
    if source in ("timm", "torchvision"):
        from corex.models import zoo  # importing these libraries takes seconds

        return (zoo.timm_model if source == "timm" else zoo.torchvision_model)(name, checkpoint)
    if not source.endswith(".py"):
        raise InputError(
            f"{os.fspath(model)!r} is no model. Give timm:NAME, torchvision:NAME, a folder from "
            "`corex fit-head`, or FILE.py:FUNCTION; a checkpoint goes in --weights."
        )
    module = _built_by(Path(source), name)
    if checkpoint:
        load_weights(module, read_checkpoint(checkpoint), checkpoint)
    return module


def _is_folder(model: Model) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(model, str | os.PathLike) and Path(model).is_dir()


def _described(network: Network, config: Mapping[str, Any], options: ModelOptions) -> Network:
    """With its preprocessing and its labels."""
    channels, height, width = network.nodes[INPUT].shape[1:]
    preprocessing = Preprocessing(
        height=height,
        width=width,
        crop_fraction=min(config.get("crop_pct", 1.0), 1.0),
        squash=config.get("crop_mode") == "squash",
        interpolation=config.get("interpolation", "bilinear"),
        mean=_per_channel("mean", options.mean, config.get("mean", 0.0), channels),
        std=_per_channel("std", options.std, config.get("std", 1.0), channels),
    )
    if min(preprocessing.std) <= 0:
        raise InputError(f"std is {list(preprocessing.std)}. Give values above 0.")
    labels = [[name] if isinstance(name, str) else name for name in config.get("label_names") or []]
    fits = len(labels) == max(network.logit_count, 2)
    return replace(network, preprocessing=preprocessing, labels=labels if fits else [])


def _built_by(file: Path, function: str) -> nn.Module:
    if not file.is_file():
        raise InputError(f"The model file {file} does not exist. Check the path.")
    folder = str(file.resolve().parent)
    sys.path.insert(0, folder)  # as for a script, so that it can import its neighbours
    try:
        build = runpy.run_path(str(file), run_name="corex_user_model").get(function)
        module = build() if callable(build) else None
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}:{function} failed ({summary(error)}). Fix that file.") from error
    finally:
        sys.path.remove(folder)
    if not isinstance(module, nn.Module):
        found = f"returns a {type(module).__name__}" if callable(build) else "is no function"
        raise InputError(f"{file}:{function} {found}. Name a function that returns an nn.Module.")
    return module


def _saved_network(folder: Path, options: ModelOptions) -> Network:
    if options != ModelOptions():
        raise InputError(
            f"The model in {folder} has its own weights and preprocessing. "
            "Leave out --weights, --size, --mean and --std."
        )
    try:
        return Network.from_bytes((folder / NETWORK_FILE).read_bytes())
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{folder} holds no readable {NETWORK_FILE} ({summary(error)}). "
            "Give a folder that `corex fit-head` wrote."
        ) from error


def _config(module: nn.Module) -> Mapping[str, Any]:
    module = unwrapped(module)
    if config := getattr(module, "pretrained_cfg", None):
        return config
    if type(module).__module__.startswith("torchvision.models."):
        from corex.models import zoo

        return zoo.torchvision_config(module)
    return {}


def _size(
    given: Size | None, config: Mapping[str, Any], image_sizes: Collection[tuple[int, int]]
) -> tuple[int, int]:
    size = config["input_size"][1:] if given is None and "input_size" in config else given
    if size is None and len(image_sizes) != 1:
        raise InputError(
            "The model does not state its input size, and the images differ in size. "
            "Give the size that it was trained on with --size."
        )
    size = next(iter(image_sizes)) if size is None else size
    height, width = (size, size) if isinstance(size, int) else size
    if not (min(height, width) >= 4 and max(height, width) <= MAX_SIDE):
        raise InputError(
            f"The input size {height}x{width} is outside the limits of 4 to {MAX_SIDE} pixels a "
            "side. Give the size that the model was trained on with --size."
        )
    return height, width


def _trace_any(module: nn.Module, channel_counts: list[int], height: int, width: int) -> Network:
    """Trace with the first number of channels that the model takes."""
    errors = []
    for channels in channel_counts:
        try:
            return trace(module, (channels, height, width))
        except InputShapeError as error:
            errors.append(error)
    grey = any(getattr(child, "in_channels", 0) == 1 for child in module.modules())
    raise errors[channel_counts.index(1) if grey else 0]


def _per_channel(what: str, given: Any, default: Any, channels: int) -> list[float]:
    chosen = default if given is None else given
    values = [float(chosen)] if isinstance(chosen, int | float) else [float(v) for v in chosen]
    if len(set(values)) == 1:
        values = values[:1] * channels
    if len(values) != channels or not all(map(isfinite, values)):
        raise InputError(
            f"The model takes {channels} channel(s), and {what} is {values}. "
            f"Give --{what} one finite number, or one for each channel."
        )
    return values
