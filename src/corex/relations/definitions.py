"""The spatial relations: Table 7 of Finzel et al., each with its test and its words.

A and B are all regions of two concepts in one image. A test answers for every ordered pair at once,
as a matrix [A, B]. A run and the store know relations by their set, so a new one gets a new set.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from corex.relations.scene import Scene, Topology

PRESENCE = "has_a"


class Words(NamedTuple):
    """What a test checks, with {a} and {b} for the concepts, as it reads after "if" or "wenn"."""

    en: str
    de: str


@dataclass(frozen=True)
class Relation:
    group: str  # the set that users choose it by
    words: Words
    test: Callable[[Scene], np.ndarray]
    mirror: str | None = None  # the relation that says the same with A and B swapped
    sector: int | None = None  # of a compass relation, for pictures


def _aligned(en: str, de: str, mirror: str, axis: int, way: int) -> Relation:
    words = Words(f"{{a}} is {en} {{b}}", f"{{a}} {de} {{b}} liegt")

    def test(scene: Scene) -> np.ndarray:
        return way * scene.a.centres[:, axis, None] > way * scene.b.centres[:, axis]

    return Relation("alignment", words, test, mirror)


def _compass(sector: int, en: str, de: str) -> Relation:
    words = Words(
        f"part of {{b}} lies {en} the centre of {{a}}",
        f"ein Teil von {{b}} {de} der Mitte von {{a}} liegt",
    )
    return Relation("compass", words, lambda scene: scene.sectors[..., sector], sector=sector)


def _topology(en: str, de: str, mirror: str, test: Callable[[Topology], np.ndarray]) -> Relation:
    return Relation("topology", Words(en, de), lambda scene: test(scene.topology), mirror)


def _amid(axis: int, en: str, de: str) -> Relation:
    def test(scene: Scene) -> np.ndarray:
        low, high = scene.a.part_extent[:, :, axis, None]
        return (low < scene.b.centres[:, axis]) & (scene.b.centres[:, axis] < high)

    words = Words(
        f"{{b}} is {en} between two regions of {{a}}",
        f"{{b}} {de} zwischen zwei Bereichen von {{a}} liegt",
    )
    return Relation("surrounding", words, test)


_COVERS = _topology(
    "{a} covers all of {b}",
    "{a} die ganze Fläche von {b} bedeckt",
    "covered_by",
    lambda pair: pair.overlap & ~pair.b_beyond,
)
_COVERED = _topology(
    "{a} is wholly covered by {b}",
    "{a} ganz von {b} bedeckt wird",
    "covers",
    lambda pair: pair.overlap & ~pair.a_beyond,
)
RELATIONS = {
    "above_of": _aligned("above", "über", "below_of", axis=1, way=-1),
    "below_of": _aligned("below", "unter", "above_of", axis=1, way=1),
    "left_of": _aligned("left of", "links von", "right_of", axis=0, way=-1),
    "right_of": _aligned("right of", "rechts von", "left_of", axis=0, way=1),
    "close_to": Relation(
        "distance",
        Words("{a} is close to {b}", "{a} nahe bei {b} liegt"),
        lambda scene: scene.close,
        "close_to",
    ),
    "disjoint": _topology(
        "{a} is apart from {b}", "{a} von {b} getrennt ist", "disjoint", lambda pair: ~pair.meet
    ),
    "equals": _topology(
        "{a} has the same outline as {b}",
        "{a} denselben Umriss wie {b} hat",
        "equals",
        lambda pair: pair.overlap & ~pair.a_beyond & ~pair.b_beyond,
    ),
    "touches": _topology(
        "{a} just touches {b}",
        "{a} nur an {b} grenzt",
        "touches",
        lambda pair: pair.meet & ~pair.overlap,
    ),
    "overlaps": _topology(
        "{a} partly overlaps {b}",
        "sich {a} teilweise mit {b} überschneidet",
        "overlaps",
        lambda pair: pair.overlap & pair.a_beyond & pair.b_beyond,
    ),
    # Between areas, covering and containing are the same.
    "covers": _COVERS,
    "contains": replace(
        _COVERS, words=Words("{a} contains {b}", "{a} die Fläche von {b} enthält"), mirror="within"
    ),
    "covered_by": _COVERED,
    "within": replace(
        _COVERED,
        words=Words("{a} lies within {b}", "{a} innerhalb von {b} liegt"),
        mirror="contains",
    ),
    "amid_x": _amid(0, "horizontally", "waagerecht"),
    "amid_y": _amid(1, "vertically", "senkrecht"),
    "center": Relation(
        "compass",
        Words(
            "part of {b} lies at or near the centre of {a}",
            "ein Teil von {b} in oder nahe der Mitte von {a} liegt",
        ),
        lambda scene: scene.at_centre,
    ),
    "middle_right": _compass(0, "straight to the right of", "genau rechts von"),
    "bottom_right": _compass(1, "to the lower right of", "rechts unter"),
    "bottom_middle": _compass(2, "straight below", "genau unter"),
    "bottom_left": _compass(3, "to the lower left of", "links unter"),
    "middle_left": _compass(4, "straight to the left of", "genau links von"),
    "top_left": _compass(5, "to the upper left of", "links über"),
    "top_middle": _compass(6, "straight above", "genau über"),
    "top_right": _compass(7, "to the upper right of", "rechts über"),
}
SETS = tuple(dict.fromkeys(relation.group for relation in RELATIONS.values()))


def relations_in(sets: Collection[str]) -> list[str]:
    return [name for name, relation in RELATIONS.items() if relation.group in sets]


@cache
def equivalents(name: str) -> frozenset[tuple[str, bool]]:
    """Each relation that can say what this one says, and whether it swaps A and B to do so."""
    if name not in RELATIONS:
        return frozenset([(name, False)])
    forms = ((name, False), (RELATIONS[name].mirror, True))
    return frozenset(
        (other, swapped)
        for own, swapped in forms
        for other, relation in RELATIONS.items()
        if own and relation.test is RELATIONS[own].test
    )


def distinct(names: Iterable[str]) -> list[str]:
    """The first of those that say the same."""
    kept: list[str] = []
    for name in names:
        if not any(other in kept for other, _ in equivalents(name)):
            kept.append(name)
    return kept
