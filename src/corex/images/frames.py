"""Frames in the store."""

import numpy as np
import pyarrow as pa
from PIL import Image

from corex.store import Store
from corex.v1.common_pb2 import Artifact, Preprocessing


def save_frames(store: Store, frames: list[bytes], preprocessing: Preprocessing) -> Artifact:
    table = pa.table({"pixels": pa.array(frames, pa.binary())})
    return store.put_table(table, shape=frame_shape(preprocessing))


def load_frames(store: Store, shard: Artifact, keep: bool = False) -> np.ndarray:
    """uint8 [frames, height, width, channels]."""
    table, header = (store.kept_table if keep else store.get_table)(shard, "pixels")
    pixels = bytearray().join(table["pixels"].to_pylist())
    return np.frombuffer(pixels, np.uint8).reshape(-1, *header["shape"])


def frame_shape(preprocessing: Preprocessing) -> tuple[int, int, int]:
    return preprocessing.height, preprocessing.width, len(preprocessing.mean)


def as_image(frame: np.ndarray) -> Image.Image:
    return Image.fromarray(frame[..., 0] if frame.shape[2] == 1 else frame)
