"""From a PyTorch module to a network, checked against the module."""

import copy
from collections.abc import Mapping, Sequence

import torch
from torch import nn

from corex.errors import InputError, UnsupportedModelError, summary
from corex.models.canonical import canonical
from corex.models.graph import Network, ancestors, check_supported
from corex.models.recording import Recording

_PROBABILITIES = {"_log_softmax", "_softmax", "log_sigmoid", "log_softmax", "sigmoid", "softmax"}
_RESHAPES = {"flatten", "reshape", "squeeze", "view"}


class InputShapeError(InputError):
    """The model's forward method fails on an image of this shape."""


def trace(model: nn.Module, shape: Sequence[int]) -> Network:
    """The network for images of [channels, height, width]. `model` is only read."""
    private = _eval_copy(unwrapped(model))
    probe, other = torch.randn(2, 1, *shape, generator=torch.Generator().manual_seed(0))
    try:
        recording = Recording(private, probe)
    except InputError:
        raise
    except Exception as error:
        raise InputShapeError(
            f"The model fails on an image with {shape[0]} channel(s) of {shape[1]}x{shape[2]} "
            f"pixels ({summary(error)}). Give the size that it was built for with --size."
        ) from error

    logits = _logits(recording)
    layers = {}
    for path, calls in recording.returns.items():
        layers[path] = calls[-1]
        if len(calls) > 1:
            layers |= {f"{path}@{number}": name for number, name in enumerate(calls, 1)}
    network = canonical(Network(recording.nodes, recording.weights, layers).up_to(logits))
    check_supported(network.nodes.values())
    if not network.weights:
        raise UnsupportedModelError("The model has no weights. Give a trained CNN.")
    network = network.to(torch.device("cpu"))
    _check_agreement(network, Recording(private, other.clone()), other)
    return network


def unwrapped(model: nn.Module) -> nn.Module:
    """The module inside torch.compile and the data-parallel wrappers."""
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrapped(model.module)
    inner = getattr(model, "_orig_mod", None)
    return model if inner is None else unwrapped(inner)


def _eval_copy(model: nn.Module) -> nn.Module:
    # Copying the tensors here spares their gradients, and a second copy on the model's device.
    copies: dict[int, object] = {}
    for module in model.modules():
        held = (*module.parameters(False), *module.buffers(False), *vars(module).values())
        for tensor in held:
            if isinstance(tensor, torch.Tensor) and id(tensor) not in copies:
                dtype = torch.float32 if tensor.is_floating_point() else tensor.dtype
                twin = tensor.detach().to("cpu", dtype, copy=True)
                is_parameter = isinstance(tensor, nn.Parameter)
                copies[id(tensor)] = nn.Parameter(twin, False) if is_parameter else twin
    try:
        return copy.deepcopy(model, copies).eval()
    except Exception as error:
        raise InputError(
            f"The model cannot be copied ({summary(error)}). "
            "Remove the attribute that copy.deepcopy fails on."
        ) from error


def _logits(recording: Recording) -> str:
    """The node that holds the logits, whatever they were wrapped in."""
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
    # Features that are returned beside the logits are what the logits are computed from.
    nodes = recording.nodes.values()
    final = vectors.difference(*(ancestors(nodes, name) - {name} for name in vectors))
    if len(final) != 1:
        raise UnsupportedModelError(
            f"The model returns {_describe(result)}, and one tensor of logits [images, classes] "
            "cannot be told from that. Wrap it in a module that returns the logits alone."
        )
    return final.pop()


def _before_probabilities(recording: Recording, name: str) -> str:
    node = recording.nodes[name]
    while node.inputs and node.inputs[0] in recording.vectors:
        operation = node.operation.split(".")[0]
        if operation in _PROBABILITIES:
            name = node.inputs[0]
        elif operation not in _RESHAPES and operation != "log":
            break
        node = recording.nodes[node.inputs[0]]
    return name


def _describe(value: object) -> str:
    if isinstance(value, torch.Tensor):
        return f"a tensor {list(value.shape)}"
    if isinstance(value, Mapping):
        parts = (f"{key!r}: {_describe(item)}" for key, item in value.items())
        return f"a dict ({', '.join(parts)})"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} ({', '.join(map(_describe, value))})"
    return f"a {type(value).__name__}"


def _check_agreement(network: Network, recording: Recording, image: torch.Tensor) -> None:
    """On an image that the trace never saw, so that anything it took for a constant shows."""
    expected = recording.vectors[_logits(recording)]
    if not expected.isfinite().all():
        raise InputError("The model's logits are not finite. Check its weights for NaN.")
    actual = network(image)
    tolerance = 1e-3 * float(expected.abs().max()) + 1e-5
    if actual.shape != expected.shape or not (actual - expected).abs().max() <= tolerance:
        raise UnsupportedModelError(
            "The traced graph gives other logits than the model. Its forward method may be "
            "random, leave torch for NumPy or lists, or write into a slice of a tensor. "
            "Write it with plain torch operations."
        )
