"""Where a concept keeps turning up in the frame, and what the pixels there look like."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely
from scipy.special import bdtrc

from corex.induction.dossier import Dossier
from corex.verification.appearance import IDENTICAL, likeness, stands_alone
from corex.verification.claims import MIN_IMAGES
from corex.verification.editing import mask_of, widened
from corex.verification.marks import Mark

SAMPLE = 20
STRONG = 0.4  # of the usual peak of relevance, which is its upper decile
USUALLY = 0.85  # of the images
MIN_SHARE = 0.25  # of a concept's area. It may well lie on the object too.
BAND, IN_BAND = 0.2, 0.7  # of each side, and of a region's area
ANYWHERE, UNLIKELY = 0.6, 0.005  # how often a small part lies in the band by chance; a p-value
ON_PLACE, STILL = 0.5, 0.035  # of a region's area, and of the frame's longer side


def border_of(size: Sequence[int]) -> shapely.Polygon:
    far = np.array(size[1::-1])
    return shapely.box(0, 0, *far).difference(shapely.box(*BAND * far, *(1 - BAND) * far))


def share_in(shapes: np.ndarray, area: shapely.Geometry) -> np.ndarray:
    return shapely.area(shapely.intersection(shapes, area)) / shapely.area(shapes)


class Sightings:
    """One concept in some of the fit images where it is strong."""

    def __init__(self, dossier: Dossier, concept: str) -> None:
        self.dossier, self.concept, strength = dossier, concept, abs(dossier.relevance(concept))
        known = strength[dossier.examples.distinct(~dossier.examples.held_out & (strength > 0))]
        self.strong = strength >= (STRONG * np.quantile(known, 0.9) if len(known) else np.inf)
        placed = dossier.profiles.per_example(concept, dossier.profiles.placed)
        self.sample, self.size = self.drawn(self.strong & placed), dossier.concepts(0).frame_size

    def drawn(self, among: np.ndarray) -> np.ndarray:
        """The fit images' order is that of their digests, and so as good as random."""
        return self.dossier.examples.distinct(among & ~self.dossier.examples.held_out)[:SAMPLE]

    @cached_property
    def frames(self) -> list[np.ndarray]:
        return [self.dossier.frame(example) for example in self.sample]

    @cached_property
    def others(self) -> list[np.ndarray]:
        """Frames in which it is weak or absent."""
        return [self.dossier.frame(example) for example in self.drawn(~self.strong)]

    @cached_property
    def _regions(self) -> tuple[np.ndarray, np.ndarray]:
        """Each single polygon, and the image in the sample that has it."""
        regions = np.array([self.dossier.regions(own, self.concept) for own in self.sample], object)
        sound = shapely.make_valid(regions, method="structure", keep_collapsed=False)
        polygons, images = shapely.get_parts(sound, return_index=True)
        return polygons[shapely.area(polygons) > 0], images[shapely.area(polygons) > 0]

    @cached_property
    def at_border(self) -> np.ndarray | None:
        """The masks of its regions there, as [image, height, width], if it usually has some."""
        chosen = share_in(self._regions[0], border_of(self.size)) >= IN_BAND
        having = self._having(chosen)
        by_chance = bdtrc(having.sum() - 1, len(having), ANYWHERE)
        return self._masks(chosen) if by_chance < UNLIKELY else None

    @cached_property
    def in_one_place(self) -> np.ndarray | None:
        """Likewise of those that stay still, while the image moves around them."""
        centres = shapely.get_coordinates(shapely.centroid(self._regions[0]))
        near = np.linalg.norm(centres - centres[:, None], axis=-1) <= STILL * max(self.size)
        masks = self._masks(near[near.sum(1).argmax()]) if len(near) else None
        if masks is None or not stands_alone(self.frames, self.others, widened(masks.max(0))):
            return None
        return masks

    def lies_on(self, place: shapely.Geometry) -> bool:
        return self._is_usual(share_in(self._regions[0], place) >= ON_PLACE)

    def looks_the_same(self, masks: np.ndarray) -> bool:
        return likeness(self.frames, list(masks)) >= IDENTICAL

    def is_everywhere(self, masks: np.ndarray) -> bool:
        """The images where it is weak have the same patch."""
        first = int(masks.sum((1, 2)).argmax())
        frames = [self.frames[first], *self.others]
        return len(self.others) >= MIN_IMAGES and likeness(frames, [masks[first]]) >= IDENTICAL

    @property
    def place(self) -> np.ndarray | None:
        return self.at_border if self.in_one_place is None else self.in_one_place

    @cached_property
    def mark(self) -> Mark | None:
        """One that comes with the concept, or that silences it."""
        if min(len(self.frames), len(self.others)) >= MIN_IMAGES:
            for having, lacking in ((self.frames, self.others), (self.others, self.frames)):
                mark = Mark.between(having, lacking)
                if mark and np.mean([mark.is_in(frame) for frame in having]) >= USUALLY:
                    return mark
        return None

    def _is_usual(self, chosen: np.ndarray) -> bool:
        return len(self.sample) >= MIN_IMAGES and bool(self._having(chosen).mean() >= USUALLY)

    def _having(self, chosen: np.ndarray) -> np.ndarray:
        """Per image, whether the chosen polygons are a fair share of its regions."""
        polygons, images = self._regions
        areas = shapely.area(polygons)
        own, whole = (np.bincount(images, x, len(self.sample)) for x in (areas * chosen, areas))
        return own > MIN_SHARE * whole

    def _masks(self, chosen: np.ndarray) -> np.ndarray | None:
        if not self._is_usual(chosen):
            return None
        polygons, images = self._regions
        each = (polygons[chosen & (images == image)] for image in range(len(self.sample)))
        return np.array([mask_of(shapely.union_all(own), self.size) for own in each])
