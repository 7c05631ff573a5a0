"""The edits of a verification, checked on the pixels that they give."""

import numpy as np
import pytest
import shapely

from corex.relations.definitions import RELATIONS
from corex.relations.scene import Scene
from corex.settings import Settings
from corex.v1.theory_pb2 import Literal
from corex.v1.verification_pb2 import Edit
from corex.verification.editing import Part, edited, mask_of, outline_of
from corex.verification.layouts import Arrangement

SIDE = 64


def painted(*boxes):
    """Each box in the colour of its number, on grey."""
    frame = np.full((SIDE, SIDE, 3), 90, np.uint8)
    for colour, box in enumerate(boxes):
        frame[mask_of(box, frame.shape)] = 255 * np.eye(3, dtype=np.uint8)[colour]
    return frame


def places(frame, colour):
    return np.argwhere(frame[..., colour] == 255)


def moves(claims, boxes, seed=0):
    frame = painted(*boxes)
    parts = {f"c{n}": Part.under(shapely.MultiPolygon([box]), frame) for n, box in enumerate(boxes)}
    standing = [Literal(relation=name, concepts=["c0", "c1"]) for name in claims]
    arrangement = Arrangement(parts, standing, (SIDE, SIDE), Settings().message().relations)
    return frame, list(arrangement.moves(0, np.random.default_rng(seed)))


@pytest.mark.parametrize("seed", range(10))
def test_a_break_turns_one_relation_and_keeps_the_parts(seed):
    random = np.random.default_rng(seed)
    corners = random.integers(8, 20, 2), random.integers(34, 48, 2)
    frame, found = moves(["left_of", "above_of"], [shapely.box(*c, *c + 7) for c in corners], seed)
    assert [move.mover for move in found] == ["c0", "c1"]  # a swap would turn both
    before = [places(frame, colour).mean(0) for colour in (0, 1)]
    for move in found:
        travels = []
        for edit, is_left in ((move.breaking, False), (move.control, True)):
            red, green = (places(edited(frame, edit), colour) for colour in (0, 1))
            assert len(red) == len(green) == 49
            assert (red.mean(0) < green.mean(0)).tolist() == [True, is_left]
            travels.append(
                np.linalg.norm(np.subtract([red.mean(0), green.mean(0)], before), axis=1)
            )
        assert travels[1].sum() == pytest.approx(travels[0].sum(), rel=0.3)


def test_a_part_leaves_the_one_that_it_lay_on_whole():
    plate, dot = shapely.box(10, 10, 36, 36), shapely.box(20, 20, 26, 26)
    frame, found = moves(["contains"], [plate, dot])
    assert {move.mover for move in found} == {"c0", "c1"}
    for move in found:
        after = edited(frame, move.control)
        assert (len(places(after, 0)), len(places(after, 1))) == (26**2 - 36, 36)
        assert len(places(edited(frame, move.breaking), 1)) == 36


def test_two_concepts_on_one_part_cannot_be_parted():
    assert moves(["close_to"], [shapely.box(10, 10, 20, 20), shapely.box(11, 11, 21, 21)])[1] == []


def test_a_region_grows_to_the_part_that_it_lies_on_but_not_to_the_background():
    frame = painted(shapely.box(10, 10, 24, 24))
    on, off = (shapely.MultiPolygon([shapely.box(n, n, n + 6, n + 6)]) for n in (11, 40))
    assert Part.under(on, frame).body.equals(shapely.box(10, 10, 24, 24))
    assert Part.under(off, frame).body.equals(off)


def test_erasing_changes_as_many_pixels_wherever_it_is_shifted_to():
    frame = np.random.default_rng(0).integers(0, 256, (40, SIDE, 3), np.uint8)
    original, box = frame.copy(), shapely.box(5, 5, 15, 25).wkb
    for right, down in ((0, 0), (55, 30), (-9, 3)):
        edit = Edit(pieces=[Edit.Piece(regions=box, right=right, down=down, erase=True)])
        assert (edited(frame, edit) != frame).any(-1).sum() == 200
    assert (frame == original).all()


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_gives_its_mask_back(seed):
    mask = np.kron(np.random.default_rng(seed).random((6, 8)) < 0.4, np.ones((3, 3), bool))
    assert (mask_of(outline_of(mask), mask.shape) == mask).all()


def test_a_scene_of_two_sides_is_a_corner_of_the_whole_scene():
    random = np.random.default_rng(0)
    boxes = [
        shapely.box(*c, *c + random.integers(2, 30, 2)) for c in random.integers(0, 40, (12, 2))
    ]
    regions = np.array([shapely.MultiPolygon([box]) for box in boxes])
    whole, sides = Scene(regions, 6, 3), Scene(regions[:7], 6, 3, others=regions[7:])
    for relation in RELATIONS.values():
        assert (relation.test(sides) == relation.test(whole)[:7, 7:]).all()


@pytest.mark.parametrize("seed", range(15))
def test_ragged_parts_stay_valid_wherever_they_are_moved(seed):
    random = np.random.default_rng(seed)
    frame = np.kron(random.integers(0, 3, (32, 32, 1)) * 40, np.ones((2, 2, 3))).astype(np.uint8)
    blobs = shapely.buffer(shapely.points(random.uniform(8, 56, (3, 2))), random.uniform(2, 9, 3))
    parts = {f"c{n}": Part.under(shapely.MultiPolygon([x]), frame) for n, x in enumerate(blobs)}
    for cut in Arrangement(parts, [], (SIDE, SIDE), Settings().message().relations).cuts:
        points = shapely.get_coordinates(cut)
        assert cut.is_valid
        assert (points + 57 - 57 == points).all()


def test_no_direction_is_tested_from_a_part_within_another():
    assert moves(["top_left"], [shapely.box(10, 10, 36, 36), shapely.box(20, 20, 26, 26)])[1] == []
