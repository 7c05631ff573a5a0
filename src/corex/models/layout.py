"""Turning the channels-last stretches of a recorded graph, as in ConvNeXt, channels-first.

A Linear at every position becomes a 1x1 convolution there, and the permutations around it go.
"""

from dataclasses import replace

from corex.models.graph import Network, Node, reference, references
from corex.models.operations import ARITHMETIC, CHANNEL_NORM, COPIES, DROPOUT, Kind

_TO_LAST, _TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


def channels_first(network: Network) -> Network:
    """It computes the same. A turned node keeps its name, so its module is a layer like others."""
    turner = _Turner(network)
    for node in network.nodes.values():
        turner.visit(node)
    output = turner.as_recorded(network.output.name)
    return Network(turner.nodes, turner.weights, network.layers).up_to(output)


class _Turner:
    def __init__(self, network: Network) -> None:
        self.recorded = network.nodes
        self.nodes: dict[str, Node] = {}
        self.weights = dict(network.weights)
        self.channels_last: set[str] = set()  # as recorded
        self.turned: set[str] = set()

    def visit(self, node: Node) -> None:
        follows = not self.turned.isdisjoint(node.inputs)
        if _permutes(node, _TO_LAST) or (
            self._is_pointwise(node) and self.channels_last.intersection(node.inputs)
        ):
            self.channels_last.add(node.name)
        if node.function == "layer_norm" and self._is_over_channels(node):
            arguments = {key: node.arguments[key] for key in ("input", "weight", "bias", "eps")}
            node = replace(node, operation=CHANNEL_NORM, arguments=arguments)
            node = self._turn(node) if len(node.shape) == 4 else self._keep(node)
        elif node.function == "linear" and self._is_convolution(node):
            node = self._turn(self._convolution(node))
        elif follows and _permutes(node, _TO_FIRST):
            node = replace(node, operation="alias.default", arguments={})
        elif follows and self._is_pointwise(node):
            node = self._turn(self._with_turned_constants(node))
        else:
            node = self._keep(node)
        self.nodes[node.name] = node

    def as_recorded(self, name: str) -> str:
        return self._permuted(name, _TO_LAST) if name in self.turned else name

    def _as_turned(self, name: str) -> str:
        if name in self.turned:
            return name
        node = self.nodes[name]
        return node.inputs[0] if _permutes(node, _TO_LAST) else self._permuted(name, _TO_FIRST)

    def _keep(self, node: Node) -> Node:
        return node.renamed({name: self.as_recorded(name) for name in node.inputs})

    def _turn(self, node: Node) -> Node:
        node = node.renamed({name: self._as_turned(name) for name in node.inputs})
        self.channels_last.add(node.name)
        self.turned.add(node.name)
        return replace(node, shape=[node.shape[axis] for axis in _TO_FIRST])

    def _permuted(self, name: str, order: list[int]) -> str:
        source, twin = self.nodes[name], f"{name}_permuted"
        arguments = {"self": reference(name), "dims": order}
        shape = [source.shape[axis] for axis in order]
        self.nodes[twin] = Node(twin, "permute.default", arguments, [name], shape, source.module)
        return twin

    def _is_over_channels(self, node: Node) -> bool:
        if len(node.arguments["normalized_shape"]) != 1 or not _reads_one_image(node):
            return False
        return len(node.shape) == 2 or node.inputs[0] in self.channels_last

    def _is_convolution(self, node: Node) -> bool:
        if node.inputs[0] not in self.channels_last or not _reads_one_image(node):
            return False
        return node.shape[1] * node.shape[2] > 1

    def _is_pointwise(self, node: Node) -> bool:
        known = node.kind is Kind.ACTIVATION or node.function in ARITHMETIC | COPIES | DROPOUT
        maps = all(len(self.recorded[name].shape) == 4 for name in node.inputs)
        # PReLU's slopes go by the second axis, whichever that is.
        return known and maps and len(node.shape) == 4 and node.function != "prelu"

    def _convolution(self, node: Node) -> Node:
        (weight,) = references(node.arguments["weight"])
        self.weights[weight] = self.weights[weight][:, :, None, None]
        layout = {"stride": [1, 1], "padding": [0, 0], "dilation": [1, 1], "groups": 1}
        return replace(node, operation="conv2d.default", arguments=node.arguments | layout)

    def _with_turned_constants(self, node: Node) -> Node:
        """The recording gives each use of a constant a name of its own."""
        for name in set(references([*node.arguments.values()])) - set(node.inputs):
            value = self.weights[name]
            self.weights[name] = value[(None,) * (4 - value.ndim)].permute(_TO_FIRST)
        return node


def _permutes(node: Node, order: list[int]) -> bool:
    return node.function == "permute" and [axis % 4 for axis in node.arguments["dims"]] == order


def _reads_one_image(node: Node) -> bool:
    """And its weights are constants."""
    return node.shape[0] == 1 and node.inputs == references(node.arguments["input"])
