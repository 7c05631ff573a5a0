"""Frames in the store, in shards."""

import io
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from corex.images.decoding import UnreadableImageError, read_frame
from corex.images.folder import ImageFile, Listing, no_images_error
from corex.store import FORMAT, Store, check_format, digest
from corex.v1.common_pb2 import Artifact, Dataset, Preprocessing

SHARD_SIZE = 32
DECODING_VERSION = 1
DECODING_THREADS = 4  # each may hold a picture of the largest size


def build_dataset(
    listing: Listing,
    preprocessing: Preprocessing,
    store: Store,
    advance: Callable[[int], object] = lambda files: None,
) -> Dataset:
    """Decode whatever the store does not hold yet."""
    copies: dict[str, list[ImageFile]] = {}
    for file in listing.files:
        copies.setdefault(file.digest, []).append(file)
    dataset = Dataset(format=FORMAT, skipped=listing.skipped)
    for digests in _shards(sorted(copies), 0):
        shard = _decoded([copies[key][0] for key in digests], preprocessing, store)
        for key in digests:
            for file in copies[key]:
                if key in shard["unreadable"]:
                    dataset.skipped.add(path=file.path, reason=shard["unreadable"][key])
                else:
                    dataset.images.add(
                        path=file.path,
                        held_out=file.held_out,
                        shard=len(dataset.shards),
                        **shard["frames"][key],
                    )
            advance(len(copies[key]))
        if shard["frames"]:
            dataset.shards.add(digest=shard["artifact"])
    if not dataset.images:
        raise no_images_error("the folder", list(dataset.skipped))
    dataset.images.sort(key=lambda image: (image.held_out, image.path))
    dataset.skipped.sort(key=lambda image: image.path)
    return dataset


def load_dataset(store: Store, artifact: Artifact) -> Dataset:
    dataset = Dataset.FromString(store.get(artifact))
    check_format(dataset.format, "The data set")
    return dataset


def load_frames(store: Store, shard: Artifact) -> np.ndarray:
    """uint8 [frames, height, width, channels]."""
    table, header = store.get_table(shard)
    pixels = bytearray().join(table["pixels"].to_pylist())
    return np.frombuffer(pixels, np.uint8).reshape(-1, *header["shape"])


def _shards(digests: list[str], bit: int) -> Iterator[list[str]]:
    """Halve by the digests' bits, so that a new or changed file disturbs only its own shard."""
    if len(digests) > SHARD_SIZE:
        for side in (0, 1):
            yield from _shards([key for key in digests if int(key, 16) >> bit & 1 == side], bit + 1)
    elif digests:
        yield digests


def _decoded(files: list[ImageFile], preprocessing: Preprocessing, store: Store) -> dict:
    """The shard's artifact, and for each file's digest its frame or why it has none."""
    content = "".join(file.digest for file in files).encode() + preprocessing.SerializeToString()
    key = f"results/decode-{DECODING_VERSION}-{digest(content)}"
    if known := store.read(key):
        shard = json.loads(known)
        if store.has(Artifact(digest=shard["artifact"])):
            return shard

    def decode(file: ImageFile) -> np.ndarray:
        return read_frame(io.BytesIO(file.read()), preprocessing)

    shard = {"frames": {}, "unreadable": {}}
    rows: list[bytes] = []
    with ThreadPoolExecutor(DECODING_THREADS) as pool:
        futures = [pool.submit(decode, file) for file in files]
    for file, future in zip(files, futures, strict=True):
        try:
            pixels = future.result().tobytes()
        except UnreadableImageError as error:
            shard["unreadable"][file.digest] = str(error)
        else:
            shard["frames"][file.digest] = {"row": len(rows), "pixel_digest": digest(pixels)}
            rows.append(pixels)
    shape = (preprocessing.height, preprocessing.width, len(preprocessing.mean))
    table = pa.table({"pixels": pa.array(rows, pa.binary())})
    shard["artifact"] = store.put_table(table, shape=shape).digest
    store.write(key, json.dumps(shard).encode())
    return shard
