"""Rewriting a recorded graph into the few forms that the relevance rules know.

Each rewrite keeps the function that the graph computes.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from corex.models.graph import (
    Network,
    Node,
    OperationError,
    Refusal,
    check_supported,
    is_gate,
    reference,
    references,
    substitute,
)
from corex.models.operations import ARITHMETIC, COPIES, DROPOUT, SELF_GATED

_ALIASES = {
    "clip.default": "clamp.default",
    "concat.default": "cat.default",
    "concatenate.default": "cat.default",
}


def canonical(network: Network) -> Network:
    """Drop copies, turn BatchNorm and constant arithmetic into weights, and unify spellings.

    It goes on past an operation without a rule, so that the error holds all of them.
    """
    rewriter = _Rewriter(network)
    for node in network.nodes.values():
        rewriter.rewrite(node)
    layers = {path: rewriter.renamed[name] for path, name in network.layers.items()}
    rewritten = Network(rewriter.nodes, rewriter.weights, layers)
    rewritten = rewritten.up_to(rewriter.renamed[network.output.name])
    if refusals := [own for name, own in rewriter.refusals.items() if name in rewritten.nodes]:
        raise OperationError(refusals, rewritten)
    return rewritten


class _Rewriter:
    def __init__(self, network: Network) -> None:
        self.source = network
        self.nodes: dict[str, Node] = {}
        self.weights = dict(network.weights)
        self.renamed: dict[str, str] = {}
        self.user_count: Counter[str] = Counter()
        self.refusals: dict[str, Refusal] = {}

    def rewrite(self, node: Node) -> None:
        node = replace(node, operation=_ALIASES.get(node.operation, node.operation))
        rewrite = _REWRITES.get(node.function, _Rewriter.keep)
        node = node.renamed(self.renamed)
        try:
            name = rewrite(self, node)
        except OperationError as error:
            name = node.name
            self.refusals[name] = error.refusals[0]
            self.nodes[name] = replace(node, operation=f"{node.function}.refused")
        self.renamed[node.name] = name
        # A node that was absorbed hands its users on, and stops being one.
        self.user_count[name] += len(self.source.users[node.name]) - (name != node.name)

    def keep(self, node: Node) -> str:
        check_supported(node)
        self.nodes[node.name] = node
        return node.name

    def emit(self, like: Node, operation: str, /, **arguments: Any) -> str:
        for key, value in arguments.items():
            if isinstance(value, torch.Tensor):
                self.weights[f"{like.name}.{key}"] = value
                arguments[key] = reference(f"{like.name}.{key}")
        inputs = [name for name in references([*arguments.values()]) if name in self.nodes]
        return self.keep(replace(like, operation=operation, arguments=arguments, inputs=inputs))

    def constant(self, node: Node, argument: str, default: float | None = None) -> Any:
        value = node.arguments[argument]
        if set(references(value)) & set(self.nodes):
            raise node.refuse(
                f"takes its {argument} from the image, and has no relevance rule",
                "Explain a model whose weights are fixed.",
            )
        return default if value is None else substitute(value, self.weights)

    def reshaped(self, like: Node, source: str, shape: list[int]) -> str:
        return self.emit(
            replace(like, shape=shape), "reshape.default", self=reference(source), shape=shape
        )

    def copy(self, node: Node) -> str:
        return self.keep(node) if node.arguments.get("dtype") else node.inputs[0]

    def dropout(self, node: Node) -> str:
        if node.arguments["train"] and node.arguments["p"]:
            raise node.refuse(
                "is random even in eval mode", "Pass training=self.training to it in forward()."
            )
        return node.inputs[0]

    def view(self, node: Node) -> str:
        # Activations are kept channels-last, which a view could not follow.
        return self.reshaped(node, node.inputs[0], node.shape)

    def expand_as(self, node: Node) -> str:
        if len(node.inputs) != 2:
            return self.keep(node)
        return self.emit(node, "expand.default", self=node.arguments["self"], size=node.shape)

    def index(self, node: Node) -> str:
        self.constant(node, "indices")
        return self.keep(node)

    def max_pool(self, node: Node) -> str:
        operation = "max_pool2d_with_indices.default"
        return self.keep(replace(node, operation=operation, part=node.part or 0))

    def convolution(self, node: Node) -> str:
        source, weight = node.inputs[0], self.constant(node, "weight")
        arguments = node.arguments | {"weight": weight, "bias": self.constant(node, "bias")}
        for key in ("stride", "dilation", "padding"):
            if isinstance(arguments[key], list):
                arguments[key] = (arguments[key] * 2)[:2]
        if isinstance(arguments["padding"], str):
            same = arguments["padding"] == "same"
            total = [
                same * d * (k - 1)
                for d, k in zip(arguments["dilation"], weight.shape[2:], strict=True)
            ]
            arguments["padding"] = [amount // 2 for amount in total]
            if any(amount % 2 for amount in total):
                arguments["input"] = reference(self._padded(node, total[0] % 2, total[1] % 2))
        covers_input = list(weight.shape[1:]) == self.nodes[source].shape[1:]
        if covers_input and node.shape[2:] == [1, 1] and not any(arguments["padding"]):
            return self._dense_in_disguise(node, weight, arguments["bias"])
        return self.emit(node, "conv2d.default", **arguments)

    def _padded(self, node: Node, bottom: int, right: int) -> str:
        one, channels, height, width = self.nodes[node.inputs[0]].shape
        shape = [one, channels, height + bottom, width + right]
        like = replace(node, name=f"{node.name}_pad", shape=shape)
        return self.emit(
            like, "pad.default", self=node.arguments["input"], pad=[0, right, 0, bottom]
        )

    def _dense_in_disguise(self, node: Node, weight: torch.Tensor, bias: Any) -> str:
        """A convolution with one position, as in timm's VGG head, is a dense layer."""
        vector = [1, weight[0].numel()]
        flat = self.reshaped(replace(node, name=f"{node.name}_flat"), node.inputs[0], vector)
        like = replace(node, name=f"{node.name}_dense", shape=node.shape[:2])
        dense = self.emit(
            like, "linear.default", input=reference(flat), weight=weight.flatten(1), bias=bias
        )
        return self.reshaped(node, dense, node.shape)

    def dense(self, node: Node) -> str:
        if "weight" in node.arguments:
            weight, bias = self.constant(node, "weight"), self.constant(node, "bias")
        else:
            weight = self.constant(node, "other" if "other" in node.arguments else "mat2")
            weight, bias = weight.transpose(0, -1), None
        if weight.ndim != 2 or math.prod(self.nodes[node.inputs[0]].shape) != weight.shape[1]:
            raise node.refuse(
                "is applied at several positions, and has no relevance rule there",
                "Write it as a 1x1 convolution, or flatten its input.",
            )
        source = reference(node.inputs[0])
        return self.emit(node, "linear.default", input=source, weight=weight, bias=bias)

    def batch_norm(self, node: Node) -> str:
        if node.arguments["training"]:
            raise node.refuse(
                "uses the statistics of each batch, so one image has no fixed decision",
                "Build it with track_running_stats=True.",
            )
        deviation = (self.constant(node, "running_var") + node.arguments["eps"]).sqrt()
        scale = self.constant(node, "weight", 1.0) / deviation
        shift = self.constant(node, "bias", 0.0) - self.constant(node, "running_mean") * scale
        per_channel = [-1] + [1] * (len(node.shape) - 2)
        return self._affine(node, scale.view(per_channel), shift.view(per_channel))

    def arithmetic(self, node: Node) -> str:
        name, alpha = node.function, node.arguments.get("alpha", 1)
        if len(node.inputs) == 2:
            if name == "mul":
                return self._gated(node)
            if name == "add" and alpha != 1:
                raise node.refuse("has no relevance rule with alpha", "Write a + alpha * b.")
            if name == "add" and any(self.nodes[n].shape != node.shape for n in node.inputs):
                raise node.refuse("has no relevance rule for two shapes", "Expand both to one.")
            return self.keep(node)
        if name == "neg":
            return self._affine(node, -1.0, 0.0)
        first = references(node.arguments["self"]) == node.inputs
        value = self.constant(node, "other" if first else "self")
        if self.nodes[node.inputs[0]].shape != node.shape or node.arguments.get("rounding_mode"):
            return self.keep(replace(node, operation=f"{name}.broadcast"))
        if name in ("mul", "div"):
            if name == "div" and not first:
                return self.keep(node)
            return self._affine(node, value if name == "mul" else 1 / value, 0.0)
        own, other = {"add": (1, alpha), "sub": (1, -alpha), "rsub": (-alpha, 1)}[name]
        own, other = (own, other) if first else (other, own)
        return self._affine(node, own, other * value)

    def _gated(self, node: Node) -> str:
        signals = [name for name in node.inputs if not is_gate(self.nodes.values(), name)]
        if len(signals) != 1 or self.nodes[signals[0]].shape != node.shape:
            raise node.refuse(
                "has no relevance rule unless it is a signal times a gate",
                "Let one factor come from a sigmoid or a hardsigmoid, and the other have the "
                "product's shape.",
            )
        signal, gate = reference(signals[0]), self.nodes[(set(node.inputs) - set(signals)).pop()]
        if gate.inputs == signals:
            return self.emit(node, SELF_GATED[gate.operation], self=signal)
        return self.emit(node, node.operation, self=signal, other=reference(gate.name))

    def _affine(self, node: Node, scale: Any, shift: Any) -> str:
        """Fold into the weights before it where nothing else reads their output."""
        scale, shift = (torch.as_tensor(value, dtype=torch.float32) for value in (scale, shift))
        source = self.nodes[node.inputs[0]]
        if source.operation in ("conv2d.default", "linear.default"):
            weight = self.constant(source, "weight")
            per_output = [1, len(weight), 1, 1][: weight.ndim]
            fits = len(node.shape) == weight.ndim and all(
                list(np.broadcast_shapes(value.shape, per_output)) == per_output
                for value in (scale, shift)
            )
            if fits and self.user_count[source.name] == 1:
                scale, shift = (value.expand(per_output).flatten() for value in (scale, shift))
                folded = {
                    "weight": weight * scale.view(-1, *[1] * (weight.ndim - 1)),
                    "bias": self.constant(source, "bias", 0.0) * scale + shift,
                }
                return self.emit(source, source.operation, **(source.arguments | folded))
        return self.emit(
            node, "addcmul.default", self=shift, tensor1=reference(source.name), tensor2=scale
        )


_REWRITES: dict[str, Callable[[_Rewriter, Node], str]] = {
    **dict.fromkeys(COPIES, _Rewriter.copy),
    **dict.fromkeys(DROPOUT, _Rewriter.dropout),
    **dict.fromkeys(("view", "_unsafe_view", "unflatten"), _Rewriter.view),
    **dict.fromkeys(("linear", "matmul", "mm"), _Rewriter.dense),
    **dict.fromkeys(ARITHMETIC, _Rewriter.arithmetic),
    "batch_norm": _Rewriter.batch_norm,
    "conv2d": _Rewriter.convolution,
    "expand_as": _Rewriter.expand_as,
    "index": _Rewriter.index,
    "max_pool2d": _Rewriter.max_pool,
}
