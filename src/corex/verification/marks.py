"""Pixels that some images have in common, and others lack: a stamp, a frame, a caption."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from corex.verification.appearance import edge_agreement
from corex.verification.editing import alike, widened

SEARCH_SIDE = 64
SAME_COLOUR = 16  # of 255, in each channel
MIN_LEAD = 0.7  # in the share of the images that have a pixel's colour
MAX_BLUR = 0.2  # the lead around it. More comes from a part that wanders.
SAME_EDGES = 0.5  # which parts that overlap by chance do not have
MIN_AREA, MAX_AREA = 0.002, 0.5


def search_stride(frame: np.ndarray) -> int:
    return math.ceil(max(frame.shape[:2]) / SEARCH_SIDE)


@dataclass(frozen=True)
class Mark:
    core: np.ndarray
    colours: np.ndarray  # a whole frame
    steady: np.ndarray  # the pixels that are alike where it is, even if they are elsewhere too

    @classmethod
    def between(cls, having: Sequence[np.ndarray], lacking: Sequence[np.ndarray]) -> Mark | None:
        for step in dict.fromkeys([search_stride(having[0]), 1]):  # a coarse look spares most work
            own, others = (
                np.array([x[::step, ::step] for x in side]) for side in (having, lacking)
            )
            colours = np.median(own, axis=0).astype(np.uint8)
            share = alike(own, colours, SAME_COLOUR).mean(0)
            lead = share - alike(others, colours, SAME_COLOUR).mean(0)
            if not MIN_AREA <= (core := lead >= MIN_LEAD).mean() <= MAX_AREA:
                return None
        edge = ndimage.maximum_filter(core, 3)
        around = widened(edge) & ~edge
        sharp = around.any() and lead[around].mean() < MAX_BLUR
        sharp = sharp and edge_agreement(having, edge) >= SAME_EDGES
        return cls(core, colours, share >= MIN_LEAD) if sharp else None

    @cached_property
    def mask(self) -> np.ndarray:
        """With its soft edge, and its gaps."""
        return ndimage.minimum_filter(widened(ndimage.maximum_filter(self.core, 3)), 3)

    def put_into(self, frame: np.ndarray) -> np.ndarray:
        return np.where((self.mask & self.steady)[..., None], self.colours, frame)

    def is_in(self, frame: np.ndarray) -> bool:
        return bool(alike(frame, self.colours, SAME_COLOUR)[self.core].mean() >= 0.75)
