"""Paths as users give them and see them."""

import os
from pathlib import Path

from corex.errors import InputError

PathLike = str | os.PathLike[str]


def printable(path: str) -> str:
    """With bytes that are no UTF-8 escaped, since JSON and protobuf could not hold them."""
    return os.fsencode(path).decode(errors="backslashreplace")


def read_file(file: PathLike) -> bytes:
    try:
        return Path(file).read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Check the path.") from error
