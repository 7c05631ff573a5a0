"""The image stages: decode files into frames, and name the frames."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from corex.errors import InputError
from corex.images.decoding import UnreadableImageError, read_frame
from corex.images.files import unpack
from corex.images.folder import no_images_error
from corex.images.frames import save_frames
from corex.store import FORMAT, Store, digest
from corex.v1.common_pb2 import Dataset, Manifest, Preprocessing, ShardIndex
from corex.v1.induction_pb2 import AssembleRequest, AssembleResponse
from corex.v1.inference_pb2 import DecodeRequest, DecodeResponse
from corex.watcher import advance

DECODING_THREADS = 4  # each may hold a picture of the largest size


def decode(request: DecodeRequest, store: Store) -> DecodeResponse:
    contents = (content for pack in request.packs for content in unpack(store.get(pack)))
    index = ShardIndex(format=FORMAT)
    frames: list[bytes] = []
    for entry, pixels in _in_threads(partial(_decoded, request.preprocessing), contents):
        if pixels:
            entry.row = len(frames)
            frames.append(pixels)
        index.entries.append(entry)
        advance(1)
    return DecodeResponse(
        frames=save_frames(store, frames, request.preprocessing) if frames else None,
        index=store.put_message(index),
    )


def assemble(request: AssembleRequest, store: Store) -> AssembleResponse:
    dataset = Dataset(format=FORMAT)
    places: dict[str, tuple[int, ShardIndex.Entry]] = {}
    for shard in request.shards:
        for entry in store.get_message(shard.index, ShardIndex).entries:
            places.setdefault(entry.digest, (len(dataset.shards), entry))
        if shard.HasField("frames"):
            dataset.shards.append(shard.frames)
        advance()

    manifests = [request.manifest, request.held_out_manifest]
    for number, artifact in enumerate(manifests if manifests[1].digest else manifests[:1]):
        manifest, before = store.get_message(artifact, Manifest), len(dataset.images)
        dataset.skipped.extend(manifest.skipped)
        for file in manifest.files:
            if file.digest not in places:
                raise InputError(f"The file {file.path} is in none of the shards. Decode it first.")
            place, entry = places[file.digest]
            if entry.unreadable:
                dataset.skipped.add(path=file.path, reason=entry.unreadable)
            else:
                dataset.images.add(
                    path=file.path,
                    held_out=number == 1,
                    shard=place,
                    row=entry.row,
                    pixel_digest=entry.pixel_digest,
                )
        if len(dataset.images) == before:
            where = "the held-out folder" if number else "the folder"
            raise no_images_error(where, list(dataset.skipped))
    dataset.skipped.sort(key=lambda image: image.path)
    return AssembleResponse(dataset=store.put_message(dataset), shards=dataset.shards)


def _decoded(preprocessing: Preprocessing, content: bytes) -> tuple[ShardIndex.Entry, bytes]:
    try:
        pixels = read_frame(io.BytesIO(content), preprocessing).tobytes()
    except UnreadableImageError as error:
        return ShardIndex.Entry(digest=digest(content), unreadable=str(error)), b""
    return ShardIndex.Entry(digest=digest(content), pixel_digest=digest(pixels)), pixels


def _in_threads[Result](
    work: Callable[[bytes], Result], contents: Iterable[bytes]
) -> Iterator[Result]:
    """As `Executor.map`, which would read all of the files at once."""
    with ThreadPoolExecutor(DECODING_THREADS) as pool:
        pending = deque[Callable[[], Result]]()
        for content in contents:
            pending.append(pool.submit(work, content).result)
            if len(pending) > DECODING_THREADS:
                yield pending.popleft()()
        yield from (result() for result in pending)
