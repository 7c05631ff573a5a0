"""Calling a stage's function with what it needs."""

import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from corex.stages import Request, Response, Stage
from corex.store import Store

if TYPE_CHECKING:
    from corex.models.cache import NetworkCache


class Host:
    def __init__(self, store: Store, networks: "NetworkCache | None" = None) -> None:
        self.store, self.networks = store, networks
        # A server sets this to a call of the inference service.
        self.inference: Callable[[Any], Any] | None = None

    def run(self, stage: Stage[Request, Response], request: Request) -> Response:
        resources: list[object] = [self.networks] if stage.uses_networks else []
        if stage.asks_inference:
            resources.append(self.inference)
        return pkgutil.resolve_name(stage.function)(request, self.store, *resources)
