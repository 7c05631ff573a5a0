"""The concepts found in a shard of images: what the crp stage hands to the later ones."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely

from corex.errors import InputError
from corex.store import Store
from corex.v1.common_pb2 import Artifact

MAX_CONCEPTS = 256  # per image; the facts grow with its square


def concept_name(channel: int) -> str:
    return f"c{channel}"


def concept_channel(name: str) -> int | None:
    """None if `name` is no concept's."""
    match = re.fullmatch(r"c([0-9]{1,9})", name)
    return int(match[1]) if match else None


def check_channels(channels: Iterable[int | None], layer: str, count: int) -> None:
    for channel in channels:
        if channel is not None and not 0 <= channel < count:
            raise InputError(
                f"The layer {layer!r} has no concept c{channel}. Give one from c0 to c{count - 1}."
            )


@dataclass(frozen=True)
class Concepts:
    """One entry per frame and concept, ordered by frame."""

    frame: np.ndarray
    channel: np.ndarray
    relevance: np.ndarray
    regions: np.ndarray  # MultiPolygons in pixels, y downwards; empty for a degenerate heatmap
    frame_count: int
    frame_size: tuple[int, int]  # height, width

    def save(self, store: Store) -> Artifact:
        table = pa.table(
            {
                "frame": pa.array(self.frame, pa.int32()),
                "channel": pa.array(self.channel, pa.int32()),
                "relevance": pa.array(self.relevance, pa.float32()),
                "regions": pa.array(shapely.to_wkb(self.regions), pa.binary()),
            }
        )
        return store.put_table(table, frame_count=self.frame_count, frame_size=self.frame_size)

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> "Concepts":
        table, header = store.get_table(artifact, "regions")
        return cls(
            frame=table["frame"].to_numpy(),
            channel=table["channel"].to_numpy(),
            relevance=table["relevance"].to_numpy(),
            regions=shapely.from_wkb(table["regions"].to_numpy()),
            frame_count=header["frame_count"],
            frame_size=tuple(header["frame_size"]),
        )
