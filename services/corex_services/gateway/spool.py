"""An uploaded data set on its way into the store.

Files are kept under numbers. A path that a client gives is only ever text.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from corex.errors import InputError, summary
from corex.images.folder import Listing, is_litter, no_images_error
from corex.paths import printable
from corex.store import Store
from corex.v1.gateway_pb2 import Limits, UploadDatasetRequest
from corex_services.gateway.limits import check_limit

IMPORTS = "imports"  # the only folder of the store that a request may name
MAX_TEXT = 4096  # of a path or a reason
CHUNK_BYTES = 2**20
_DOS = 0  # the system that made a zip


class Spool:
    def __init__(self, folder: Path, limits: Limits, store: Store) -> None:
        self.folder, self.limits, self.store = folder, limits, store
        self.listing = Listing()
        self._locations: dict[str, Path] = {}
        self._zip, self._prefix = folder / "zip", ""
        self._kinds: set[str] = set()
        self._file_bytes = self._unpacked_bytes = 0

    def take(self, piece: UploadDatasetRequest) -> None:
        kind = piece.WhichOneof("piece")
        if kind in ("file", "zip", "prefix"):
            self._kinds.add(kind)
        if len(self._kinds) > 1 or (kind == "prefix" and self._prefix):
            raise InputError("A data set is files, or one zip, or one prefix. Send one of these.")
        if kind == "file":
            if piece.file.path or not self._locations:
                self._begin(piece.file.path)
            self._append(piece.file.chunk)
        elif kind == "zip":
            with self._zip.open("ab") as stream:
                stream.write(piece.zip)
        elif kind == "prefix":
            self._prefix = piece.prefix
        elif kind == "skipped":
            check_limit(piece.skipped.ByteSize(), 2 * MAX_TEXT, "bytes about one skipped file")
            self.listing.skipped.append(piece.skipped)
            self._check_count(0)

    def finish(self) -> Listing:
        if "zip" in self._kinds:
            self._unzip()
        elif "prefix" in self._kinds:
            self._import()
        for path, location in sorted(self._locations.items()):
            if not _is_litter(path):
                self.listing.add(location, path)
        if not self.listing.files:
            raise no_images_error("the upload", self.listing.skipped)
        return self.listing

    def _begin(self, given: str) -> None:
        path = _relative(given)
        if path in self._locations:
            raise InputError(f"The upload holds {path!r} twice. Give each file its whole path.")
        self._check_count(1)
        self._locations[path], self._file_bytes = self.folder / str(len(self._locations)), 0
        self._append(b"")

    def _append(self, chunk: bytes) -> None:
        self._file_bytes += len(chunk)
        self._unpacked_bytes += len(chunk)
        self._check_bytes(self._unpacked_bytes, self._file_bytes)
        with next(reversed(self._locations.values())).open("ab") as stream:
            stream.write(chunk)

    def _check_count(self, more: int) -> None:
        count = len(self._locations) + len(self.listing.skipped) + more
        check_limit(count, self.limits.files, "files in a data set")

    def _check_bytes(self, total: int, largest: int) -> None:
        check_limit(total, self.limits.unpacked_bytes, "unpacked bytes in a data set")
        check_limit(largest, self.limits.file_bytes, "bytes in one file")

    def _check_ahead(self, sizes: list[int]) -> None:
        self._check_count(len(sizes))
        self._check_bytes(sum(sizes), max(sizes, default=0))

    def _import(self) -> None:
        folder = _relative(self._prefix)
        if folder.split("/")[0] != IMPORTS:
            raise InputError(
                f"The prefix {folder!r} is not below {IMPORTS}/, the only part of the store that "
                f"is open to requests. Put the images into {IMPORTS}/NAME, and give that."
            )
        sizes = {}
        for name, size in self.store.entries(folder):
            sizes[name] = size
            self._check_count(len(sizes))
        self._check_ahead([*sizes.values()])
        for name in sizes:
            self._begin(printable(name))
            self._append(self.store.read(f"{folder}/{name}") or b"")

    def _unzip(self) -> None:
        try:
            with _Zip(self._zip, self.limits.files) as file, zipfile.ZipFile(file) as archive:
                entries = list(_entries(archive))
                self._check_ahead([entry.file_size for _, entry in entries])
                tops = {"".join(path.partition("/")[:2]) for path, _ in entries}
                top = tops.pop() if len(tops) == 1 else ""
                for path, entry in entries:
                    self._begin(path.removeprefix(top) or path)
                    with archive.open(entry) as stream:
                        for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
                            self._append(chunk)
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise InputError(
                f"The upload is no zip, or a damaged one ({summary(error)}). Pack it anew."
            ) from error


class _Zip(io.FileIO):
    """zipfile reads the whole list of entries at once, and makes an object of each."""

    def __init__(self, path: Path, max_files: int) -> None:
        super().__init__(path)
        self.longest_read = 2 * CHUNK_BYTES + 512 * max_files

    def read(self, size: int | None = -1, /) -> bytes:
        check_limit(size or 0, self.longest_read, "bytes in the list of a zip's files")
        return super().read(size)

    def seek(self, offset: int, whence: int = 0, /) -> int:
        if whence == io.SEEK_SET and not 0 <= offset < 2**62:
            raise zipfile.BadZipFile("an entry lies outside the file")
        return super().seek(offset, whence)


def _entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    for entry in archive.infolist():
        name = _name(entry)
        if name.endswith("/") or _is_litter(path := _relative(name)):
            continue
        # Only these two can be unpacked a bounded piece at a time.
        if entry.flag_bits & 1 or entry.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise InputError(
                f"{path!r} in the zip is encrypted, or packed with another method than deflate. "
                "Pack it anew, with the usual settings."
            )
        yield path, entry


def _name(entry: zipfile.ZipInfo) -> str:
    """Windows writes backslashes. Unix and macOS write UTF-8, often without the flag for it."""
    if entry.create_system == _DOS:
        return entry.filename.replace("\\", "/")
    if entry.flag_bits & 0x800:
        return entry.filename
    return entry.orig_filename.encode("cp437").decode(errors="backslashreplace")


def _relative(path: str) -> str:
    check_limit(len(path), MAX_TEXT, "characters in a path")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts or ".." in parts or "\0" in path or re.match("/|[A-Za-z]:/", path):
        raise InputError(
            f"The path {path!r} does not lie inside its data set. Give one such as bee/1.jpg."
        )
    return "/".join(parts)


def _is_litter(path: str) -> bool:
    return any(map(is_litter, path.split("/")))
