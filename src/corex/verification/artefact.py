"""The artefact that some concepts find, as something to take out of a frame or put into one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from corex.induction.dossier import Dossier
from corex.verification.editing import Part, erased, mask_of
from corex.verification.marks import Mark
from corex.verification.shortcuts import MAX_SUSPECTS, is_same_place
from corex.verification.sightings import SAMPLE, Sightings, is_strong


class Artefact:
    """The marks that go with the concepts or, if there are none, their regions."""

    def __init__(self, dossier: Dossier, concepts: Sequence[str]) -> None:
        self.dossier, self.concepts = dossier, concepts
        self.marks: list[Mark] = []
        for found in (Sightings(dossier, name).mark() for name in concepts[:MAX_SUSPECTS]):
            if found and not any(is_same_place(found[0].core, own.core) for own in self.marks):
                self.marks.append(found[0])
        self.strong = is_strong(dossier, concepts)

    def is_in(self, example: int) -> bool:
        if self.marks:
            return any(mark.is_in(self.dossier.frame(example)) for mark in self.marks)
        return bool(self.strong[example])

    def versions(self, example: int) -> tuple[np.ndarray, np.ndarray]:
        """The frame with the artefact, and with that erased. One without gets another's."""
        frame = self.dossier.frame(example)
        if self.marks:
            having = lacking = frame
            for mark in self.marks:
                having, lacking = mark.put_into(having), erased(lacking, mark.mask)
            return having, lacking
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
