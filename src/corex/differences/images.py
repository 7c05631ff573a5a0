"""The images that two runs share."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from corex.verbalization.casebook import Casebook

SAMPLE, THUMBNAIL = 32, (8, 8)
ALIKE = 0.5  # the median correlation of thumbnails, which another crop lowers


class Shared(NamedTuple):
    """Each image's number in either run. Copies count once."""

    a: np.ndarray
    b: np.ndarray
    by: str | None  # "content" or "path"


def shared_images(a: Casebook, b: Casebook) -> Shared:
    """By their pixels. Models that resize differently see other pixels, so then paths must do."""
    datasets = [book.dataset for book in (a, b)]
    if _framing(a) == _framing(b):
        shared = _common([[x.pixel_digest for x in own.images] for own in datasets], "content")
    else:
        keys = [[f"{x.held_out} {x.path}" for x in own.images] for own in datasets]
        shared = _common(keys, "path")
    if len(shared.a) and (shared.by == "content" or _look_alike(a, b, shared)):
        return shared
    return Shared(shared.a[:0], shared.b[:0], None)


def _framing(book: Casebook) -> tuple[object, ...]:
    own = book.settings.preprocessing
    return own.height, own.width, own.crop_fraction, own.squash, own.interpolation, len(own.mean)


def _common(keys: list[list[str]], by: str) -> Shared:
    _, in_a, in_b = np.intersect1d(keys[0], keys[1], return_indices=True)
    order = np.argsort(in_a)
    return Shared(in_a[order], in_b[order], by)


def _look_alike(a: Casebook, b: Casebook, shared: Shared) -> bool:
    """Two unrelated folders may both have a 1.jpg."""
    sample = np.argsort(a.examples.shard[shared.a], kind="stable")[:SAMPLE]
    likeness = [_thumbnail(a, shared.a[own]) @ _thumbnail(b, shared.b[own]) for own in sample]
    return bool(np.median(likeness) >= ALIKE)


def _thumbnail(book: Casebook, example: int) -> np.ndarray:
    """Centred, and of length one."""
    grey = Image.fromarray(book.frame(example).mean(-1, dtype=np.float32))
    values = np.asarray(grey.resize(THUMBNAIL, Image.Resampling.BOX)).ravel()
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) or 1)
