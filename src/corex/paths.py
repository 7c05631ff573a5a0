"""Paths as users give them and see them."""

import os

PathLike = str | os.PathLike[str]


def printable(path: str) -> str:
    """With bytes that are no UTF-8 escaped, since JSON and protobuf could not hold them."""
    return os.fsencode(path).decode(errors="backslashreplace")
