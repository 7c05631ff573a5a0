"""The artifact store: immutable objects keyed by content, and the remembered results of stages."""

import hashlib
import json
import os
import re
import stat
import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq
from cachetools import LRUCache, cached
from google.protobuf.message import DecodeError, Message

from corex.errors import InputError, MissingArtifactError, StoreError
from corex.paths import PathLike
from corex.v1.common_pb2 import Artifact
lazy from corex.s3 import S3Store

FORMAT = 1
KEPT_BYTES = 128 * 2**20
NETWORK_FILE = "network.safetensors"  # in the folder of a run or of a fitted model
OBJECTS, RESULTS = "objects", "results"
# The start of field 2047 with 32 bytes, so that a sealed message is still a message.
_SEAL = b"\xfa\x7f\x20"


class Entry(NamedTuple):
    name: str
    size: int
    written: int  # in whole seconds, by the store's clock


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_format(found: object, what: str) -> None:
    if found != FORMAT:
        raise InputError(
            f"{what} has format {found!r}, and this version of CoReX reads format {FORMAT}. "
            "Use the version that wrote it, or a later one."
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once it is complete."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


class Store(ABC):
    """A backend provides the operations on keys, such as "a/b"; artifacts are built on those."""

    def __init__(self) -> None:
        # By digest, what reads an artifact that lies outside the store.
        self.linked: dict[str, Callable[[], bytes]] = {}
        self._kept: LRUCache = LRUCache(KEPT_BYTES, getsizeof=lambda entry: entry[0].nbytes)
        self._keeping = threading.Lock()

    @abstractmethod
    def check(self) -> None:
        """Raise unless the store can be used now."""

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def write(self, key: str, data: bytes) -> None:
        """Readers see all of `data` or none of it."""

    @abstractmethod
    def written(self, key: str) -> int | None:
        """As in `Entry`, or None if there is no such key."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def entries(self, folder: str, after: str = "") -> Iterator[Entry]:
        """Everything below `folder`, in the order of the names."""

    def exists(self, key: str) -> bool:
        return self.written(key) is not None

    def renew(self, key: str, data: bytes) -> None:
        """As `write`, for a key that never holds anything else."""
        self.write(key, data)

    def write_sealed(self, key: str, data: bytes) -> None:
        """For what is not keyed by its content, and so needs a checksum of its own."""
        self.write(key, data + _seal(key, data))

    def read_sealed(self, key: str) -> bytes | None:
        if (sealed := self.read(key)) is None:
            return None
        data = sealed[: -len(_SEAL) - 32]
        if sealed[len(data) :] != _seal(key, data):
            raise MissingArtifactError(
                f"The store's {key} is damaged. Restore it from a backup, or delete it."
            )
        return data

    def recall(self, key: str) -> bytes | None:
        """For a sealed result, which can be computed again."""
        with suppress(MissingArtifactError):
            return self.read_sealed(key)
        return None

    def has(self, artifact: Artifact) -> bool:
        return self.exists(_key(artifact))

    def put(self, data: bytes) -> Artifact:
        artifact = Artifact(digest=digest(data))
        self.renew(_key(artifact), data)  # even if it is there, to tell a sweep that it is in use
        return artifact

    def get(self, artifact: Artifact) -> bytes:
        if read := self.linked.get(artifact.digest):
            return read()
        data = self.read(_key(artifact))
        if data is not None and digest(data) == artifact.digest:
            return data
        if data is not None:
            self.delete(_key(artifact))
        raise MissingArtifactError(
            f"The store's artifact {artifact.digest[:12]} is missing or damaged. "
            "Run the command or the upload again, and it will be made anew. "
            "If it is a server's, check that all of its parts have one COREX_STORE."
        )

    def put_message(self, message: Message) -> Artifact:
        return self.put(message.SerializeToString(deterministic=True))

    def get_message[Stored: Message](self, artifact: Artifact, kind: type[Stored]) -> Stored:
        try:
            message = kind.FromString(self.get(artifact))
        except DecodeError as error:
            raise _wrong_kind(artifact, f"a {kind.DESCRIPTOR.name} message") from error
        check_format(getattr(message, "format", FORMAT), f"The artifact {artifact.digest[:12]}")
        return message

    def put_table(self, table: pa.Table, **header: Any) -> Artifact:
        sink = pa.BufferOutputStream()
        metadata = {"corex": json.dumps({"format": FORMAT, **header})}
        pq.write_table(table.replace_schema_metadata(metadata), sink, compression="zstd")
        return self.put(sink.getvalue().to_pybytes())

    def get_table(self, artifact: Artifact, column: str) -> tuple[pa.Table, dict[str, Any]]:
        """A table of the kind that has this column, and the header that was stored with it."""
        data = self.get(artifact)
        try:
            table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
            table.column(column)
            header = json.loads(table.schema.metadata[b"corex"])
        except (pa.ArrowException, KeyError, TypeError) as error:
            raise _wrong_kind(artifact, f"a table with the column {column!r}") from error
        check_format(header["format"], f"The artifact {artifact.digest[:12]}")
        return table, header

    def kept_table(self, artifact: Artifact, column: str) -> tuple[pa.Table, dict[str, Any]]:
        """For one that later calls will want too, such as the views of one job."""
        keeping = cached(self._kept, lambda own, column: (own.digest, column), self._keeping)
        return keeping(self.get_table)(artifact, column)


def checked_digest(artifact: Artifact) -> str:
    """Safe to put into a key."""
    if not re.fullmatch("[0-9a-f]{64}", artifact.digest):
        raise InputError(
            f"{artifact.digest[:80]!r} is no artifact's digest. Give 64 hexadecimal digits."
        )
    return artifact.digest


def references(message: Message) -> Iterator[tuple[str, Artifact]]:
    """Each artifact that it names, at any depth, after the name of its field."""
    for field, value in message.ListFields():
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for own in value if field.is_repeated else [value]:
                if not isinstance(own, Artifact):
                    yield from references(own)
                elif own.digest:
                    yield field.name, own


def _key(artifact: Artifact) -> str:
    return f"{OBJECTS}/{checked_digest(artifact)}"


def _seal(key: str, data: bytes) -> bytes:
    return _SEAL + hashlib.sha256(key.encode() + data).digest()


def _wrong_kind(artifact: Artifact, wanted: str) -> InputError:
    return InputError(f"The artifact {artifact.digest[:12]} is not {wanted}. Check the request.")


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root

    def check(self) -> None:
        self.write(f"{RESULTS}/.check", b"1")

    def read(self, key: str) -> bytes | None:
        with _using_folder(), suppress(FileNotFoundError):
            return (self.root / key).read_bytes()
        return None

    def write(self, key: str, data: bytes) -> None:
        with _using_folder():
            # It holds the user's images and weights, so others may not enter.
            (self.root / key.partition("/")[0]).mkdir(0o700, parents=True, exist_ok=True)
            (self.root / key).parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.root / key) as scratch:
                scratch.write_bytes(data)

    def renew(self, key: str, data: bytes) -> None:
        try:
            os.utime(self.root / key)
        except OSError:
            self.write(key, data)

    def written(self, key: str) -> int | None:
        with _using_folder(), suppress(FileNotFoundError):
            return int((self.root / key).stat().st_mtime)
        return None

    def delete(self, key: str) -> None:
        with _using_folder():
            (self.root / key).unlink(missing_ok=True)

    def entries(self, folder: str, after: str = "") -> Iterator[Entry]:
        """Links are no part of a store, so that no key leads out of it."""
        base = self.root.resolve() / folder
        if Path(os.path.realpath(base)) != base:
            return
        names = (
            Path(place, name).relative_to(base).as_posix()
            for place, _, files in os.walk(base)
            for name in files
            if not name.endswith(".part")
        )
        for name in sorted(name for name in names if name > after):
            with suppress(FileNotFoundError):
                if stat.S_ISREG((found := (base / name).lstat()).st_mode):
                    yield Entry(name, found.st_size, int(found.st_mtime))


@contextmanager
def _using_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"The store's folder cannot be used ({error.strerror}). Check COREX_STORE."
        ) from error


def store_at(location: PathLike) -> Store:
    """It may not be usable yet."""
    place = str(location)
    if place.startswith("s3://"):
        return S3Store(place)
    if "://" in place:
        raise InputError(f"The store {place} is unknown. Set COREX_STORE to a folder or to s3://.")
    return FolderStore(Path(place).expanduser())


def lasting_store(location: PathLike | None = None) -> Store:
    """For what cannot be computed again, such as names and jobs: by default not a cache folder."""
    return store_at(
        location or os.environ.get("COREX_STORE") or platformdirs.user_data_dir("corex")
    )


def open_store(location: PathLike | None = None) -> Store:
    """The store at `location`, or at COREX_STORE, or in the user's cache folder."""
    place = location or os.environ.get("COREX_STORE") or platformdirs.user_cache_dir("corex")
    store = store_at(place)
    try:
        store.check()
    except StoreError as error:
        raise InputError(f"{place}: {error}") from error
    return store
