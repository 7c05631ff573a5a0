"""The spatial relations: Table 7 of Finzel et al., each with its test and its words.

A and B are all regions of two concepts in one image. A test answers for every ordered pair at once,
as a matrix [A, B]. To add a relation, add an entry to RELATIONS.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache

import numpy as np

from corex.relations.scene import Scene

PRESENCE = "has_a"


@dataclass(frozen=True)
class Relation:
    group: str  # the set that users choose it by
    words: str  # says exactly what the test checks, with {a} and {b} for the concepts
    test: Callable[[Scene], np.ndarray]
    mirror: str | None = None  # the relation that says the same with A and B swapped
    sector: int | None = None  # of a compass relation, for pictures


def _compass(sector: int, direction: str) -> Relation:
    words = f"part of {{b}} lies {direction} {{a}}'s centre"
    return Relation("compass", words, lambda scene: scene.sectors[:, sector], sector=sector)


def _topology(words: str, mirror: str, *patterns: str) -> Relation:
    return Relation("topology", words, _matching(patterns), mirror)


@cache  # so that equal patterns are the same test
def _matching(patterns: tuple[str, ...]) -> Callable[[Scene], np.ndarray]:
    return lambda scene: scene.relates(patterns)


def _amid(axis: int, direction: str) -> Relation:
    def test(scene: Scene) -> np.ndarray:
        low, high = scene.part_extent[:, :, axis, None]
        return (low < scene.centres[:, axis]) & (scene.centres[:, axis] < high)

    return Relation("surrounding", f"{{b}} is {direction} between two regions of {{a}}", test)


RELATIONS = {
    "above_of": Relation("alignment", "{a} is above {b}", lambda s: s.y[:, None] < s.y, "below_of"),
    "below_of": Relation("alignment", "{a} is below {b}", lambda s: s.y[:, None] > s.y, "above_of"),
    "left_of": Relation(
        "alignment", "{a} is left of {b}", lambda s: s.x[:, None] < s.x, "right_of"
    ),
    "right_of": Relation(
        "alignment", "{a} is right of {b}", lambda s: s.x[:, None] > s.x, "left_of"
    ),
    "close_to": Relation("distance", "{a} is close to {b}", lambda s: s.close, "close_to"),
    "disjoint": _topology("{a} is apart from {b}", "disjoint", "FF*FF****"),
    "equals": _topology("{a} has the same outline as {b}", "equals", "T*F**FFF*"),
    "touches": _topology("{a} just touches {b}", "touches", "FT*******", "F**T*****", "F***T****"),
    "overlaps": _topology("{a} partly overlaps {b}", "overlaps", "T*T***T**"),
    # Between areas, covering and containing are the same.
    "covers": _topology("{a} covers all of {b}", "covered_by", "T*****FF*"),
    "contains": _topology("{a} contains {b}", "within", "T*****FF*"),
    "covered_by": _topology("{a} is wholly covered by {b}", "covers", "T*F**F***"),
    "within": _topology("{a} lies within {b}", "contains", "T*F**F***"),
    "amid_x": _amid(0, "horizontally"),
    "amid_y": _amid(1, "vertically"),
    "center": Relation(
        "compass", "part of {b} lies at or near {a}'s centre", lambda s: s.at_centre
    ),
    "middle_right": _compass(0, "straight to the right of"),
    "bottom_right": _compass(1, "to the lower right of"),
    "bottom_middle": _compass(2, "straight below"),
    "bottom_left": _compass(3, "to the lower left of"),
    "middle_left": _compass(4, "straight to the left of"),
    "top_left": _compass(5, "to the upper left of"),
    "top_middle": _compass(6, "straight above"),
    "top_right": _compass(7, "to the upper right of"),
}
SETS = tuple(dict.fromkeys(relation.group for relation in RELATIONS.values()))


def relations_in(sets: Collection[str]) -> list[str]:
    return [name for name, relation in RELATIONS.items() if relation.group in sets]


def equivalents(name: str) -> set[str]:
    """The relations that can say what this one says, itself included."""
    tests = [RELATIONS[own].test for own in (name, RELATIONS[name].mirror or name)]
    return {other for other, relation in RELATIONS.items() if relation.test in tests}
