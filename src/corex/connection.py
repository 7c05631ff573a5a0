"""Calls to a gateway's REST API, with its errors raised as ours."""

import os
import time
import warnings
from collections.abc import Iterator
from typing import Any, Self
from urllib.parse import quote

import httpx2
from google.protobuf import json_format
from google.protobuf.message import Message

from corex.errors import (
    BusyError,
    CorexError,
    InputError,
    TokenError,
    UnavailableError,
    error_for,
    summary,
)
from corex.tls import Tls
from corex.v1 import gateway_pb2 as api

# protobuf reads its own standard Base64 with the URL-safe decoder, and Python warns of that.
warnings.filterwarnings("ignore", ".* in URL-safe Base64", FutureWarning, "google.protobuf")


class Connection:
    def __init__(self, url: str, token: str | None = None, *, patience: float = 120) -> None:
        token = (token or os.environ.get("COREX_TOKEN", "")).strip()
        if not (token and token.isascii() and token.isprintable()):
            raise TokenError("A server needs a token. Set COREX_TOKEN to the one that it gave you.")
        try:
            if not (httpx2.URL(url).scheme in ("http", "https") and httpx2.URL(url).host):
                raise httpx2.InvalidURL(url)
        except httpx2.InvalidURL as error:
            raise InputError(f"The server {url!r} is no URL. Give http://HOST:PORT.") from error
        self.url, self.patience, self._token, self._reached = url, patience, token, False
        self._http = httpx2.Client(
            base_url=f"{url.rstrip('/')}/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx2.Timeout(3600, connect=10),
            verify=Tls.from_environment().http_client(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def _ask[Reply: Message](
        self, kind: type[Reply], method: str, path: str, **request: Any
    ) -> Reply:
        return parsed(kind, self._send(method, path, **request).text)

    def _listed(self, kind: type[Message], collection: str) -> Iterator[Any]:
        token = ""
        while True:
            page: Any = self._ask(kind, "GET", collection, params={"page_token": token})
            yield from getattr(page, collection)
            if not (token := page.next_page_token):
                return

    def _send(self, method: str, path: str, stream: bool = False, **more: Any) -> httpx2.Response:
        deadline, pause = time.monotonic() + self.patience, 0.1
        while True:
            try:
                return self._send_once(self._http.build_request(method, path, **more), stream)
            except BusyError, UnavailableError:
                # A server that has never answered is more likely a wrong URL.
                if not self._reached or time.monotonic() > deadline:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, 2)

    def _send_once(self, request: httpx2.Request, stream: bool) -> httpx2.Response:
        try:
            response = self._http.send(request, stream=stream)
            self._reached = True
            if response.is_success:
                return response
            response.read()
        except httpx2.TransportError as error:
            raise UnavailableError(
                f"The server {self.url} cannot be reached ({summary(error)}). Check the URL. If it "
                "serves TLS, use https, with COREX_TLS_CA and perhaps COREX_TLS_CERT and _KEY."
            ) from error
        try:
            failure = api.Failure(**response.json()["error"])
        except (ValueError, LookupError, TypeError) as error:
            kind = UnavailableError if response.status_code in (502, 503, 504) else CorexError
            raise kind(
                f"{self.url} answered {response.status_code}, and not as a CoReX gateway does. "
                "Check the URL."
            ) from error
        raise error_for(failure.reason, failure.message)


def route(*parts: str) -> str:
    if not all(part.strip(".") for part in parts):
        raise InputError(f"{'/'.join(parts)!r} names nothing. Give an id that the server gave.")
    return "/".join(quote(part, safe="") for part in parts)


def parsed[Reply: Message](kind: type[Reply], text: str) -> Reply:
    try:
        return json_format.Parse(text, kind(), ignore_unknown_fields=True)
    except json_format.ParseError as error:
        raise CorexError("The server's answer is not a CoReX gateway's. Check the URL.") from error
