"""The concepts found in a shard of images: what the crp stage hands to the later ones."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from corex.errors import InputError
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Layer, Mask
from corex.v1.crp_pb2 import ConceptRelevance

MAX_CONCEPTS = 256  # per image; the facts grow with its square


def concept_name(channel: int, layer: str = "") -> str:
    return f"{layer}:c{channel}" if layer else f"c{channel}"


def parse_concept(name: str) -> tuple[str, int] | None:
    """Its layer, which may be empty, and its channel. None if `name` is no concept's."""
    match = re.fullmatch(r"(?:(.+):)?c([0-9]{1,7})", name)
    return (match[1] or "", int(match[2])) if match and name.isprintable() else None


def concepts_masked(masks: Iterable[Mask]) -> list[str]:
    return [concept_name(channel, mask.layer) for mask in masks for channel in mask.channels]


def masking_notes(masks: Iterable[Mask]) -> list[str]:
    names = concepts_masked(masks)
    which = ", ".join(names) if len(names) <= 10 else f"{len(names)} concepts"
    return [f"All of this is about the model with {which} masked."] if names else []


def is_concept(name: str) -> bool:
    """As we spell it, and not as c01."""
    parsed = parse_concept(name)
    return parsed is not None and name == concept_name(parsed[1], parsed[0])


def check_channels(channels: Iterable[int], layer: str, count: int) -> None:
    for channel in channels:
        if not 0 <= channel < count:
            raise InputError(
                f"The layer {layer!r} has no concept c{channel}. Give one from c0 to c{count - 1}."
            )


def find_concept(name: str, layers: Sequence[Layer]) -> tuple[Layer, int]:
    """The layer and the channel that a user means."""
    if not (parsed := parse_concept(name)):
        raise InputError(f"{name!r} is no concept. Write one as c30, or as LAYER:c30.")
    wanted, channel = parsed
    matching = [layer for layer in layers if wanted in ("", layer.name)]
    if len(matching) != 1:
        choices = " or ".join(concept_name(channel, layer.name) for layer in layers)
        raise InputError(f"The concept {name} does not name a layer of this run. Write {choices}.")
    check_channels([channel], matching[0].name, matching[0].channel_count)
    return matching[0], channel


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the concepts of a run. A single layer has no name here: they are c0, c1..."""

    layers: tuple[str, ...] = ("",)

    @classmethod
    def of(cls, layers: Sequence[Layer]) -> Vocabulary:
        return cls(tuple(layer.name for layer in layers)) if len(layers) > 1 else cls()

    def number(self, layer_index: int, channel: int) -> int:
        return channel * len(self.layers) + layer_index

    def layer_index(self, numbers: np.ndarray) -> np.ndarray:
        return numbers % len(self.layers)

    def place(self, number: int) -> tuple[int, int]:
        """The reverse of `number`."""
        return int(number) % len(self.layers), int(number) // len(self.layers)

    def name(self, number: int) -> str:
        index, channel = self.place(number)
        return concept_name(channel, self.layers[index])

    def find(self, name: str) -> int:
        parsed = parse_concept(name)
        if not parsed or parsed[0] not in self.layers:
            example = concept_name(30, self.layers[0])
            raise InputError(f"The run has no concept {name}. Its concepts are such as {example}.")
        return self.number(self.layers.index(parsed[0]), parsed[1])


def own_name(name: str, layers: Sequence[Layer]) -> str:
    """A concept that a user gave, as the run spells it."""
    layer, channel = find_concept(name, layers)
    return concept_name(channel, layer.name if len(layers) > 1 else "")


class Trace(NamedTuple):
    """Where a concept is in one frame."""

    regions: shapely.MultiPolygon
    heat: np.ndarray


@dataclass(frozen=True)
class Concepts:
    """One entry per frame and concept: by frame, then by layer, then by falling relevance."""

    frame: np.ndarray
    channel: np.ndarray  # as the vocabulary numbers them
    relevance: np.ndarray
    regions: np.ndarray  # MultiPolygons in pixels, y downwards; empty for a degenerate heatmap
    heat: np.ndarray  # uint8 [entry, rows, columns]: the smoothed maps that gave the regions
    frame_count: int
    frame_size: tuple[int, int]  # height, width
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def of_frame(self, frame: int) -> list[ConceptRelevance]:
        """By falling absolute relevance."""
        return [
            ConceptRelevance(
                name=self.vocabulary.name(self.channel[entry]),
                relevance=self.relevance[entry],
                without_region=self.regions[entry].is_empty,
            )
            for entry in self._entries(frame)
        ]

    def traces(self, frame: int) -> dict[str, Trace]:
        """Of those with a region, in the same order."""
        return {
            self.vocabulary.name(self.channel[entry]): Trace(self.regions[entry], self.heat[entry])
            for entry in self._entries(frame)
            if not self.regions[entry].is_empty
        }

    def _entries(self, frame: int) -> np.ndarray:
        own = np.flatnonzero(self.frame == frame)
        return own[np.argsort(-abs(self.relevance[own]), kind="stable")]

    def save(self, store: Store, margins: Sequence[float] = ()) -> Artifact:
        table = pa.table(
            {
                "frame": pa.array(self.frame, pa.int32()),
                "channel": pa.array(self.channel, pa.int32()),
                "relevance": pa.array(self.relevance, pa.float32()),
                "regions": pa.array(shapely.to_wkb(self.regions), pa.binary()),
                "heat": pa.array([own.tobytes() for own in self.heat], pa.binary()),
            }
        )
        return store.put_table(
            table,
            frame_count=self.frame_count,
            frame_size=self.frame_size,
            grid=self.heat.shape[1:],
            margins=margins,
            layers=self.vocabulary.layers,
        )

    @classmethod
    def load(cls, store: Store, artifact: Artifact, keep: bool = False) -> Concepts:
        table, header = (store.kept_table if keep else store.get_table)(artifact, "heat")
        heat = np.frombuffer(b"".join(table["heat"].to_pylist()), np.uint8)
        return cls(
            frame=table["frame"].to_numpy(),
            channel=table["channel"].to_numpy(),
            relevance=table["relevance"].to_numpy(),
            regions=shapely.from_wkb(table["regions"].to_numpy()),
            heat=heat.reshape(-1, *header["grid"]),
            frame_count=header["frame_count"],
            frame_size=tuple(header["frame_size"]),
            vocabulary=Vocabulary(tuple(header["layers"])),
        )


def margins_beside(store: Store, concepts: Artifact) -> list[float]:
    """Per frame, as they were saved with its concepts."""
    if not (margins := store.get_table(concepts, "regions")[1].get("margins")):
        raise InputError("These concepts have no margins. Give those of Predict.")
    return margins
