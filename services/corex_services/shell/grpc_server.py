"""A gRPC server with health, reflection, tokens, metrics, statuses and draining."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from corex.errors import CorexError, InputError
from corex_services.shell import statuses
from corex_services.shell.health import Health
from corex_services.shell.metrics import observed
from corex_services.shell.tokens import Tokens

# From a method's name, its request or requests and its context, to its response or responses.
Servicer = Callable[[str, Any, grpc.aio.ServicerContext], Any]
JOB_ID = "corex-job-id"
MAX_IMAGE_BYTES = 32 * 2**20
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_IMAGE_BYTES + 2**20),
    # Clients look a name up again only when they reconnect, and only so find new replicas.
    ("grpc.max_connection_age_ms", 60_000),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
]
_HANDLERS: dict[tuple[bool, bool], Callable[..., grpc.RpcMethodHandler]] = {
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
}


class GrpcServer(grpc.aio.ServerInterceptor):
    def __init__(
        self, servicers: Mapping[ServiceDescriptor, Servicer], tokens: Tokens, state: Health
    ) -> None:
        self.servicers, self.tokens, self.health = servicers, tokens, state
        self._calls: set[asyncio.Task] = set()

    @asynccontextmanager
    async def listening(
        self, address: str, credentials: grpc.ServerCredentials | None
    ) -> AsyncIterator[int]:
        """Gives the port. On the way out, running calls get the time that is left."""
        server = grpc.aio.server(interceptors=[self], options=_OPTIONS)
        names = [service.full_name for service in self.servicers]
        await self.health.register(names)
        health_pb2_grpc.add_HealthServicer_to_server(self.health.servicer, server)
        reflection.enable_server_reflection([*names, health.SERVICE_NAME], server)
        for service in self.servicers:
            handlers = {method.name: self._handler(method) for method in service.methods}
            server.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(service.full_name, handlers)]
            )
        try:
            port = (
                server.add_secure_port(address, credentials)
                if credentials
                else server.add_insecure_port(address)
            )
        except RuntimeError as error:
            raise InputError(f"Cannot listen on {address}. Give a port that is free.") from error
        await server.start()
        try:
            yield port
        finally:
            # Not the server's own grace, which would wait for those who watch its health.
            if self._calls:
                await asyncio.wait(self._calls, timeout=self.health.drain_seconds_left())
            await server.stop(0.2)

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        """Without a token, no request is even read."""
        with suppress(CorexError):
            if not details.method.startswith(f"/{health.SERVICE_NAME}/"):
                self.tokens.holder(dict(details.invocation_metadata).get("authorization"))
            return await continuation(details)
        return grpc.stream_stream_rpc_method_handler(self._refuse)

    async def _refuse(self, requests: Any, context: grpc.aio.ServicerContext) -> None:
        try:
            with observed("unknown", "unknown"):
                self.tokens.holder(metadata_of(context).get("authorization"))
        except CorexError as error:
            await statuses.abort(context, error)

    def _handler(self, method: MethodDescriptor) -> grpc.RpcMethodHandler:
        servicer = self.servicers[method.containing_service]
        service = method.containing_service.name.removesuffix("Service").lower()

        async def handle(request: Any, context: grpc.aio.ServicerContext) -> Any:
            metadata = metadata_of(context)
            user = self.tokens.holder(metadata["authorization"])
            try:
                with observed(service, method.name, user=user, job_id=metadata.get(JOB_ID, "")):
                    self._admit()
                    answer = servicer(method.name, request, context)
                    if not method.server_streaming:
                        return await answer
                    async for response in answer:
                        await context.write(response)
            except CorexError as error:
                await statuses.abort(context, error)

        return _HANDLERS[method.client_streaming, method.server_streaming](
            handle,
            GetMessageClass(method.input_type).FromString,
            GetMessageClass(method.output_type).SerializeToString,
        )

    def _admit(self) -> None:
        self.health.admit()
        if task := asyncio.current_task():
            self._calls.add(task)
            task.add_done_callback(self._calls.discard)


def metadata_of(context: grpc.aio.ServicerContext) -> dict[str, Any]:
    return dict(iter(context.invocation_metadata() or ()))
