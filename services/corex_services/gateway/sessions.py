"""Signing a browser in. Nothing is kept: a session is signed with its user's token.

A session has two halves. Scripts cannot read the cookie, and other sites cannot read the proof,
which the page sends as a header. That holds for other ports of this host too, which get the cookie.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

from itsdangerous import BadData, URLSafeTimedSerializer

from corex.errors import TokenError
from corex.store import digest

LINK_SECONDS, SESSION_SECONDS = 3600, 24 * 3600


class Sessions:
    def __init__(self, named: Sequence[tuple[str, str]], link_seconds: int | None) -> None:
        self._names, self._link_seconds = {token: name for name, token in named}, link_seconds
        self._tokens = list(self._names)

    def link_key(self) -> str:
        """It signs the first user in, and is of no use as a token."""
        return _signer(self._tokens[0], "link").dumps("")

    def open(self, secret: str) -> tuple[str, str, str]:
        """The user's name, the cookie and the proof, for a user's token or a link's key."""
        own = (token for token in self._tokens if _hash(token) == _hash(secret))
        if not (token := next(own, None) or self._signed(secret, "link", "", self._link_seconds)):
            raise TokenError(
                "That token or link is not valid here, or no longer. Give your token, or open the "
                "link that `corex serve` printed at its last start."
            )
        proof = secrets.token_urlsafe(32)
        return self._names[token], _signer(token, "session").dumps(_hash(proof)), proof

    def token(self, cookie: str, proof: str) -> str | None:
        return self._signed(cookie, "session", _hash(proof), SESSION_SECONDS)

    def _signed(self, text: str, purpose: str, content: str, seconds: int | None) -> str | None:
        for token in self._tokens:
            with suppress(BadData):
                if _signer(token, purpose).loads(text, seconds) == content:
                    return token
        return None


def _signer(token: str, purpose: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(
        token, f"corex-{purpose}", signer_kwargs={"digest_method": sha256}
    )


def _hash(text: str) -> str:
    return digest(text.encode())
