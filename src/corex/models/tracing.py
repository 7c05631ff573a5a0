"""From a PyTorch module to a network, checked against the module."""

import copy
from collections.abc import Sequence

import torch
from torch import nn

from corex.errors import InputError, UnsupportedModelError, summary
from corex.models.canonical import canonical
from corex.models.graph import Network
from corex.models.layout import channels_first
from corex.models.outputs import InputShapeError, find_logits
from corex.models.recording import Recording


def trace(model: nn.Module, shape: Sequence[int], headless: bool = False) -> Network:
    """The network for images of [channels, height, width]. `model` is only read.

    A `headless` model may return a feature map in place of logits.
    """
    private = _eval_copy(unwrapped(model))
    probe, other = torch.randn(2, 1, *shape, generator=torch.Generator().manual_seed(0))
    try:
        recording = Recording(private, probe)
        output, _ = _output(recording, headless)
    except UnsupportedModelError:
        raise
    except Exception as error:
        cause = error if isinstance(error, InputShapeError) else summary(error)
        raise InputShapeError(
            f"The model fails on an image with {shape[0]} channel(s) of {shape[1]}x{shape[2]} "
            f"pixels ({cause}). Give the size that it was built for with --size."
        ) from error

    layers = {}
    for path, calls in recording.returns.items():
        layers[path] = calls[-1]
        if len(calls) > 1:
            layers |= {f"{path}@{number}": name for number, name in enumerate(calls, 1)}
    recorded = Network(recording.nodes, recording.weights, layers).up_to(output)
    network = canonical(channels_first(recorded))
    if not network.weights:
        raise UnsupportedModelError("The model has no weights. Give a trained CNN.")
    network = network.to(torch.device("cpu"))
    # On an image that the trace never saw, so that anything it took for a constant shows.
    _check_agreement(network(other), _output(Recording(private, other.clone()), headless)[1])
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
    for path, module in model.named_modules():
        held = (*module.parameters(False), *module.buffers(False), *vars(module).values())
        for tensor in held:
            if not isinstance(tensor, torch.Tensor) or id(tensor) in copies:
                continue
            if nn.parameter.is_lazy(tensor) or tensor.is_meta:
                raise InputError(f"The module {path!r} has no weights yet. Load trained ones.")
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


def _output(recording: Recording, headless: bool) -> tuple[str, torch.Tensor]:
    if headless and (name := recording.node_of(recording.result)) and recording.result.ndim == 4:
        return name, recording.result
    name = find_logits(recording)
    return name, recording.vectors[name]


def _check_agreement(actual: torch.Tensor, expected: torch.Tensor) -> None:
    if not expected.isfinite().all():
        raise InputError("The model's logits are not finite. Check its weights for NaN.")
    tolerance = 1e-3 * float(expected.abs().max()) + 1e-5
    if actual.shape != expected.shape or not (actual - expected).abs().max() <= tolerance:
        raise UnsupportedModelError(
            "The traced graph gives other logits than the model. Its forward method may be "
            "random, leave torch for NumPy or lists, or write into a slice of a tensor. "
            "Write it with plain torch operations."
        )
