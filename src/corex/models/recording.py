"""Recording the ATen calls of one forward pass."""

from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.weak import WeakIdKeyDictionary

from corex.models.graph import INPUT, Node, reference, references

# These use a tensor for its shape and type alone.
_CONSTANT = {
    "empty_like",
    "full_like",
    "new_full",
    "new_ones",
    "new_zeros",
    "ones_like",
    "zeros_like",
}
# These hand a tensor's values to Python, where a branch may depend on them.
_LEAVING = {"_local_scalar_dense", "allclose", "equal", "is_nonzero", "item"}


class Recording(TorchDispatchMode):
    """Whatever is computed from the image becomes a node, and any other tensor a weight.

    It follows tensors, not modules, so reused modules and in-place operations need no care.
    """

    def __init__(self, model: nn.Module, image: torch.Tensor) -> None:
        super().__init__()
        self.nodes = {INPUT: Node(INPUT, INPUT, {}, [], list(image.shape))}
        self.weights: dict[str, torch.Tensor] = {}
        self.returns: dict[str, list[str]] = defaultdict(list)  # per module, a node for each call
        self.vectors: dict[str, torch.Tensor] = {}  # the outputs that could be logits
        self._modules = [""]
        self._known = WeakIdKeyDictionary({image: INPUT})
        with ExitStack() as hooks:
            for path, module in model.named_modules():
                if path:
                    hooks.enter_context(
                        module.register_forward_pre_hook(partial(self._enter, path))
                    )
                    hooks.enter_context(module.register_forward_hook(partial(self._leave, path)))
            # Inference mode keeps conv2d, linear and batch_norm whole.
            with torch.inference_mode(), self:
                self.result = model(image)

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # skipping it would import it, which takes seconds

    def node_of(self, value: object) -> str | None:
        return self._known.get(value) if isinstance(value, torch.Tensor) else None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name, overload = func.__name__.split(".")
        read = args[:1] if name in ("to", "type_as") else (*args, *kwargs.values())
        flat = [item for value in read for item in _as_list(value)]
        if name in _CONSTANT or not any(map(self.node_of, flat)):
            return func(*args, **kwargs)

        schema = func._schema.arguments
        given = {entry.name: entry.default_value for entry in schema}
        given |= dict(zip(given, args, strict=False)) | kwargs
        arguments = {key: self._argument(value) for key, value in given.items()}
        inputs = [key for key in references([*arguments.values()]) if key in self.nodes]
        result = func(*args, **kwargs)

        name = name if name.startswith("_") else name.removesuffix("_")
        operation, module = f"{name}.{overload}", self._modules[-1]
        if name in _LEAVING:
            raise Node(name, operation, {}, [], [], module).refuse(
                "reads a value that depends on the image, so other images may take another path",
                "Remove the branch or the check on tensor values from forward().",
            )
        for part, output in enumerate(_as_list(result)):
            if isinstance(output, torch.Tensor):
                key = f"{name}_{len(self.nodes)}"
                node = Node(key, operation, dict(arguments), inputs, list(output.shape), module)
                node.part = None if output is result else part
                self.nodes[key] = node
                self._known[output] = key
                if output.is_floating_point() and output.numel() == max(
                    output.shape[:2], default=1
                ):
                    self.vectors[key] = output.clone()
        return result

    def _argument(self, value: object) -> Any:
        if isinstance(value, list | tuple):
            return [self._argument(item) for item in value]
        if not isinstance(value, torch.Tensor):
            return None if value is torch.float32 else value  # the type that all values have
        if not (name := self.node_of(value)):
            name = f"weight_{len(self.weights)}"
            # The model may go on to write into a tensor that is not a parameter.
            self.weights[name] = value.data if isinstance(value, nn.Parameter) else value.clone()
        return reference(name)

    def _enter(self, path: str, module: nn.Module, inputs: object) -> None:
        self._modules.append(path)

    def _leave(self, path: str, module: nn.Module, inputs: object, output: object) -> None:
        self._modules.pop()
        if name := self.node_of(output):
            self.returns[path].append(name)


def _as_list(value: object) -> list:
    return list(value) if isinstance(value, list | tuple) else [value]
