"""The artifact store: immutable objects keyed by content, and the remembered results of stages."""

import hashlib
import json
import os
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq

from corex.errors import InputError
from corex.paths import PathLike
from corex.v1.common_pb2 import Artifact

FORMAT = 1
NETWORK_FILE = "network.safetensors"  # in the folder of a run or of a fitted model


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
    """A backend provides the four operations on keys; artifacts are built on those."""

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def write(self, key: str, data: bytes) -> None:
        """Readers see all of `data` or none of it."""

    @abstractmethod
    def exists(self, key: str) -> bool: ...

    @abstractmethod
    def delete(self, key: str) -> None: ...

    def has(self, artifact: Artifact) -> bool:
        return self.exists(_key(artifact))

    def put(self, data: bytes) -> Artifact:
        artifact = Artifact(digest=digest(data))
        if not self.has(artifact):
            self.write(_key(artifact), data)
        return artifact

    def get(self, artifact: Artifact) -> bytes:
        data = self.read(_key(artifact))
        if data is None or digest(data) != artifact.digest:
            self.delete(_key(artifact))
            raise InputError(
                f"The store's artifact {artifact.digest[:12]} is missing or damaged. "
                "Run the command again, and it will be made anew."
            )
        return data

    def put_table(self, table: pa.Table, **header: Any) -> Artifact:
        sink = pa.BufferOutputStream()
        metadata = {"corex": json.dumps({"format": FORMAT, **header})}
        pq.write_table(table.replace_schema_metadata(metadata), sink, compression="zstd")
        return self.put(sink.getvalue().to_pybytes())

    def get_table(self, artifact: Artifact) -> tuple[pa.Table, dict[str, Any]]:
        """A table, and the header that was stored with it."""
        table = pq.ParquetFile(pa.BufferReader(self.get(artifact))).read(use_threads=False)
        header = json.loads(table.schema.metadata[b"corex"])
        check_format(header["format"], f"The artifact {artifact.digest[:12]}")
        return table, header


def _key(artifact: Artifact) -> str:
    # The round trip through bytes lets nothing but hexadecimal digits into a key.
    return f"objects/{bytes.fromhex(artifact.digest).hex()}"


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root
        # It holds the user's images and weights, so others may not list it.
        root.mkdir(parents=True, exist_ok=True)
        for area in ("objects", "results"):
            (root / area).mkdir(mode=0o700, exist_ok=True)

    def read(self, key: str) -> bytes | None:
        try:
            return (self.root / key).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes) -> None:
        with replacing(self.root / key) as scratch:
            scratch.write_bytes(data)

    def exists(self, key: str) -> bool:
        return (self.root / key).is_file()

    def delete(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)


def open_store(location: PathLike | None = None) -> Store:
    """The store at `location`, or at COREX_STORE, or in the user's cache folder."""
    place = str(location or os.environ.get("COREX_STORE") or platformdirs.user_cache_dir("corex"))
    if "://" in place:
        raise InputError(f"The store {place} is not a folder. Set COREX_STORE to a local folder.")
    try:
        return FolderStore(Path(place).expanduser())
    except OSError as error:
        raise InputError(
            f"The store {place} cannot be used ({error.strerror}). "
            "Set COREX_STORE to a folder that you can write to."
        ) from error
