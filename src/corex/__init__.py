"""CoReX: explain a CNN's decisions with rules over its concepts and their spatial relations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corex.api import apply, explain, heatmaps
    from corex.client import Client
    from corex.errors import CorexError, InputError
    from corex.fitting import fit_head
    from corex.runs import Run
    from corex.settings import Settings

__all__ = [
    "Client",
    "CorexError",
    "InputError",
    "Run",
    "Settings",
    "apply",
    "explain",
    "fit_head",
    "heatmaps",
]

# Loaded on first use, so that `corex --help` and the symbolic stages do not import torch.
_MODULES = {
    "Client": "client",
    "CorexError": "errors",
    "InputError": "errors",
    "Run": "runs",
    "Settings": "settings",
    "fit_head": "fitting",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'corex' has no attribute {name!r}")
    return getattr(import_module(f"corex.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
