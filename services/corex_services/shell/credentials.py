"""The TLS settings in gRPC's terms."""

from pathlib import Path

import grpc

from corex.tls import Tls


def server_credentials(tls: Tls) -> grpc.ServerCredentials | None:
    if not (tls.certificate and tls.key):
        return None
    pair = Path(tls.key).read_bytes(), Path(tls.certificate).read_bytes()
    clients = _read(tls.client_authority)
    return grpc.ssl_server_credentials([pair], clients, require_client_auth=bool(clients))


def channel_credentials(tls: Tls) -> grpc.ChannelCredentials | None:
    if not tls.authority:
        return None
    return grpc.ssl_channel_credentials(*map(_read, (tls.authority, tls.key, tls.certificate)))


def _read(path: str | None) -> bytes | None:
    return Path(path).read_bytes() if path else None
