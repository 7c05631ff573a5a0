"""A network as data: a list of operations, their weights, and what its inputs and outputs mean."""

import json
import math
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from google.protobuf import json_format

from corex.errors import InputError, UnsupportedModelError
from corex.images.frames import frame_shape
from corex.models.operations import (
    CHANNEL_NORM,
    KINDS,
    NAMING_AXES,
    SELF_GATED,
    WEIGHTED,
    Kind,
    channel_norm,
)
from corex.models.packing import LAYOUT, convolver
from corex.store import FORMAT, check_format
from corex.v1.common_pb2 import Preprocessing

INPUT = "input"
HEADER = "graph.json"
Values = Mapping[str, torch.Tensor]


def reference(name: str) -> dict[str, str]:
    """An argument that stands for a node's output or a weight."""
    return {"tensor": name}


def references(argument: Any) -> list[str]:
    if isinstance(argument, list):
        return [name for item in argument for name in references(item)]
    return [argument["tensor"]] if isinstance(argument, dict) else []


def substitute(argument: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(argument, list):
        return [substitute(item, values) for item in argument]
    return values[argument["tensor"]] if isinstance(argument, dict) else argument


@dataclass(frozen=True)
class Refusal:
    """Why relevance cannot pass one call of an operation."""

    function: str
    place: str
    problem: str
    remedy: str


class OperationError(UnsupportedModelError):
    """Its message is the first refusal. Tracing adds the others, and the graph that has them."""

    def __init__(self, refusals: Sequence[Refusal], network: Network | None = None) -> None:
        first = refusals[0]
        super().__init__(
            f"The operation {first.function!r} in {first.place} {first.problem}. {first.remedy}"
        )
        self.refusals, self.network = refusals, network


@dataclass
class Node:
    """One call of one operation, on one image."""

    name: str
    operation: str
    arguments: dict[str, Any]  # by the names in ATen's schema
    inputs: list[str]  # the arguments that are nodes
    shape: list[int]
    module: str = ""  # whose forward method made the call
    part: int | None = None  # which output, where the operation has several

    @property
    def kind(self) -> Kind:
        return KINDS.get(self.operation, Kind.UNSUPPORTED)

    @property
    def signals(self) -> list[str]:
        """The inputs that take relevance: all but a gate."""
        return self.inputs[:1] if self.kind is Kind.GATE else self.inputs

    @property
    def function(self) -> str:
        """The operation's name without its overload."""
        return self.operation.partition(".")[0]

    @property
    def place(self) -> str:
        return f"module {self.module!r}" if self.module else "the model's own forward method"

    def call(self, values: Values) -> Any:
        """All of the operation's outputs."""
        name, overload = self.operation.split(".")
        arguments = {key: substitute(value, values) for key, value in self.arguments.items()}
        if self.operation == CHANNEL_NORM:
            return channel_norm(**arguments)
        return getattr(getattr(torch.ops.aten, name), overload)(**arguments)

    def evaluate(self, values: Values) -> torch.Tensor:
        return self.call(values) if self.part is None else self.call(values)[self.part]

    def renamed(self, names: Mapping[str, str]) -> Node:
        """With new names for itself and for what it reads, where `names` has one."""
        read = references([*self.arguments.values()])
        targets = {name: reference(names.get(name, name)) for name in read}
        return replace(
            self,
            name=names.get(self.name, self.name),
            arguments={key: substitute(value, targets) for key, value in self.arguments.items()},
            inputs=[names.get(name, name) for name in self.inputs],
        )

    def refuse(self, problem: str, remedy: str) -> OperationError:
        return OperationError([Refusal(self.function, self.place, problem, remedy)])


@dataclass(eq=False)
class Network:
    """Nodes are in the order in which they run; the last one gives the logits."""

    nodes: dict[str, Node]
    weights: dict[str, torch.Tensor]
    layers: dict[str, str]  # module path to the node that it returns
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    labels: list[list[str]] = field(default_factory=list)

    @property
    def output(self) -> Node:
        return next(reversed(self.nodes.values()))

    @property
    def logit_count(self) -> int:
        return int(np.prod(self.output.shape))

    @property
    def neuron_count(self) -> int:
        return sum(math.prod(node.shape) for node in self.nodes.values())

    @property
    def device(self) -> torch.device:
        return next(iter(self.weights.values())).device

    @cached_property
    def users(self) -> dict[str, list[Node]]:
        users: dict[str, list[Node]] = {name: [] for name in self.nodes}
        for node in self.nodes.values():
            for name in node.inputs:
                users[name].append(node)
        return users

    @cached_property
    def batchable(self) -> bool:
        """Every node keeps the axis of the images, so that several can run at once."""
        return all(
            node.shape[:1] == [1]
            and (node.kind in NAMING_AXES or self._keeps_axes(node))
            and (node.kind not in WEIGHTED or len(node.inputs) == 1)
            for node in self.nodes.values()
        )

    def _keeps_axes(self, node: Node) -> bool:
        ranks = {len(own.shape) for own in (node, *map(self.nodes.__getitem__, node.inputs))}
        return ranks in ({2}, {4})

    @cached_property
    def relevant(self) -> set[str]:
        return self.carriers(self.output.name, INPUT)

    def weight(self, node: Node, argument: str) -> Any:
        """A constant argument of a node, or None."""
        return substitute(node.arguments[argument], self.weights)

    def ancestors(self, name: str) -> set[str]:
        """The node and all that it is computed from."""
        return ancestors(self.nodes.values(), name)

    def descendants(self, name: str) -> set[str]:
        """The node and all that is computed from it."""
        found = {name}
        for node in self.nodes.values():
            if found.intersection(node.inputs):
                found.add(node.name)
        return found

    def carriers(self, top: str, bottom: str) -> set[str]:
        """The nodes that relevance passes from `top` down to `bottom`. None only feeds a gate."""
        below, found = {top}, {bottom}
        for node in reversed(self.nodes.values()):
            if node.name in below:
                below.update(node.signals)
        for node in self.nodes.values():
            if found.intersection(node.signals):
                found.add(node.name)
        return found & below

    def up_to(self, name: str) -> Network:
        """The part that computes one node."""
        needed = self.ancestors(name)
        nodes = {key: node for key, node in self.nodes.items() if key in needed}
        used = {key for node in nodes.values() for key in references([*node.arguments.values()])}
        return replace(
            self,
            nodes=nodes,
            weights={key: value for key, value in self.weights.items() if key in used},
            layers={path: key for path, key in self.layers.items() if key in needed},
        )

    def to(self, device: torch.device) -> Network:
        weights = {name: _channels_last(value.to(device)) for name, value in self.weights.items()}
        return replace(self, weights=weights)

    def normalise(self, frames: np.ndarray) -> torch.Tensor:
        """A uint8 frame [height, width, channels], or several, as the network's input."""
        if frames.shape[-3:] != (wanted := frame_shape(self.preprocessing)):
            raise InputError(
                f"The frames are {frames.shape[-3:]}, and the network takes {wanted}. "
                "Decode them with its preprocessing."
            )
        mean, std = self.preprocessing.mean, self.preprocessing.std
        pixels = torch.tensor(frames, device=self.device).view(-1, *wanted) / 255
        return ((pixels - pixels.new_tensor(mean)) / pixels.new_tensor(std)).permute(0, 3, 1, 2)

    @torch.inference_mode()
    def run(self, images: torch.Tensor) -> Values:
        """The weights, and every node's output. Several images need a `batchable` network."""
        values = self.start(images)
        for node in list(self.nodes.values())[1:]:
            values[node.name] = self._evaluate(node, values, len(images))
        return values

    @torch.inference_mode()
    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        """The last node's output."""
        evaluate = partial(self._evaluate, image_count=len(images))
        values = self.advance(self.start(images), list(self.nodes.values())[1:], evaluate)
        return values[self.output.name]

    def start(self, images: torch.Tensor) -> dict[str, torch.Tensor]:
        return {**self.weights, INPUT: _channels_last(images)}

    def advance(
        self,
        values: dict[str, torch.Tensor],
        nodes: Sequence[Node],
        evaluate: Callable[[Node, Values], torch.Tensor] | None = None,
    ) -> Values:
        """Run these nodes, and drop each value that no other node has yet to read."""
        waiting = {name: {user.name for user in users} for name, users in self.users.items()}
        for node in nodes:
            values[node.name] = (evaluate or self._evaluate)(node, values)
            # Memory that is used again at once spares the page faults of fresh memory.
            for name in set(node.inputs):
                waiting[name].remove(node.name)
                if not waiting[name]:
                    del values[name]
        return values

    def _evaluate(self, node: Node, values: Values, image_count: int = 1) -> torch.Tensor:
        if convolve := self.convolvers.get(node.name):
            return convolve(values[node.inputs[0]])
        if image_count == 1 or node.kind not in NAMING_AXES:
            return node.evaluate(values)
        each = zip(*(values[name].split(1) for name in node.inputs), strict=True)
        inputs = (ChainMap(dict(zip(node.inputs, own, strict=True)), self.weights) for own in each)
        return torch.cat([node.evaluate(own) for own in inputs])

    @cached_property
    def convolvers(self) -> dict[str, Callable[[torch.Tensor], torch.Tensor]]:
        return {
            node.name: convolver(
                self.weight(node, "weight"),
                self.weight(node, "bias"),
                self.nodes[node.inputs[0]].shape,
                *(node.arguments[key] for key in LAYOUT),
            )
            for node in self.nodes.values()
            if node.kind is Kind.CONVOLUTION
            and len(node.shape) == 4
            and node.inputs == references(node.arguments["input"])
        }

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "nodes": [asdict(node) for node in self.nodes.values()],
            "layers": self.layers,
            "preprocessing": json_format.MessageToDict(self.preprocessing),
            "labels": self.labels,
        }
        # As NumPy arrays, since the writer for torch refuses weights that two layers share.
        arrays = {name: value.cpu().contiguous().numpy() for name, value in self.weights.items()}
        text = np.frombuffer(json.dumps(header).encode(), np.uint8)
        return safetensors.numpy.save({**arrays, HEADER: text})

    @classmethod
    def from_bytes(cls, data: bytes) -> Network:
        weights = safetensors.torch.load(data)
        if HEADER not in weights:
            raise InputError(
                "These are bare weights, and no network.safetensors of a run or of "
                "`corex fit-head`. Give such a file, or name the architecture that they are for."
            )
        header = json.loads(weights.pop(HEADER).numpy().tobytes())
        check_format(header["format"], "The network")
        nodes = {fields["name"]: Node(**fields) for fields in header["nodes"]}
        for node in nodes.values():
            check_supported(node)
        preprocessing = json_format.ParseDict(header["preprocessing"], Preprocessing())
        return cls(nodes, weights, header["layers"], preprocessing, header["labels"])


def ancestors(nodes: Iterable[Node], name: str) -> set[str]:
    found = {name}
    for node in reversed(list(nodes)):
        if node.name in found:
            found.update(node.inputs)
    return found


def is_gate(nodes: Iterable[Node], name: str) -> bool:
    """The node is a sigmoid or a hardsigmoid, perhaps reshaped or scaled."""
    for node in reversed(list(nodes)):
        if node.name == name:
            if node.kind not in (Kind.MOVE, Kind.AFFINE) or len(node.inputs) != 1:
                return node.operation in SELF_GATED
            name = node.inputs[0]
    return False


def check_supported(node: Node) -> None:
    if node.kind is Kind.UNSUPPORTED:
        raise node.refuse(
            "has no relevance rule",
            "Replace it with operations that docs/models.md lists, or explain another model.",
        )


def _channels_last(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor
