"""What a gateway accepts at most."""

import asyncio
import os
from collections.abc import AsyncIterable, AsyncIterator

from corex.concepts import MAX_CONCEPTS
from corex.errors import DeadlineError, InputError, LimitError
from corex.images.decoding import MAX_PIXELS
from corex.v1.gateway_pb2 import Limits
from corex_services.shell.grpc_server import MAX_IMAGE_BYTES

MAX_NAME = 255
MAX_FILES = 150_000  # the references to more shards would not fit one of Temporal's payloads
SILENT_SECONDS = 60


def configured_limits() -> Limits:
    return Limits(
        upload_bytes=setting("COREX_MAX_UPLOAD_BYTES", 2 * 2**30),
        unpacked_bytes=setting("COREX_MAX_UNPACKED_BYTES", 8 * 2**30),
        files=setting("COREX_MAX_FILES", 100_000, MAX_FILES),
        file_bytes=setting("COREX_MAX_FILE_BYTES", 256 * 2**20, 2**30),
        image_bytes=MAX_IMAGE_BYTES,
        pixels=MAX_PIXELS,
        concepts=MAX_CONCEPTS,
    )


def check_limit(amount: int, limit: int, what: str) -> None:
    """`what` is such as "bytes in one upload"."""
    if amount > limit:
        raise LimitError(f"This server takes at most {limit:,} {what}. Send fewer.")


def checked_name(name: str) -> str:
    check_limit(len(name), MAX_NAME, "characters in a name")
    return name


async def unhurried[Piece](pieces: AsyncIterable[Piece]) -> AsyncIterator[Piece]:
    """The pieces, unless the client falls silent and would so hold its slot for ever."""
    remaining = aiter(pieces)
    while True:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                piece = await anext(remaining)
        except StopAsyncIteration:
            return
        except TimeoutError as error:
            raise DeadlineError(f"The upload sent nothing for {SILENT_SECONDS} seconds.") from error
        yield piece


def setting(variable: str, default: int, highest: int = 2**60) -> int:
    text = os.environ.get(variable, "").strip() or str(default)
    if not text.isdecimal() or not 0 < int(text) <= highest:
        raise InputError(f"{variable} is {text!r}. Give a whole number from 1 to {highest}.")
    return int(text)
