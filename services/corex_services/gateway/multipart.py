"""A multipart/form-data body as the pieces of a data set, without holding any file in memory."""

from collections.abc import AsyncIterable, AsyncIterator

from google.protobuf import json_format
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from corex.errors import InputError, summary
from corex.v1.common_pb2 import SkippedImage
from corex.v1.gateway_pb2 import UploadDatasetRequest
from corex_services.gateway.limits import check_limit

MAX_FIELD_BYTES = 2**16


async def dataset_pieces(
    content_type: str, chunks: AsyncIterable[bytes]
) -> AsyncIterator[UploadDatasetRequest]:
    try:
        form = _Form(parse_options_header(content_type)[1].get(b"boundary", b""))
        async for chunk in chunks:
            form.parser.write(chunk)
            pieces, form.pieces = form.pieces, []
            for piece in pieces:
                yield piece
    except (FormParserError, json_format.ParseError, UnicodeDecodeError) as error:
        raise InputError(f"The form is malformed ({summary(error)}). Correct it.") from error
    if not form.ended:
        raise InputError("The form is cut off, or has another boundary than its header. Resend it.")


class _Form:
    """A part is `zip`, `name`, `skipped`, `path`, or else a file.

    A `path` stands for the next file's filename, in which browsers garble quotes.
    """

    def __init__(self, boundary: bytes) -> None:
        self.pieces: list[UploadDatasetRequest] = []
        self.ended = self._has_zip = False
        self._next_path = ""
        self._begin()
        self.parser = MultipartParser(
            boundary,
            {
                "on_part_begin": self._begin,
                "on_header_field": lambda data, start, end: self._header.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_headers_finished": self._end_headers,
                "on_part_data": lambda data, start, end: self._take(bytes(data[start:end])),
                "on_part_end": self._end_part,
                "on_end": lambda: setattr(self, "ended", True),
            },
        )

    def _begin(self) -> None:
        self._header, self._value, self._text = bytearray(), bytearray(), bytearray()
        self._kind = self._path = ""

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            options = parse_options_header(bytes(self._value))[1]
            self._kind = options.get(b"name", b"").decode(errors="replace")
            self._path = options.get(b"filename", b"").decode(errors="backslashreplace")
        self._header.clear()
        self._value.clear()

    def _end_headers(self) -> None:
        if self._kind == "zip":
            if self._has_zip:
                raise InputError("The form holds two zips. Pack the data set into one.")
            self._has_zip = True
        elif self._kind == "files" and self._path:
            self.pieces.append(UploadDatasetRequest(file={"path": self._next_path or self._path}))
            self._next_path = ""
        elif self._kind not in ("name", "skipped", "path"):
            raise InputError(
                f"The form's part {self._kind!r} is unknown, or has no filename. "
                "Send each image as 'files', with its path as the filename, or one 'zip'."
            )

    def _take(self, chunk: bytes) -> None:
        if self._kind == "zip":
            self.pieces.append(UploadDatasetRequest(zip=chunk))
        elif self._kind == "files":
            self.pieces.append(UploadDatasetRequest(file={"chunk": chunk}))
        else:
            self._text.extend(chunk)
            check_limit(len(self._text), MAX_FIELD_BYTES, "bytes in a form's field")

    def _end_part(self) -> None:
        if self._kind == "name":
            self.pieces.append(UploadDatasetRequest(name=self._text.decode()))
        elif self._kind == "path":
            self._next_path = self._text.decode()
        elif self._kind == "skipped":
            skipped = json_format.Parse(self._text.decode(), SkippedImage())
            self.pieces.append(UploadDatasetRequest(skipped=skipped))
