"""A multilayer perceptron on a table, with its encoding. Its file is safetensors, never pickle."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from scipy.special import expit

from corex.errors import InputError, summary
from corex.paths import PathLike
from corex.store import FORMAT, check_format
from corex.tabular.columns import Column, as_text

HEADER, FILE = "corex.table", "mlp.safetensors"
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "sigmoid": expit,
}
MAX_WIDTH = 20_000
BATCH_VALUES = 2**22


@dataclass(frozen=True)
class Mlp:
    """An input is {"name", "mean", "std"}, or {"name", "categories"} with one unit for each."""

    inputs: Sequence[dict[str, Any]]
    classes: Sequence[str]
    layers: Sequence[tuple[np.ndarray, np.ndarray]] = ()  # weight [out, in] and bias
    activation: str = "relu"
    dropped: Sequence[str] = ()  # columns that were left out as correlated

    @cached_property
    def columns(self) -> list[Column]:
        return [
            Column(own["name"], tuple(own["categories"]) if "categories" in own else None)
            for own in self.inputs
        ]

    def encoded(self, frame: pd.DataFrame) -> np.ndarray:
        """A missing number counts as the mean, and a missing or new category as none."""
        parts = []
        for own, column in zip(self.inputs, self.columns, strict=True):
            if column.name not in frame:
                raise InputError(
                    f"The model needs a column {column.name!r}, which the table lacks."
                )
            values = column.encoded(frame[column.name])[:, None]
            if column.categories is None:
                parts.append(np.nan_to_num((values - own.get("mean", 0)) / own.get("std", 1)))
            else:
                parts.append(values == np.arange(len(column.categories)))
        return np.concatenate(parts, 1, dtype=np.float32)

    @property
    def names(self) -> np.ndarray:
        return np.array(list(map(as_text, self.classes)), object)

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self.names[self.indices(frame)]

    def indices(self, frame: pd.DataFrame) -> np.ndarray:
        """Of each row's class."""
        step = BATCH_VALUES // max(max(np.shape(weight)) for weight, _ in self.layers)
        starts = range(0, max(len(frame), 1), step)
        return np.concatenate([self._decide(frame.iloc[start : start + step]) for start in starts])

    def _decide(self, frame: pd.DataFrame) -> np.ndarray:
        values = self.encoded(frame)
        for number, (weight, bias) in enumerate(self.layers):
            values = (ACTIVATIONS[self.activation](values) if number else values) @ weight.T + bias
        if not np.isfinite(values).all():
            raise InputError("The model's outputs are not finite on some rows. Check its weights.")
        return values.argmax(1) if values.shape[1] > 1 else (values[:, 0] > 0).astype(int)

    def to_bytes(self) -> bytes:
        self._check()
        header = {"format": FORMAT, "inputs": list(self.inputs), "activation": self.activation}
        text = json.dumps(
            header | {"classes": list(self.names), "dropped": list(self.dropped)}, default=float
        )
        tensors = {HEADER: np.frombuffer(text.encode(), np.uint8)}
        for number, layer in enumerate(self.layers):
            for name, values in zip(("weight", "bias"), layer, strict=True):
                tensors[f"{number}.{name}"] = np.ascontiguousarray(values, np.float32)
        return safetensors.numpy.save(tensors)

    def save(self, file: PathLike) -> None:
        Path(file).write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Mlp:
        if not is_mlp(data):
            raise InputError(
                "The model is no MLP for tables. Give one from `corex fit-table`, or from "
                "corex.Mlp(...).save, which adds its columns and its activation to the weights."
            )
        try:
            tensors = safetensors.numpy.load(data)
            header = json.loads(tensors.pop(HEADER).tobytes())
            check_format(header["format"], "The model")
            layers = [
                (tensors[f"{n}.weight"], tensors[f"{n}.bias"]) for n in range(len(tensors) // 2)
            ]
            model = cls(
                header["inputs"], header["classes"], layers, header["activation"], header["dropped"]
            )
            model._check()
        except InputError:
            raise
        except (
            safetensors.SafetensorError,
            ValueError,
            LookupError,
            TypeError,
            OverflowError,
        ) as error:
            raise InputError(f"The model's file is damaged ({summary(error)}).") from error
        return model

    def _check(self) -> None:
        width = sum(1 if own.categories is None else len(own.categories) for own in self.columns)
        for weight, bias in self.layers:
            if np.shape(weight) != (len(bias), width) or not 0 < max(np.shape(weight)) <= MAX_WIDTH:
                raise InputError(
                    f"A layer's weight is {np.shape(weight)}, after {width} units and with "
                    f"{len(bias)} biases. Give it as [out, in], with up to {MAX_WIDTH:,} units."
                )
            width = len(bias)
        if not (self.inputs and self.layers) or len(self.classes) != max(width, 2) or not width:
            raise InputError(
                f"The model has {width} outputs. Give a class for each, or two for one."
            )
        texts = [*self.names, *self.dropped, *(x for c in self.columns for x in (c.name, *c.codes))]
        if not all(isinstance(own, str) and own.encode() for own in texts):
            raise InputError(
                "Give the model's classes, columns and categories as text, and none empty."
            )
        if self.activation not in ACTIVATIONS:
            raise InputError(f"Give the model one of the activations {', '.join(ACTIVATIONS)}.")
        for own in self.inputs:
            scale = np.array([own.get("mean", 0) + 0.0, own.get("std", 1) + 0.0])
            if not (isinstance(own["name"], str) and np.isfinite(scale).all() and scale[1] > 0):
                raise InputError("Give each input a name, a finite mean and a std above 0.")


def is_mlp(data: bytes) -> bool:
    """By the names in a safetensors header."""
    return f'"{HEADER}"'.encode() in data[8 : 8 + int.from_bytes(data[:8], "little")]
