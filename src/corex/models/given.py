"""What a user gives as a model, before any of it is loaded. None of this imports torch."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard, Union

from corex.errors import InputError
from corex.paths import PathLike, printable

if TYPE_CHECKING:
    from torch import nn

Model = Union[PathLike, "nn.Module"]
Size = int | Sequence[int]
LIBRARIES = ("timm", "torchvision")


@dataclass(frozen=True)
class ModelOptions:
    """What the user says about a model. Each overrides what the model says of itself."""

    weights: PathLike | None = None
    size: Size | None = None
    mean: float | Sequence[float] | None = None
    std: float | Sequence[float] | None = None
    resize: str | None = None


def model_name(model: Model) -> str:
    """For reports, which should not give away the user's folders."""
    if isinstance(model, str | os.PathLike):
        return printable(Path(model).resolve().name)
    return type(model).__name__


def is_folder(model: Model) -> TypeGuard[PathLike]:
    return isinstance(model, str | os.PathLike) and Path(model).is_dir()


def source_and_name(model: object) -> tuple[str, str]:
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"The model is a {type(model).__name__}. Give an nn.Module or a name.")
    source, _, name = os.fspath(model).rpartition(":")
    return source, name
