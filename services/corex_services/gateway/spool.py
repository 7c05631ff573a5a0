"""An uploaded data set on its way into the store.

Files are kept under numbers. A path that a client gives is only ever text.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from corex.errors import InputError, summary
from corex.images.folder import Listing, is_litter, no_images_error
from corex.paths import printable
from corex.store import Store
from corex.v1.common_pb2 import SkippedImage
from corex.v1.gateway_pb2 import Limits, UploadDatasetRequest
from corex_services.gateway.limits import check_limit

IMPORTS = "imports"  # the only folder of the store that a request may name
MAX_TEXT = 4096  # of a path or a reason
CHUNK_BYTES = 2**20
_DOS = 0  # the system that made a zip


class Spool:
    def __init__(self, folder: Path, limits: Limits, store: Store) -> None:
        self.folder, self.limits, self.store = folder, limits, store
        self._skipped: list[SkippedImage] = []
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
            self._skipped.append(piece.skipped)
            self._check_count(0)

    def finish(self) -> Listing:
        if "zip" in self._kinds:
            self._unzip()
        elif "prefix" in self._kinds:
            self._import()
        listing = Listing()
        for path, location in sorted(self._locations.items()):
            if not _is_litter(path):
                listing.add(location, path)
        if "zip" in self._kinds:
            listing = _inside_top_folder(listing)
        listing.skipped += self._skipped
        if not listing.files:
            where = f"the store's folder {self._prefix!r}" if self._prefix else "the upload"
            raise no_images_error(where, listing.skipped)
        return listing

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
        path, location = next(reversed(self._locations.items()))
        self._check_bytes(self._unpacked_bytes, path, self._file_bytes)
        with location.open("ab") as stream:
            stream.write(chunk)

    def _check_count(self, more: int) -> None:
        count = len(self._locations) + len(self._skipped) + more
        check_limit(count, self.limits.files, "files in a data set")

    def _check_bytes(self, total: int, path: str, size: int) -> None:
        check_limit(total, self.limits.unpacked_bytes, "unpacked bytes in a data set")
        check_limit(size, self.limits.file_bytes, f"bytes in one file, and {path!r} has more")

    def _check_ahead(self, sizes: dict[str, int]) -> None:
        self._check_count(len(sizes))
        path, size = max(sizes.items(), key=lambda item: item[1], default=("", 0))
        self._check_bytes(sum(sizes.values()), path, size)

    def _import(self) -> None:
        folder = _relative(self._prefix)
        if folder.split("/")[0] != IMPORTS:
            raise InputError(
                f"The prefix {folder!r} is not below {IMPORTS}/, the only part of the store that "
                f"is open to requests. Put the images into {IMPORTS}/NAME, and give that."
            )
        sizes = {}
        for name, size, _ in self.store.entries(folder):
            sizes[name] = size
            self._check_count(len(sizes))
        self._check_ahead(sizes)
        for name in sizes:
            self._begin(printable(name))
            self._append(self.store.read(f"{folder}/{name}") or b"")

    def _unzip(self) -> None:
        try:
            with _Zip(self._zip, self.limits.files) as file, zipfile.ZipFile(file) as archive:
                entries = list(_entries(archive))
                self._check_ahead({path: entry.file_size for path, entry in entries})
                for path, entry in entries:
                    self._begin(path)
                    with archive.open(entry) as stream:
                        for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
                            self._append(chunk)
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise InputError(
                f"The upload is no zip, or a damaged one ({summary(error)}). Pack it anew. "
                "A prefix needs the header 'Content-Type: application/json'."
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
    # Some Windows programs write backslashes. Beside slashes from Unix, they are part of a name.
    flat = not any("/" in name for name in archive.namelist())
    for entry in archive.infolist():
        name = _name(entry)
        if flat or entry.create_system == _DOS:
            name = name.replace("\\", "/")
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
    """Unix and macOS write UTF-8, often without the flag for it."""
    if entry.create_system == _DOS or entry.flag_bits & 0x800:
        return entry.filename
    return entry.orig_filename.encode("cp437").decode(errors="backslashreplace")


def _inside_top_folder(listing: Listing) -> Listing:
    """People zip the folder as often as its content."""
    tops = {"".join(file.path.partition("/")[:2]) for file in listing.files}
    if len(tops) != 1 or not (top := tops.pop()).endswith("/"):
        return listing
    return Listing(
        [replace(file, path=file.path.removeprefix(top)) for file in listing.files],
        [
            SkippedImage(path=one.path.removeprefix(top), reason=one.reason)
            for one in listing.skipped
        ],
    )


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
