"""Finding the logits in whatever a model returns."""

import math
from collections.abc import Mapping

import torch

from corex.errors import InputError, UnsupportedModelError
from corex.models.graph import Node, ancestors
from corex.models.recording import Recording

_PROBABILITIES = {"_log_softmax", "_softmax", "log_sigmoid", "log_softmax", "sigmoid", "softmax"}
_WEIGHTED = {"_convolution", "addmm", "conv2d", "linear", "matmul", "mm"}
# After probabilities, these leave the classes and their order as they are.
_HARMLESS = {
    *("add", "clamp", "clamp_min", "clip", "exp", "log"),
    *("clone", "contiguous", "detach", "to", "type_as"),
    *("flatten", "reshape", "select", "slice", "squeeze", "unsqueeze", "view"),
}


class InputShapeError(InputError):
    """The model does not take an image of this shape."""


def find_logits(recording: Recording) -> str:
    result = recording.result
    if hasattr(result, "logits"):
        outputs = [result.logits]
    elif isinstance(result, Mapping):
        outputs = [result["logits"]] if "logits" in result else list(result.values())
    else:
        outputs = list(result) if isinstance(result, list | tuple) else [result]
    vectors = {
        _before_probabilities(recording, name)
        for output in outputs
        if (name := recording.node_of(output)) and name in recording.vectors
    }
    # Where one output is computed from another, weights between them make the first features and
    # the second logits. Without weights, the second is only a digest of the first.
    sources = {name: ancestors(recording.nodes.values(), name) for name in vectors}
    for late in sources:
        for early in sources[late].intersection(sources) - {late}:
            between = (recording.nodes[name] for name in sources[late] - sources[early])
            vectors.discard(early if any(n.function in _WEIGHTED for n in between) else late)
    if len(vectors) == 1:
        logits = vectors.pop()
        _check_no_probabilities(recording, logits)
        return logits
    if isinstance(result, torch.Tensor) and result.ndim == 2:
        raise InputShapeError(f"one image gives {len(result)} rows of logits")  # after view(-1, N)
    raise UnsupportedModelError(
        f"The model returns {_describe(result)}, and one tensor of logits [images, classes] "
        "cannot be told from that. Wrap it in a module that returns the logits alone."
    )


def _tail(recording: Recording, name: str) -> list[Node]:
    """The operations without weights that end in this vector, from the last back."""
    node = recording.nodes[name]
    if (
        node.function in _WEIGHTED
        or len(node.inputs) != 1
        or node.inputs[0] not in recording.vectors
    ):
        return []
    return [node, *_tail(recording, node.inputs[0])]


def _before_probabilities(recording: Recording, name: str) -> str:
    for node in _tail(recording, name):
        source = recording.nodes[node.inputs[0]]
        if node.function in _PROBABILITIES:
            name = source.name
        elif node.function not in _HARMLESS or math.prod(node.shape) != math.prod(source.shape):
            break
    return name


def _check_no_probabilities(recording: Recording, name: str) -> None:
    for node in _tail(recording, name):
        if node.function in _PROBABILITIES:
            raise node.refuse(
                "gives probabilities that the model then changes, so its decision is unclear",
                "Wrap the model in a module that returns the logits.",
            )


def _describe(value: object) -> str:
    if isinstance(value, torch.Tensor):
        return f"a tensor {list(value.shape)}"
    if isinstance(value, Mapping):
        parts = (f"{key!r}: {_describe(item)}" for key, item in value.items())
        return f"a dict ({', '.join(parts)})"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} ({', '.join(map(_describe, value))})"
    return f"a {type(value).__name__}"
