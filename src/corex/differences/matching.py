"""Which concept of one run is which of another.

Between models a number means nothing. Two concepts are the same if they are relevant in the same
images, and lie in the same places there.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csc_array

from corex.concepts import concept_name, find_concept
from corex.differences.images import Shared
from corex.verbalization.casebook import Casebook

MIN_SCORE = 0.7
MIN_IMAGES = 5  # in which both concepts have a region
CANDIDATES = 5  # per concept, by their profiles, since overlaps cost far more
LOOKED_AT, OVERLAPS = 256, 16  # images whose regions are read, and those that one pair gets


class Match(NamedTuple):
    """It has no figures if the two are one channel of one model."""

    a: str
    b: str
    score: float | None = None  # the geometric mean of the next two
    profile: float | None = None  # the cosine of their absolute relevances over the images
    overlap: float | None = None  # the mean IoU of their regions


def same_channels(
    a: Casebook, b: Casebook, named_a: Collection[str], named_b: Collection[str]
) -> list[Match]:
    """For two runs on one model, which may spell a layer differently."""
    pairs: list[tuple[str | None, str | None]] = [(name, _spelled(name, a, b)) for name in named_a]
    pairs += [(_spelled(name, b, a), name) for name in named_b]
    return [Match(first, second) for first, second in dict.fromkeys(pairs) if first and second]


def _spelled(name: str, own: Casebook, other: Casebook) -> str | None:
    layer, channel = find_concept(name, own.settings.layers)
    layers = other.settings.layers
    same = (x.name if len(layers) > 1 else "" for x in layers if x.node == layer.node)
    return next((concept_name(channel, spelling) for spelling in same), None)


def same_behaviour(
    a: Casebook, b: Casebook, named_a: Collection[str], named_b: Collection[str], shared: Shared
) -> list[Match]:
    """One to one, for the named concepts. The partner may be any concept of the other run."""
    looked_at = np.argsort(a.examples.shard[shared.a], kind="stable")[:LOOKED_AT]
    first, second = _Side(a, shared.a, looked_at), _Side(b, shared.b, looked_at)
    wanted_a, wanted_b = first.numbers(named_a), second.numbers(named_b)
    pairs = {*first.candidates(wanted_a, second), *_swapped(second.candidates(wanted_b, first))}
    # A candidate may have a better partner that no rule names.
    pairs |= {
        *first.candidates({own for own, _ in pairs}, second),
        *_swapped(second.candidates({own for _, own in pairs}, first)),
    }
    scored = {pair: match for pair in sorted(pairs) if (match := _match(first, second, *pair))}

    def merit(pair: tuple[int, int]) -> tuple[float, ...]:
        """Of copies, which score alike, that which counts about as much."""
        strengths = sorted([first.strength[pair[0]], second.strength[pair[1]]])
        named = (pair[0] in wanted_a) + (pair[1] in wanted_b)
        return round(scored[pair].score or 0, 2), round(strengths[0] / strengths[1], 1), named

    partners: dict[int, int] = {}
    for own, other in sorted(scored, key=merit, reverse=True):
        if own not in partners and other not in partners.values():
            partners[own] = other
    return [scored[x, y] for x, y in partners.items() if x in wanted_a or y in wanted_b]


class _Side:
    """One run's concepts on the shared images."""

    def __init__(self, book: Casebook, examples: np.ndarray, looked_at: np.ndarray) -> None:
        profiles, self.vocabulary = book.profiles, book.profiles.vocabulary
        entries = abs(profiles.relevance).astype(float), (profiles.example, profiles.concept)
        shape = (profiles.example_count, profiles.concept.max(initial=0) + 1)
        relevance = csc_array(csc_array(entries, shape)[examples])
        lengths = np.sqrt(relevance.power(2).sum(0))
        self.strength = lengths / (np.linalg.norm(lengths) or 1)
        self.directions = csc_array(relevance.multiply(1 / np.where(lengths, lengths, 1)))
        self.regions: dict[int, dict[int, shapely.Geometry]] = {}
        for image in looked_at:
            found = book.concepts(examples[image])
            own = found.frame == book.examples.row[examples[image]]
            own &= ~shapely.is_empty(found.regions)
            regions = _in_unit_square(found.regions[own], found.frame_size)
            for concept, region in zip(found.channel[own].tolist(), regions, strict=True):
                self.regions.setdefault(concept, {})[image] = region

    def numbers(self, names: Iterable[str]) -> set[int]:
        return set(map(self.vocabulary.find, names)) & self.regions.keys()

    def candidates(self, concepts: Iterable[int], other: _Side) -> Iterator[tuple[int, int]]:
        for concept in concepts:
            cosines = other.directions.T @ self.directions[:, [concept]].toarray().ravel()
            gaps = abs(other.strength - self.strength[concept])
            best = np.lexsort([gaps, -cosines.round(3)])[:CANDIDATES]
            yield from ((concept, int(own)) for own in best if cosines[own] >= MIN_SCORE**2)


def _in_unit_square(regions: np.ndarray, frame_size: tuple[int, int]) -> np.ndarray:
    return shapely.transform(regions, lambda points: points / frame_size[::-1])


def _swapped(pairs: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    return ((second, first) for first, second in pairs)


def _match(first: _Side, second: _Side, own: int, other: int) -> Match | None:
    places = first.regions.get(own, {}), second.regions.get(other, {})
    images = [image for image in places[0] if image in places[1]][:OVERLAPS]
    if len(images) < MIN_IMAGES:
        return None
    here, there = (shapely.make_valid([side[image] for image in images]) for side in places)
    common = shapely.area(shapely.intersection(here, there))
    overlap = float(np.mean(common / (shapely.area(here) + shapely.area(there) - common)))
    profile = float(first.directions[:, [own]].multiply(second.directions[:, [other]]).sum())
    if not (score := (profile * overlap) ** 0.5) >= MIN_SCORE:
        return None
    names = first.vocabulary.name(own), second.vocabulary.name(other)
    return Match(*names, *(round(figure, 3) for figure in (score, profile, overlap)))
