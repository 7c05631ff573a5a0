"""Answering a stage: from memory, or else by its function, which is imported only then."""

import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from google.protobuf.message import Message

from corex.memory import recall, remember, result_key
from corex.stages import Stage
from corex.store import Store

if TYPE_CHECKING:
    from corex.models.cache import NetworkCache


class Host:
    def __init__(
        self, store: Store, make_networks: Callable[[], NetworkCache] | None = None
    ) -> None:
        self.store, self._make_networks = store, make_networks
        # A server sets both at its start, the second to a call of the inference service.
        self.networks: NetworkCache | None = None
        self.inference: Callable[[Any], Any] | None = None

    def run[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], request: Request
    ) -> Response:
        if stage.version is None:
            return self._compute(stage, request)
        question = request.SerializeToString(deterministic=True)
        key = result_key(stage.function.partition(":")[2], stage.version, question)
        response = recall(self.store, key, stage.response)
        if response is None:
            response = self._compute(stage, request)
            if stage.keep(request, response):
                remember(self.store, key, response)
        return response

    def _compute[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], request: Request
    ) -> Response:
        """What a function takes after the store must not affect a remembered response."""
        if stage.uses_networks and not self.networks and self._make_networks:
            self.networks = self._make_networks()
        resources: list[object] = [self.networks] if stage.uses_networks else []
        if stage.asks_inference:
            resources.append(self.inference)
        return pkgutil.resolve_name(stage.function)(request, self.store, *resources)
