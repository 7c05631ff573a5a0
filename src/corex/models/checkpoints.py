"""Reading weights as people save them."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from corex.errors import InputError, summary

State = dict[str, torch.Tensor]
_WRAPPERS = ("state_dict", "model_state_dict", "model", "net", "weights")
_PREFIXES = ("module.", "_orig_mod.", "model.", "net.")


def read_checkpoint(file: Path) -> State:
    if not file.is_file():
        raise InputError(f"The weights file {file} does not exist. Check the path.")
    try:
        if file.suffix.lower() == ".safetensors":
            return safetensors.torch.load_file(file)
        content = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:
        raise InputError(
            f"{file} is damaged, or holds pickled objects, which could run code "
            f"({type(error).__name__}). Save the weights alone: "
            "torch.save(model.state_dict(), FILE), or as .safetensors."
        ) from error
    while isinstance(content, Mapping):
        if content and all(isinstance(value, torch.Tensor) for value in content.values()):
            return dict(content)
        key = next((key for key in _WRAPPERS if isinstance(content.get(key), Mapping)), None)
        if key is None:
            break
        content = content[key]
    found = f"the keys {_some(list(content))}" if isinstance(content, Mapping) else type(content)
    raise InputError(
        f"{file} holds no state dict, but {found}. "
        "Save it with torch.save(model.state_dict(), FILE)."
    )


def unprefixed(state: State, model: nn.Module) -> State:
    """Remove what DataParallel, torch.compile or a training wrapper put before every key."""
    expected = model.state_dict().keys()
    while state and state.keys().isdisjoint(expected):
        prefix = next((p for p in _PREFIXES if all(key.startswith(p) for key in state)), None)
        if prefix is None:
            break
        state = {key.removeprefix(prefix): value for key, value in state.items()}
    return state


def load_weights(model: nn.Module, state: State, source: object) -> None:
    state = unprefixed(state, model)
    expected = model.state_dict()
    optional = {key for key in expected if key.endswith("num_batches_tracked")}
    problems = {
        "missing": [key for key in expected if key not in state and key not in optional],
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
            f"The weights in {source} do not fit the model. Keys {detail}. "
            "Give the architecture that they were trained with."
        )
    try:
        model.load_state_dict(state, strict=False)
    except RuntimeError as error:
        raise InputError(f"The weights in {source} cannot be loaded ({summary(error)}).") from error


def _some(keys: list) -> str:
    more = f" and {len(keys) - 5} more" if len(keys) > 5 else ""
    return ", ".join(map(str, keys[:5])) + more
