"""Bearer tokens, each with the name of its holder."""

import hashlib
import os
import re
from collections.abc import Iterable

from corex.errors import InputError, TokenError


class Tokens:
    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        # Looking up a hash takes a time that says nothing about any token.
        self._names: dict[bytes, str] = {}
        for name, token in named:
            if (other := self._names.setdefault(_hash(token), name)) != name:
                raise InputError(f"{other} and {name} have the same token. Give each its own.")

    def holder(self, authorization: str | bytes | None) -> str:
        scheme, _, token = str(authorization).partition(" ")
        if scheme.lower() != "bearer":
            raise TokenError("The call has no token. Send 'Authorization: Bearer TOKEN'.")
        if not (name := self._names.get(_hash(token.strip()))):
            raise TokenError(
                "The token is not valid here. A gateway takes a user's, as in COREX_TOKEN, and a "
                "service takes COREX_SERVICE_TOKEN."
            )
        return name


def user_tokens() -> list[tuple[str, str]]:
    named = token_in("COREX_TOKEN", "default")
    entries = os.environ.get("COREX_TOKENS", "").replace(",", " ").split()
    for number, entry in enumerate(entries, 1):
        name, _, token = entry.partition(":")
        if not name or not _is_token(token):
            raise InputError(f"Entry {number} of COREX_TOKENS is not NAME:TOKEN. Correct it.")
        named.append((name, token))
    return named


def service_token() -> str:
    if not (named := token_in("COREX_SERVICE_TOKEN", "")):
        raise InputError(
            "The services need a token of their own. Set COREX_SERVICE_TOKEN to the same secret "
            "for each of them, the gateway and the worker."
        )
    if named[0][1] in (token for _, token in user_tokens()):
        raise InputError("COREX_SERVICE_TOKEN is also a user's token. Give the services their own.")
    return named[0][1]


def token_in(variable: str, name: str) -> list[tuple[str, str]]:
    """None or one."""
    token = os.environ.get(variable, "").strip()
    if token and not _is_token(token):
        raise InputError(f"{variable} holds a space or a character that is not ASCII. Change it.")
    return [(name, token)] if token else []


def _is_token(text: str) -> bool:
    return bool(re.fullmatch("[!-~]+", text))


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
