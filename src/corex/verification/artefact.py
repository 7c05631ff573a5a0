"""The artefact that some concepts find, as something to take out of a frame or put into one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from corex.induction.dossier import Dossier
from corex.verification.editing import Part, erased, mask_of, outline_of, widened
from corex.verification.marks import Mark
from corex.verification.rarities import rare_marks
from corex.verification.shortcuts import MAX_SUSPECTS, is_same_place
from corex.verification.sightings import SAMPLE, Sightings


class Artefact:
    """The marks that go with the concepts, and the regions of those that have none."""

    def __init__(self, dossier: Dossier, concepts: Sequence[str]) -> None:
        self.dossier, self.marks, self.unmarked = dossier, list[Mark](), list[str]()
        self._strong, places = np.zeros(len(dossier.examples.path), bool), list[np.ndarray]()
        rare = {name: mark for mark, name in reversed(list(rare_marks(dossier)))}
        for seen in (Sightings(dossier, name) for name in concepts[:MAX_SUSPECTS]):
            if places and seen.lies_on(outline_of(widened(np.max(places, axis=0)))):
                continue
            mark = seen.mark or (rare.get(seen.concept) if seen.place is None else None)
            if not mark:
                self.unmarked.append(seen.concept)
                self._strong |= seen.strong
                places += [] if seen.place is None else [seen.place.max(0)]
            elif not any(is_same_place(mark.core, own.core) for own in self.marks):
                self.marks.append(mark)
                places.append(mark.mask)

    def is_in(self, example: int) -> bool:
        frame = self.dossier.frame(example)
        return bool(self._strong[example]) or any(mark.is_in(frame) for mark in self.marks)

    def versions(self, example: int) -> tuple[np.ndarray, np.ndarray]:
        """The frame with the artefact, and with that erased. One without gets another's."""
        having = lacking = frame = self.dossier.frame(example)
        if self._strong[example]:
            lacking = erased(frame, self._mask(example))
        elif self._donors:
            mask, pixels = self._donors[int(frame.sum()) % len(self._donors)]
            having, lacking = np.where(mask[..., None], pixels, frame), erased(frame, mask)
        for mark in self.marks:
            having, lacking = mark.put_into(having), erased(lacking, mark.mask)
        return having, lacking

    @cached_property
    def _donors(self) -> list[tuple[np.ndarray, np.ndarray]]:
        examples = self.dossier.examples
        drawn = examples.distinct(self._strong & ~examples.held_out)[:SAMPLE]
        return [(self._mask(example), self.dossier.frame(example)) for example in drawn]

    def _mask(self, example: int) -> np.ndarray:
        frame = self.dossier.frame(example)
        cuts = [Part.under(self.dossier.regions(example, own), frame).cut for own in self.unmarked]
        return mask_of(shapely.union_all(cuts), frame.shape)
