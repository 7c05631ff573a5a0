"""TLS and mutual TLS, from the COREX_TLS_* variables."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from corex.errors import InputError, summary


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files."""

    certificate: str | None = None
    key: str | None = None
    authority: str | None = None  # of the services that this process calls
    client_authority: str | None = None  # of those who may call this process

    @classmethod
    def from_environment(cls) -> "Tls":
        names = ("CERT", "KEY", "CA", "CLIENT_CA")
        tls = cls(*(os.environ.get(f"COREX_TLS_{name}") or None for name in names))
        if (tls.certificate or tls.key or tls.client_authority) and not (
            tls.certificate and tls.key
        ):
            raise InputError("Serving TLS needs both COREX_TLS_CERT and COREX_TLS_KEY. Set them.")
        try:
            tls.http_server()
            if tls.authority:
                ssl.create_default_context(cafile=tls.authority)
        except OSError as error:
            raise InputError(f"A COREX_TLS_* file cannot be used ({summary(error)}).") from error
        return tls

    def http_server(self) -> ssl.SSLContext | None:
        if not self.certificate:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        if self.client_authority:
            context.load_verify_locations(self.client_authority)
            context.verify_mode = ssl.CERT_REQUIRED
        return context

    def grpc_server(self) -> grpc.ServerCredentials | None:
        if not (self.certificate and self.key):
            return None
        pair = Path(self.key).read_bytes(), Path(self.certificate).read_bytes()
        clients = _read(self.client_authority)
        return grpc.ssl_server_credentials([pair], clients, require_client_auth=bool(clients))

    def grpc_client(self) -> grpc.ChannelCredentials | None:
        if not self.authority:
            return None
        return grpc.ssl_channel_credentials(
            *map(_read, (self.authority, self.key, self.certificate))
        )


def _read(path: str | None) -> bytes | None:
    return Path(path).read_bytes() if path else None
