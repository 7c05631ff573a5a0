"""TLS and mutual TLS, from the COREX_TLS_* variables."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from corex.errors import InputError, summary


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files."""

    certificate: str | None = None
    key: str | None = None
    authority: str | None = None  # of the servers that this process calls
    client_authority: str | None = None  # of those who may call this process

    @classmethod
    def from_environment(cls) -> Tls:
        names = ("CERT", "KEY", "CA", "CLIENT_CA")
        tls = cls(*(os.environ.get(f"COREX_TLS_{name}") or None for name in names))
        if (tls.certificate or tls.key or tls.client_authority) and not (
            tls.certificate and tls.key
        ):
            raise InputError("A certificate needs both COREX_TLS_CERT and COREX_TLS_KEY. Set them.")
        # gRPC would report a bad file only as a failed connection.
        tls.http_server()
        tls.http_client()
        return tls

    def http_server(self) -> ssl.SSLContext | None:
        if not self.certificate:
            return None
        context = self._identified(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        if self.client_authority:
            with _reading("COREX_TLS_CLIENT_CA"):
                context.load_verify_locations(self.client_authority)
            context.verify_mode = ssl.CERT_REQUIRED
        return context

    def http_client(self) -> ssl.SSLContext | bool:
        if not (self.authority or self.certificate):
            return True
        with _reading("COREX_TLS_CA"):
            context = ssl.create_default_context(cafile=self.authority)
        return self._identified(context)

    def _identified(self, context: ssl.SSLContext) -> ssl.SSLContext:
        if self.certificate:
            with _reading("COREX_TLS_CERT or COREX_TLS_KEY"):
                context.load_cert_chain(self.certificate, self.key, password="")
        return context


@contextmanager
def _reading(variable: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{variable} cannot be used ({summary(error)}). Give a PEM file without a password."
        ) from error
