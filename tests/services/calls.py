"""Plain gRPC calls, as any other program would make them."""

from contextlib import contextmanager

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from corex.stages import SERVICES
from corex_services.gateway.core import SERVICE
from tests.services.cluster import SERVICE_TOKEN, TOKEN, bearer

_METHODS = {m.name: m for service in (*SERVICES.values(), SERVICE) for m in service.methods}


class Stub:
    def __init__(self, server, token=None, credentials=None):
        self.channel = (
            grpc.secure_channel(server.target, credentials)
            if credentials
            else grpc.insecure_channel(server.target)
        )
        self.token = token

    def start(self, name, requests=None, timeout=120, metadata=(), **fields):
        """The call as a stream of responses, whose initial metadata can be waited for."""
        method = _METHODS[name]
        request, response = map(GetMessageClass, (method.input_type, method.output_type))
        own = TOKEN if method.containing_service is SERVICE else SERVICE_TOKEN
        return self.channel.stream_stream(
            f"/{method.containing_service.full_name}/{name}",
            request.SerializeToString,
            response.FromString,
        )(
            (request(**piece) for piece in ([fields] if requests is None else requests)),
            timeout=timeout,
            metadata=[*bearer(own if self.token is None else self.token).items(), *metadata],
        )

    def __call__(self, name, *arguments, **options):
        (response,) = self.start(name, *arguments, **options)
        return response


@contextmanager
def refused(code, message="", reason=None):
    with pytest.raises(grpc.RpcError) as raised:
        yield
    assert raised.value.code().name == code, raised.value.details()
    assert message in raised.value.details()
    if reason:
        info = ErrorInfo()
        assert rpc_status.from_call(raised.value).details[0].Unpack(info)
        assert info.reason == reason
