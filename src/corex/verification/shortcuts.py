"""Concepts that look like artefacts. It takes two cues, of which one is about the place."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from corex.induction.dossier import Dossier
from corex.v1.verification_pb2 import Shortcut
from corex.verification.appearance import stands_alone
from corex.verification.claims import MIN_IMAGES
from corex.verification.editing import mask_of, outline_of, widened
from corex.verification.marks import Mark
from corex.verification.rarities import rare_marks, searched_images
from corex.verification.sightings import IN_BAND, SAMPLE, Sightings, border_of

EXAMPLES = 6
MAX_SUSPECTS = 96
MAX_LEADERS = 16  # the concepts that lead some images count like the rules'
WEIGHTY = 0.15  # of the relevance of an image's leading concept
ONE_SIDED = 0.8
FEW = 0.2
CUES = {
    "border": "lies at the frame's border",
    "fixed_place": "stays in one place, whatever the rest of the image does",
    "identical_patches": "looks nearly the same in every image that has it",
    "small_cluster": "leads in a small cluster of images of its own",
}


@dataclass(frozen=True)
class Suspect:
    """It is a shortcut if the model's margin follows the artefact."""

    shortcut: Shortcut
    masks: dict[int, np.ndarray]  # of the artefact, by example
    against: bool  # it goes with decisions against the target


def find_suspects(dossier: Dossier, named: Sequence[str]) -> Iterator[Suspect]:
    """Those that the `named` concepts, or leading ones, point to. Only fit images count."""
    search, known = _Search(dossier), list[np.ndarray]()
    names = filter(search.sways, dict.fromkeys([*named, *search.leaders]))
    usual = (
        search.by_mark(search.seen(name).mark, name) or search.by_regions(name)
        for name in names
        if name not in search.taken
    )
    rare = (search.by_mark(mark, name) for mark, name in rare_marks(dossier))
    for suspect in filter(None, itertools.chain(usual, rare)):
        place = np.any(list(suspect.masks.values()), axis=0)
        if not any(is_same_place(place, own) for own in known):
            known.append(place)
            search.taken.update(suspect.shortcut.concepts)
            yield suspect


def is_same_place(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(2 * (first & second).sum() > min(first.sum(), second.sum()))


class _Search:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier, examples, profiles = dossier, dossier.examples, dossier.profiles
        self.fit = examples.distinct(~examples.held_out)
        self.peak = np.zeros(profiles.example_count)
        np.maximum.at(self.peak, profiles.example, abs(profiles.relevance))
        own = np.isin(profiles.example, self.fit)
        ranked = profiles.strongest(own)[:MAX_SUSPECTS]
        leads = np.bincount(profiles.concept[own], profiles.rank[own] == 0)
        self.ranked = list(map(profiles.vocabulary.name, ranked))
        self.leaders = [
            name
            for name, count in zip(self.ranked, leads[ranked], strict=True)
            if count >= MIN_IMAGES
        ][:MAX_LEADERS]
        self.seen, self.taken = cache(partial(Sightings, dossier)), set[str]()

    def sways(self, name: str) -> bool:
        """It weighs, it pushes one way, and the decisions follow."""
        strong = self._strong(name)
        if not len(strong) or self._weight(name) < WEIGHTY:
            return False
        helps, decided = (
            self.dossier.relevance(name)[strong] > 0,
            self.dossier.examples.decided[strong],
        )
        return bool(max((helps & decided).mean(), (~helps & ~decided).mean()) >= ONE_SIDED)

    def by_mark(self, mark: Mark | None, name: str) -> Suspect | None:
        """A thin or wide artefact may act through concepts whose regions lie elsewhere."""
        if not mark:
            return None
        searched = searched_images(self.dossier)
        has = {own: mark.is_in(self.dossier.frame(own)) for own in searched.tolist()}
        having, lacking = (
            [own for own in self.fit[: len(searched)] if has[own] is side][:SAMPLE]
            for side in (True, False)
        )
        if len(having) < MIN_IMAGES:
            return None
        size = mark.core.shape
        frames = ([self.dossier.frame(own) for own in side] for side in (having, lacking))
        cues = {
            "border": mask_of(border_of(size), size)[mark.core].mean() >= IN_BAND,
            "fixed_place": stands_alone(next(frames), next(frames), widened(mark.mask)),
            "identical_patches": True,
        }
        bearers = np.array([own for own in has if has[own]])
        concepts = self._lying_on(widened(mark.mask), bearers, name) or [name]
        share = float(np.mean(list(has.values())))
        return self._suspect(concepts, cues, share, dict.fromkeys(having, mark.mask))

    def by_regions(self, name: str) -> Suspect | None:
        seen = self.seen(name)
        if (masks := seen.place) is None or seen.is_everywhere(masks):
            return None
        cues = {
            "border": seen.at_border is not None,
            "fixed_place": seen.in_one_place is not None,
            "identical_patches": seen.looks_the_same(masks),
        }
        places = {own: widened(m) for own, m in zip(seen.sample, masks, strict=True) if m.any()}
        suspect = self._suspect([name], cues, seen.strong[self.fit].mean(), places)
        if suspect:
            others = self._lying_on(widened(masks.max(0)), self._strong(name), name)
            suspect.shortcut.concepts[:] = list(dict.fromkeys([name, *others]))
        return suspect

    def _suspect(
        self,
        concepts: list[str],
        cues: dict[str, bool],
        share: float,
        masks: dict[int, np.ndarray],
    ) -> Suspect | None:
        examples, few = self.dossier.examples, share <= FEW
        found = cues | {"small_cluster": few and self._weight(concepts[0]) == 1}
        held = [cue for cue, holds in found.items() if holds]
        if len(held) < 2 or not (cues["border"] or cues["fixed_place"]):
            return None
        shortcut = Shortcut(
            concepts=concepts,
            reason=f"The artefact {'; it '.join(CUES[cue] for cue in held)}.",
            cues=held,
            images=round(share * (~examples.held_out).sum()),
            examples=examples.path[list(masks)[:EXAMPLES]],
            regions=[outline_of(mask).wkt for mask in list(masks.values())[:EXAMPLES]],
        )
        own, usual = (examples.decided[among].mean() for among in (list(masks), self.fit))
        return Suspect(shortcut, masks, against=bool(own < usual))

    def _lying_on(self, place: np.ndarray, bearers: np.ndarray, first: str) -> list[str]:
        outline = outline_of(place)
        return [
            name
            for name in dict.fromkeys([first, *self.ranked])
            if name not in self.taken
            and self.sways(name)
            and np.isin(self._strong(name)[:SAMPLE], bearers).mean() >= 0.5
            and self.seen(name).lies_on(outline)
        ]

    def _strong(self, name: str) -> np.ndarray:
        return self.fit[self.seen(name).strong[self.fit]]

    def _weight(self, name: str) -> float:
        """Where it is strong, its usual share of the leading concept's relevance."""
        strong = self._strong(name)
        return float(np.median(abs(self.dossier.relevance(name)[strong]) / self.peak[strong]))
