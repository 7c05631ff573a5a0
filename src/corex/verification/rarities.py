"""Marks on few images, which may excite no concept more than the objects do."""

from collections.abc import Iterator

import numpy as np

from corex.induction.dossier import Dossier
from corex.verification.appearance import likeness
from corex.verification.claims import MIN_IMAGES
from corex.verification.marks import MIN_AREA, Mark, search_stride
from corex.verification.sightings import SAMPLE

MAX_SEARCHED = 400  # fit images
CANDIDATES = 3
LEANING = 0.1  # in the share of the decisions for the target
SAME_PART = 0.85


def searched_images(dossier: Dossier) -> np.ndarray:
    return dossier.examples.some(~dossier.examples.held_out, MAX_SEARCHED)


def rare_marks(dossier: Dossier) -> Iterator[tuple[Mark, str]]:
    """Those that go with one decision, each with the concept that gains most from it."""
    examples, profiles = searched_images(dossier), dossier.profiles
    stride = search_stride(dossier.frame(examples[0]))
    small = {own: dossier.frame(own)[::stride, ::stride].copy() for own in examples.tolist()}
    examples = examples[np.argsort(dossier.examples.content[examples])]
    decided = dossier.examples.decided[examples]
    for group in _sharing_pixels(np.array([small[own] for own in examples]), decided):
        way = decided[group].mean() > decided.mean()
        having, lacking, peers, rivals = (
            [dossier.frame(own) for own in examples[side][:SAMPLE]]
            for side in (group, ~group, ~group & (decided == way), ~group & (decided != way))
        )
        mark = Mark.between(having, lacking) if len(lacking) >= MIN_IMAGES else None
        if mark and not _is_ordinary(mark, having[0], peers, rivals):
            weights = np.zeros(profiles.example_count)
            weights[examples] = np.where(group, 1 / group.sum(), -1 / (~group).sum())
            gains = np.bincount(profiles.concept, profiles.relevance * weights[profiles.example])
            gains *= 1 if way else -1
            if gains.max(initial=0) > 0:
                yield mark, profiles.vocabulary.name(int(gains.argmax()))


def _is_ordinary(
    mark: Mark, bearer: np.ndarray, peers: list[np.ndarray], rivals: list[np.ndarray]
) -> bool:
    """Among many images, chance puts an ordinary part in the very same place a few times.

    Such a part is elsewhere in most images of the same decision, or in many of the other.
    """
    return any(
        likeness([template, *others], [mark.mask], among) >= SAME_PART
        for others, among in ((peers, 0.5), (rivals, 0.25))
        for template in (mark.colours, bearer)
        if others
    )


def _sharing_pixels(frames: np.ndarray, decided: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of frames that alone have the same colour in each of many pixels."""
    levels = frames.reshape(len(frames), -1, frames.shape[-1]) >> 4
    colours = levels @ 16 ** np.arange(frames.shape[-1])
    order = np.argsort(colours.T, axis=1, kind="stable")  # [pixel, frame]
    ordered = np.take_along_axis(colours.T, order, 1)
    starts = np.flatnonzero(np.diff(ordered, axis=1, prepend=-1))
    members = order.ravel()
    sizes = np.diff(starts, append=len(members))
    targets = np.add.reduceat(decided[members].astype(int), starts)
    kept = (sizes >= MIN_IMAGES) & (abs(targets / sizes - decided.mean()) >= LEANING)
    # The sum of random numbers, one per frame, stands for the group.
    tokens = np.random.default_rng(0).integers(2**48, size=len(frames))
    sums = np.add.reduceat(tokens[members], starts)[kept]
    _, first, pixels = np.unique(sums, return_index=True, return_counts=True)
    for index in np.argsort(-pixels, kind="stable")[:CANDIDATES]:
        if pixels[index] >= MIN_AREA * colours.shape[1]:
            start, size = starts[kept][first[index]], sizes[kept][first[index]]
            yield np.isin(range(len(frames)), members[start : start + size])
