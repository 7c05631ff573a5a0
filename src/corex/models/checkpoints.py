"""Reading weights as people save them."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import nn

from corex.errors import InputError, summary

State = dict[str, torch.Tensor]
_OPTIONAL = "num_batches_tracked"
_WRAPPERS = ("state_dict", "model_state_dict", "model", "net", "weights")
# Plain values that training scripts save beside the weights. NumPy 1 had other module names.
_SCALAR = np.float64(0).__reduce__()[0]
_PLAIN: list = [
    argparse.Namespace,
    np.dtype,
    *(type(np.dtype(code)) for code in "?ilfd"),
    _SCALAR,
    (_SCALAR, "numpy.core.multiarray.scalar"),
]


@dataclass(frozen=True)
class Checkpoint:
    state: State
    source: str  # for messages


def read_checkpoint(file: Path) -> Checkpoint:
    return Checkpoint(_read_state(file), str(file))


def _read_state(file: Path) -> State:
    if not file.is_file():
        raise InputError(f"The weights file {file} does not exist. Check the path.")
    try:
        if file.suffix.lower() == ".safetensors":
            return safetensors.torch.load_file(file)
        with torch.serialization.safe_globals(_PLAIN):
            content = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:
        raise InputError(
            f"{file} is damaged, or holds pickled objects, which could run code "
            f"({type(error).__name__}). Save the weights alone: "
            "torch.save(model.state_dict(), FILE), or as .safetensors."
        ) from error
    while isinstance(content, Mapping):
        if _is_state(content):
            return dict(content)
        named = [key for key in _WRAPPERS if isinstance(content.get(key), Mapping)]
        keys = named[:1] or [key for key, value in content.items() if _is_state(value)]
        if len(keys) != 1:
            break
        content = content[keys[0]]
    found = f"the keys {_some(list(content))}" if isinstance(content, Mapping) else type(content)
    raise InputError(
        f"{file} holds no single state dict, but {found}. "
        "Save it with torch.save(model.state_dict(), FILE)."
    )


def _is_state(value: object) -> bool:
    return (
        isinstance(value, Mapping)
        and bool(value)
        and all(isinstance(item, torch.Tensor) for item in value.values())
    )


def unprefixed(state: State, model: nn.Module) -> State:
    """The model's part, where DataParallel, torch.compile or a training wrapper held it."""
    expected = [key for key in model.state_dict() if not key.endswith(_OPTIONAL)]
    if not expected or expected[0] in state:
        return state
    prefixes = [key.removesuffix(expected[0]) for key in state if key.endswith(f".{expected[0]}")]
    found = {prefix: sum(prefix + key in state for key in expected) for prefix in prefixes}
    best = [prefix for prefix, count in found.items() if count == max(found.values())]
    if len(best) != 1:
        return state
    return {k.removeprefix(best[0]): value for k, value in state.items() if k.startswith(best[0])}


def load_weights(model: nn.Module, checkpoint: Checkpoint) -> None:
    try:
        model.load_state_dict(fitting_state(model, checkpoint), strict=False)
    except RuntimeError as error:
        raise InputError(
            f"The weights in {checkpoint.source} cannot be loaded ({summary(error)})."
        ) from error


def fitting_state(model: nn.Module, checkpoint: Checkpoint) -> State:
    state = unprefixed(checkpoint.state, model)
    expected = model.state_dict()
    problems = {
        "missing": [key for key in expected if key not in state and not key.endswith(_OPTIONAL)],
        "unexpected": [key for key in state if key not in expected],
        "of another shape": [
            f"{key} {list(value.shape)}, not {list(expected[key].shape)}"
            for key, value in state.items()
            if key in expected
            and not nn.parameter.is_lazy(expected[key])
            and value.shape != expected[key].shape
        ],
    }
    if any(problems.values()):
        detail = "; ".join(f"{kind}: {_some(keys)}" for kind, keys in problems.items() if keys)
        raise InputError(
            f"The weights in {checkpoint.source} do not fit the model. Keys {detail}. "
            "Give the architecture that they were trained with."
        )
    return state


def _some(keys: list) -> str:
    more = f" and {len(keys) - 5} more" if len(keys) > 5 else ""
    return ", ".join(map(str, keys[:5])) + more
