"""Listed files as the stages take them: a manifest, and shards of packs."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from corex.images.folder import ImageFile, Listing
from corex.store import FORMAT, Store
from corex.v1.common_pb2 import Artifact, Files, Manifest

SHARD_SIZE = 32
PACK_BYTES = 16 * 2**20


def store_files(listing: Listing, store: Store) -> Files:
    """Copy the files into the store, several to an object, since each object costs a round trip."""
    return _files(listing, store, lambda shard: list(_packs(shard, store)))


def unpack(pack: bytes) -> list[bytes]:
    if not pack.startswith(b"PAR1"):
        return [pack]
    return pq.read_table(pa.BufferReader(pack), use_threads=False)["content"].to_pylist()


def link_files(listing: Listing, store: Store) -> Files:
    """Each file is a pack of its own, which the store reads where it lies."""
    store.linked.update({file.digest: file.read for file in listing.files})
    return _files(listing, store, lambda shard: [Artifact(digest=file.digest) for file in shard])


def _files(
    listing: Listing, store: Store, pack: Callable[[list[ImageFile]], list[Artifact]]
) -> Files:
    names = sorted((file.path, file.digest) for file in listing.files)
    manifest = Manifest(
        format=FORMAT,
        files=[Manifest.File(path=path, digest=digest) for path, digest in names],
        skipped=sorted(listing.skipped, key=lambda file: file.path),
    )
    distinct = {file.digest: file for file in listing.files}
    return Files(
        manifest=store.put_message(manifest),
        shards=[
            Files.Shard(packs=pack([distinct[digest] for digest in digests]))
            for digests in _shards(sorted(distinct), 0)
        ],
    )


def _shards(digests: list[str], bit: int) -> Iterator[list[str]]:
    """Halve by the digests' bits, so that a new or changed file disturbs only its own shard."""
    if len(digests) > SHARD_SIZE:
        for side in (0, 1):
            yield from _shards([key for key in digests if int(key, 16) >> bit & 1 == side], bit + 1)
    elif digests:
        yield digests


def _packs(files: list[ImageFile], store: Store) -> Iterator[Artifact]:
    contents = []
    for file in files:
        contents.append(file.read())
        if file is files[-1] or sum(map(len, contents)) >= PACK_BYTES:
            yield store.put_table(pa.table({"content": pa.array(contents, pa.binary())}))
            contents = []
