"""Paths as users give them and see them."""

import os
from pathlib import Path

from corex.errors import InputError

PathLike = str | os.PathLike[str]


def printable(path: str) -> str:
    """With bytes that are no UTF-8 escaped, since JSON and protobuf could not hold them."""
    return os.fsencode(path).decode(errors="backslashreplace")


def read_file(file: PathLike, at_most: int = -1) -> bytes:
    try:
        with Path(file).open("rb") as stream:
            return stream.read(at_most)
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Check the path.") from error
