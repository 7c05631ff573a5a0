"""Embeddings, kept in the store one by one, so that only new words and crops cost time."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from corex.store import RESULTS, Store, digest
from corex.suggesting.model import ImageTextModel
from corex.watcher import advance, looked_up

BATCH = 8


def text_embeddings(model: ImageTextModel, texts: Sequence[str], store: Store) -> np.ndarray:
    keys = [_key(model, "text", text.encode()) for text in texts]
    return _embeddings(texts, keys, model.embed_texts, store)


def image_embeddings(
    model: ImageTextModel, images: Sequence[Image.Image], store: Store
) -> np.ndarray:
    keys = [_key(model, "image", str(image.size).encode() + image.tobytes()) for image in images]
    return _embeddings(images, keys, model.embed_images, store)


def _key(model: ImageTextModel, kind: str, content: bytes) -> str:
    return f"{RESULTS}/{kind}_embedding-1-{digest(model.identity.encode() + content)}"


def _embeddings[Item](
    items: Sequence[Item], keys: list[str], embed: Callable[[list[Item]], np.ndarray], store: Store
) -> np.ndarray:
    vectors = {key: vector for key in keys if (vector := _recall(store, key)) is not None}
    missing = [(key, item) for key, item in zip(keys, items, strict=True) if key not in vectors]
    looked_up("embeddings", not missing)
    for start in range(0, len(missing), BATCH):
        advance()
        batch = dict(missing[start : start + BATCH])
        for key, vector in zip(batch, embed(list(batch.values())), strict=True):
            stream = io.BytesIO()
            np.save(stream, vector)
            store.write_sealed(key, stream.getvalue())
            vectors[key] = vector
    return np.stack([vectors[key] for key in keys])


def _recall(store: Store, key: str) -> np.ndarray | None:
    advance()
    data = store.recall(key)
    return np.load(io.BytesIO(data), allow_pickle=False) if data else None
