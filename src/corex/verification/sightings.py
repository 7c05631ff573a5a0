"""Where a concept keeps turning up in the frame, and what the pixels there look like."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import ndimage

from corex.induction.dossier import Dossier
from corex.verification.appearance import likeness, moves_elsewhere
from corex.verification.claims import MIN_IMAGES
from corex.verification.editing import mask_of, widened
from corex.verification.marks import Mark

SAMPLE = 20
STRONG = 0.4  # of the usual peak of relevance, which is its upper decile
USUALLY = 0.85  # of the images
MIN_SHARE = 0.25  # of a concept's area. It may well lie on the object too.
BAND, IN_BAND = 0.2, 0.7  # of each side, and of a region's area
ON_PLACE, STILL = 0.5, 0.02  # of a region's area, and of the frame's longer side
IDENTICAL = 0.75


def is_strong(dossier: Dossier, concepts: Sequence[str]) -> np.ndarray:
    """Per example, as measured by the fit images."""
    strength = np.sum([abs(dossier.relevance(name)) for name in concepts], axis=0)
    known = strength[dossier.examples.distinct(~dossier.examples.held_out & (strength > 0))]
    return strength >= (STRONG * np.quantile(known, 0.9) if len(known) else np.inf)


def border_of(size: Sequence[int]) -> np.ndarray:
    band = np.ones(size, bool)
    height, width = np.ceil(np.multiply(size, BAND)).astype(int)
    band[height:-height, width:-width] = False
    return band


class Sightings:
    """One concept in some of the fit images where it is strong."""

    def __init__(self, dossier: Dossier, concept: str) -> None:
        self.dossier, self.concept, self.strong = dossier, concept, is_strong(dossier, [concept])
        placed = dossier.profiles.per_example(concept, dossier.profiles.placed)
        self.sample = self.drawn(self.strong & placed)

    def drawn(self, among: np.ndarray) -> np.ndarray:
        """The fit images' order is that of their digests, and so as good as random."""
        return self.dossier.examples.distinct(among & ~self.dossier.examples.held_out)[:SAMPLE]

    @cached_property
    def frames(self) -> list[np.ndarray]:
        return [self.dossier.frame(example) for example in self.sample]

    @cached_property
    def masks(self) -> np.ndarray:
        """[image, height, width]"""
        size = self.dossier.concepts(0).frame_size
        masks = [mask_of(self.dossier.regions(own, self.concept), size) for own in self.sample]
        return np.array(masks, bool).reshape(-1, *size)

    @cached_property
    def at_border(self) -> np.ndarray | None:
        return self.regions_on(border_of(self.masks.shape[1:]), IN_BAND)

    @cached_property
    def in_one_place(self) -> np.ndarray | None:
        """The masks of its regions that stay still, while the image moves around them."""
        masks = self.regions_on(2 * self.masks.sum(0) >= len(self.masks))
        if masks is None:
            return None
        centres = np.array([ndimage.center_of_mass(own) for own in masks if own.any()])
        strays = np.linalg.norm(centres - np.median(centres, 0), axis=1)
        still = np.median(strays) <= STILL * max(masks.shape[1:])
        return masks if still and moves_elsewhere(self.frames, widened(masks.max(0))) else None

    def looks_the_same(self, masks: np.ndarray) -> bool:
        return likeness(self.frames, list(masks)) >= IDENTICAL

    def mark(self) -> tuple[Mark, np.ndarray] | None:
        """One that comes with the concept or silences it, and the examples that go with it."""
        sides = self.strong, ~self.strong
        frames = [[self.dossier.frame(own) for own in self.drawn(side)] for side in sides]
        for side in (0, 1) if min(map(len, frames)) >= MIN_IMAGES else ():
            if mark := Mark.between(frames[side], frames[1 - side]):
                return mark, sides[side]
        return None

    def regions_on(self, area: np.ndarray, share: float = ON_PLACE) -> np.ndarray | None:
        """The masks of the regions with this share of themselves in the area, if they are usual."""
        kept = np.zeros_like(self.masks)
        for own, mask in zip(kept, self.masks, strict=True):
            labels, _ = ndimage.label(mask)
            sizes, inside = (np.bincount(labels.ravel(), x.ravel()) for x in (mask, mask & area))
            own[:] = mask & (inside >= share * sizes)[labels]
        enough = kept.sum((1, 2)) > MIN_SHARE * self.masks.sum((1, 2))
        return kept if len(kept) >= MIN_IMAGES and enough.mean() >= USUALLY else None
