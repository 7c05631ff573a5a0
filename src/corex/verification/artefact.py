"""The artefact that some concepts find, as something to take out of a frame or put into one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from corex.induction.dossier import Dossier
from corex.verification.editing import Part, erased, mask_of
from corex.verification.sightings import SAMPLE, Sightings, is_strong


class Artefact:
    """The mark that goes with the first concept or, if it has none, all concepts' regions."""

    def __init__(self, dossier: Dossier, concepts: Sequence[str]) -> None:
        self.dossier, self.concepts = dossier, concepts
        found = Sightings(dossier, concepts[0]).mark()
        self.mark = found[0] if found else None
        self.strong = is_strong(dossier, concepts)

    def is_in(self, example: int) -> bool:
        if self.mark:
            return self.mark.is_in(self.dossier.frame(example))
        return bool(self.strong[example])

    def versions(self, example: int) -> tuple[np.ndarray, np.ndarray]:
        """The frame with the artefact, and with that erased. One without gets another's."""
        frame = self.dossier.frame(example)
        if self.mark:
            return self.mark.put_into(frame), erased(frame, self.mark.mask)
        if self.is_in(example):
            return frame, erased(frame, self._mask(example))
        mask, pixels = self._donors[int(frame.sum()) % len(self._donors)]
        return np.where(mask[..., None], pixels, frame), erased(frame, mask)

    @cached_property
    def _donors(self) -> list[tuple[np.ndarray, np.ndarray]]:
        examples = self.dossier.examples
        drawn = examples.distinct(self.strong & ~examples.held_out)[:SAMPLE]
        return [(self._mask(example), self.dossier.frame(example)) for example in drawn]

    def _mask(self, example: int) -> np.ndarray:
        frame = self.dossier.frame(example)
        cuts = [Part.under(self.dossier.regions(example, own), frame).cut for own in self.concepts]
        return mask_of(shapely.union_all(cuts), frame.shape)
