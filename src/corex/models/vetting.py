"""Reading a network that someone else may have written.

The compiled kernels check no index, so every shape that a file states must be true.
"""

import torch

from corex.errors import InputError, LimitError, summary
from corex.images.decoding import check_preprocessing
from corex.images.frames import frame_shape
from corex.models.graph import INPUT, Network, Node, is_gate, references
from corex.models.operations import Kind

MAX_NODES = 5000
MAX_ACTIVATIONS = 2**30  # numbers, over all nodes, for one image
_ELEMENTWISE = (Kind.ACTIVATION, Kind.AFFINE, Kind.SUM, Kind.GATE, Kind.NORMALISATION)


def read_network(data: bytes, *, cautious: bool = False) -> Network:
    """Being `cautious` costs seconds, and finds a false shape before any memory is taken for it."""
    try:
        network = Network.from_bytes(data)
        check_size(network)
        _check_graph(network)
        for device in ("meta", "cpu") if cautious else ("cpu",):
            _check_shapes(network, device)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"This is no network.safetensors of a run or of `corex fit-head` ({summary(error)}). "
            "Give a whole and unchanged one."
        ) from error
    return network


def check_size(network: Network) -> None:
    if len(network.nodes) > MAX_NODES:
        raise LimitError(
            f"The model has {len(network.nodes):,} operations, and the limit is {MAX_NODES:,}. "
            "Give a model with fewer layers."
        )
    if network.neuron_count > MAX_ACTIVATIONS:
        raise LimitError(
            f"The model's operations have {network.neuron_count:,} outputs an image, and the "
            f"limit is {MAX_ACTIVATIONS:,}. Give a smaller --size."
        )


def check_one_image(node: Node) -> None:
    one_map = len(node.shape) == 4 and node.shape[0] == 1
    if min(node.shape, default=1) < 1 or (node.kind is Kind.CONVOLUTION and not one_map):
        raise node.refuse(
            f"has no relevance rule for the shape {node.shape}",
            "Keep each image one row of the batch, and make no empty tensor.",
        )


def _check_graph(network: Network) -> None:
    check_preprocessing(network.preprocessing)
    height, width, channels = frame_shape(network.preprocessing)
    first, *others = network.nodes.values()
    if (first.name, first.shape) != (INPUT, [1, channels, height, width]):
        raise ValueError("its input does not fit its preprocessing")
    names = [name for own in network.labels for name in own]
    if len(network.labels) not in (0, max(network.logit_count, 2)) or not (
        all(network.labels) and all(isinstance(name, str) for name in names)
    ):
        raise ValueError("its labels do not fit its logits")
    if not set(network.layers.values()) <= network.nodes.keys():
        raise ValueError("it has a layer without an operation")
    if not network.weights or network.weights.keys() & network.nodes.keys():
        raise ValueError("its weights have no names of their own")
    for node in others:
        if not _is_sound(network, node):
            raise ValueError(f"the operation {node.name} is malformed")
        check_one_image(node)


def _is_sound(network: Network, node: Node) -> bool:
    read = [name for name in references([*node.arguments.values()]) if name in network.nodes]
    if not read or sorted(read) != sorted(node.inputs):
        return False
    if node.kind is not Kind.MOVE and len(read) != 1 + (node.kind in (Kind.SUM, Kind.GATE)):
        return False
    if node.kind is Kind.GATE and not is_gate(network.nodes.values(), node.inputs[1]):
        return False
    if node.kind is Kind.NORMALISATION and not (
        len(node.shape) in (2, 4) and isinstance(node.arguments["eps"], float | int)
    ):
        return False
    shapes = (network.nodes[name].shape for name in node.signals)
    return node.kind not in _ELEMENTWISE or all(shape == node.shape for shape in shapes)


@torch.inference_mode()
def _check_shapes(network: Network, device: str) -> None:
    """Only floats may flow, so that no shape can depend on the image."""
    values = {
        # A boolean index gives a shape by its values, which the meta device would drop.
        name: weight if weight.dtype is torch.bool else weight.to(device)
        for name, weight in network.weights.items()
    }
    values[INPUT] = torch.zeros(network.nodes[INPUT].shape, device=device)
    for node in list(network.nodes.values())[1:]:
        value = values[node.name] = node.evaluate(values)
        if list(value.shape) != node.shape or value.dtype != torch.float32:
            raise ValueError(f"the operation {node.name} does not give what it states")
