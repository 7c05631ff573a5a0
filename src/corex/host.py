"""Calling a stage's function with what it needs."""

import pkgutil
from typing import TYPE_CHECKING

from corex.stages import Request, Response, Stage
from corex.store import Store

if TYPE_CHECKING:
    from corex.models.cache import NetworkCache


class Host:
    def __init__(self, store: Store, networks: "NetworkCache | None" = None) -> None:
        self.store, self.networks = store, networks

    def run(self, stage: Stage[Request, Response], request: Request) -> Response:
        resources = [self.networks] if stage.uses_networks else []
        return pkgutil.resolve_name(stage.function)(request, self.store, *resources)
