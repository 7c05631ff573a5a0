"""Models by name, from timm and torchvision.

A model describes its input and classes in `pretrained_cfg`, a dict with timm's keys.
"""

import difflib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import timm
import torch
import torchvision
from torch import nn
from torch.overrides import TorchFunctionMode

from corex.errors import InputError, UnsupportedModelError, summary
from corex.models.checkpoints import Checkpoint, fitting_state, load_weights, unprefixed
from corex.models.hub import bound_timeout

IMAGENET_CLASSES = 1000


def timm_model(name: str, weights: Checkpoint | None) -> nn.Module:
    architecture, _, tag = name.partition(".")
    if not timm.is_model(architecture):
        raise _unknown("timm", name, timm.list_models())
    if tag and name not in timm.list_pretrained():
        raise _unknown("timm", name, timm.list_pretrained())
    if weights:
        model = _with_weights(lambda **options: timm.create_model(name, **options), weights)
    else:
        with _downloading(f"timm:{name}"):
            model = timm.create_model(name, pretrained=True)
    config: Any = model.pretrained_cfg
    if model.num_classes != config.get("num_classes"):
        config.pop("label_names", None)
    elif not config.get("label_names") and model.num_classes == IMAGENET_CLASSES:
        config["label_names"] = _imagenet_labels()
    return model


def torchvision_model(name: str, weights: Checkpoint | None) -> nn.Module:
    architecture, _, tag = name.partition(".")
    known = torchvision.models.list_models(torchvision.models)
    if architecture not in known:
        raise _unknown("torchvision", name, known)
    releases = torchvision.models.get_model_weights(architecture).__members__
    if tag and tag not in releases:
        raise _unknown("torchvision", name, [f"{architecture}.{tag}" for tag in releases])
    release = releases[tag] if tag else next(iter(releases.values()))

    def build(**options: Any) -> nn.Module:
        return torchvision.models.get_model(architecture, **options)

    if weights and architecture in ("googlenet", "inception_v3"):
        raise InputError(
            f"A checkpoint of {architecture} does not say whether it was trained with "
            "transform_input. Build the model in a file, and give --model FILE.py:FUNCTION."
        )
    if weights:
        model = _with_weights(build, weights)
    elif twin := _twin_in_timm(name):
        values = timm_model(twin, None).state_dict().values()
        model = build(init_weights=False) if architecture.startswith("vgg") else build()
        pairs = zip(model.state_dict().items(), values, strict=True)
        model.load_state_dict({key: new.view_as(old) for (key, old), new in pairs}, assign=True)
    else:
        with _downloading(f"torchvision:{name}"):
            model = build(weights=release)
    model.pretrained_cfg = torchvision_config(model, release.transforms())  # type: ignore[assignment]
    return model


LOADERS = {"timm": timm_model, "torchvision": torchvision_model}


def repository(library: str, name: str) -> str:
    """On huggingface.co, whose model.safetensors has the model's weights. Else an empty text."""
    own = name if library == "timm" else _twin_in_timm(name)
    try:
        config = timm.models.get_pretrained_cfg(own)
    except RuntimeError:  # an unknown tag
        return ""
    return "" if not config or config.hf_hub_filename else config.hf_hub_id or ""


def _twin_in_timm(name: str) -> str:
    """timm publishes these same weights as safetensors, with VGG's head as convolutions."""
    architecture, _, tag = name.partition(".")
    first = tag in ("", "IMAGENET1K_V1") and architecture.startswith(("resnet", "vgg"))
    return f"{architecture}.tv_in1k" if first else ""


def torchvision_config(model: nn.Module, preset: Any = None) -> dict[str, Any]:
    preset = preset or torchvision.models.ResNet50_Weights.IMAGENET1K_V1.transforms()
    config = {
        "input_size": (3, preset.crop_size[0], preset.crop_size[0]),
        # A hair under the ratio, so that dividing by it and rounding down gives the size back.
        "crop_pct": preset.crop_size[0] / (preset.resize_size[0] + 1e-6),
        "interpolation": preset.interpolation.value,
        "mean": preset.mean,
        "std": preset.std,
    }
    if len(_classifier(model)[1].weight) == IMAGENET_CLASSES:
        config["label_names"] = _imagenet_labels()
    return config


class _Weightless(TorchFunctionMode):
    """Layers take no memory. Unlike on the meta device, a constructor can still do arithmetic."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return func(*args, **(kwargs or {}) | ({"device": "meta"} if func is torch.empty else {}))


def _outline(build: Callable[[], nn.Module]) -> nn.Module:
    try:
        with _Weightless():
            return build()
    except RuntimeError as error:  # timm's hybrid transformers run their stem as they are built
        raise UnsupportedModelError(
            f"The architecture cannot be built without its weights ({summary(error)}). Give a CNN."
        ) from error


def _with_weights(build: Callable[..., nn.Module], weights: Checkpoint) -> nn.Module:
    """The architecture with as many classes as the checkpoint has.

    It is built only once the weights are known to fit, so it is no larger than they are.
    """
    outline = _outline(build)
    path, classifier = _classifier(outline)
    own = unprefixed(weights.state, outline).get(f"{path}.weight")
    if own is not None and own.ndim and own.numel() and len(own) != len(classifier.weight):
        build = partial(build, num_classes=len(own))
        outline = _outline(build)
    fitting_state(outline, weights)
    model = build()
    load_weights(model, weights)
    return model


def _classifier(model: nn.Module) -> tuple[str, nn.Linear | nn.Conv2d]:
    modules = model.named_modules()
    return [(path, m) for path, m in modules if isinstance(m, nn.Linear | nn.Conv2d)][-1]


def _imagenet_labels() -> list[list[str]]:
    info = timm.data.ImageNetInfo()
    return [
        [*info.index_to_description(index).split(", "), info.index_to_label_name(index)]
        for index in range(IMAGENET_CLASSES)
    ]


def _unknown(library: str, name: str, known: list[str]) -> InputError:
    close = difflib.get_close_matches(name, known)
    hint = f"Did you mean {' or '.join(close)}?" if close else f"See {library}'s list of models."
    return InputError(f"{library} has no model {name!r}. {hint}")


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    bound_timeout()
    try:
        yield
    except Exception as error:
        raise InputError(
            f"The weights of {name} could not be fetched ({summary(error)}). "
            "Check the network, or give a file with --weights."
        ) from error
