"""The vectorised relations against a literal reading of Table 7."""

import itertools
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from corex.concepts import Concepts
from corex.relations.definitions import RELATIONS, SETS, equivalents, relations_in
from corex.relations.facts import Facts
from corex.relations.stage import spatial_facts
from corex.store import open_store
from corex.v1.common_pb2 import Decision
from corex.v1.relations_pb2 import RelationSettings
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule
from corex.verbalization.sentences import Wording

RANGE, RADIUS = 2, 0.5


def triangle(a, start, end):
    x, y = a.centroid.x, a.centroid.y
    angles = (start * math.pi / 8, end * math.pi / 8)
    return shapely.Polygon(
        [(x, y), *((x + 99 * math.cos(t), y + 99 * math.sin(t)) for t in angles)]
    )


def between(a, b, axis):
    places = [getattr(part.centroid, axis) for part in a.geoms]
    return any(p < getattr(b.centroid, axis) < q for p, q in itertools.permutations(places, 2))


TABLE_7 = {
    "above_of": lambda a, b: a.centroid.y < b.centroid.y,
    "below_of": lambda a, b: a.centroid.y > b.centroid.y,
    "left_of": lambda a, b: a.centroid.x < b.centroid.x,
    "right_of": lambda a, b: a.centroid.x > b.centroid.x,
    "center": lambda a, b: a.centroid.buffer(RADIUS, quad_segs=256).intersects(b),
    "middle_right": lambda a, b: triangle(a, 15, 1).intersects(b),
    "bottom_right": lambda a, b: triangle(a, 1, 3).intersects(b),
    "bottom_middle": lambda a, b: triangle(a, 3, 5).intersects(b),
    "bottom_left": lambda a, b: triangle(a, 5, 7).intersects(b),
    "middle_left": lambda a, b: triangle(a, 7, 9).intersects(b),
    "top_left": lambda a, b: triangle(a, 9, 11).intersects(b),
    "top_middle": lambda a, b: triangle(a, 11, 13).intersects(b),
    "top_right": lambda a, b: triangle(a, 13, 15).intersects(b),
    "disjoint": lambda a, b: a.disjoint(b),
    "equals": lambda a, b: a.equals(b),
    "touches": lambda a, b: a.touches(b),
    "overlaps": lambda a, b: a.overlaps(b),
    "covers": lambda a, b: a.covers(b),
    "contains": lambda a, b: a.contains(b),
    "covered_by": lambda a, b: a.covered_by(b),
    "within": lambda a, b: a.within(b),
    "close_to": lambda a, b: a.distance(b) < RANGE,
    "amid_x": lambda a, b: between(a, b, "x"),
    "amid_y": lambda a, b: between(a, b, "y"),
}


def region(*boxes):
    return shapely.multipolygons(
        shapely.get_parts(shapely.union_all([shapely.box(*b) for b in boxes]))
    )


def facts_of(*frames, sets=SETS, relevance=None):
    entries = [(f, c, shape) for f, shapes in enumerate(frames) for c, shape in enumerate(shapes)]
    frame, channel, regions = (np.array([entry[k] for entry in entries]) for k in range(3))
    relevance = np.ones(len(entries)) if relevance is None else np.array(relevance)
    heat = np.zeros((len(frame), 1, 1), np.uint8)
    concepts = Concepts(frame, channel, relevance, regions, heat, len(frames), (8, 16))
    settings = RelationSettings(sets=sets, close_range=RANGE / 16, center_radius=RADIUS / 16)
    store = open_store()
    return Facts.load(
        store, spatial_facts(Concepts.load(store, concepts.save(store)), settings).save(store)
    )


def literal(relation, *channels, signs=None, negated=False):
    concepts = [f"c{channel}" for channel in channels]
    signs = signs or [SIGN_ANY] * len(channels)
    return Literal(relation=relation, concepts=concepts, signs=signs, negated=negated)


# On a small grid, shapes often touch, coincide, nest and tie.
corners = st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(1, 4), st.integers(1, 4))
boxes = corners.map(lambda c: (c[0], c[1], c[0] + c[2], c[1] + c[3]))
shapes = st.lists(boxes, min_size=1, max_size=3).map(lambda parts: region(*parts))


def test_the_table_s_sets_have_its_relations_and_no_other():
    """Stored facts go by their sets, so a new relation needs a new one."""
    sets = ("alignment", "distance", "topology", "surrounding", "compass")
    assert set(relations_in(sets)) == TABLE_7.keys()


@given(st.lists(st.lists(shapes, min_size=3, max_size=3), min_size=1, max_size=3))
def test_facts_are_what_the_table_says(frames):
    facts = facts_of(*frames)
    for (name, test), (a, b) in itertools.product(
        TABLE_7.items(), itertools.permutations(range(3), 2)
    ):
        holds = facts.holds(literal(name, a, b)).tolist()
        assert holds == [test(frame[a], frame[b]) for frame in frames], name
        if mirror := RELATIONS[name].mirror:
            assert holds == facts.holds(literal(mirror, b, a)).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_so_are_those_of_round_shapes_with_holes_and_several_parts(seed):
    random = np.random.default_rng(seed)

    def blobs():
        return shapely.union_all(
            shapely.buffer(shapely.points(random.uniform(0, 12, (2, 2))), random.uniform(0.3, 5, 2))
        )

    drawn = [blobs().symmetric_difference(blobs()) if k % 2 else blobs() for k in range(10)]
    frame = [shapely.multipolygons(shapely.get_parts(x)) for x in (*drawn, drawn[0].buffer(-0.2))]
    facts = facts_of(frame)
    for name, test in TABLE_7.items():
        true = facts.select(facts.stating(name))
        pairs = itertools.permutations(range(len(frame)), 2)
        assert {*zip(true.first, true.second, strict=True)} == {
            (a, b) for a, b in pairs if test(frame[a], frame[b])
        }, name


BIG, SMALL, EYES = region((0, 0, 8, 8)), region((3, 3, 5, 5)), region((0, 3, 1, 4), (7, 3, 8, 4))


@pytest.mark.parametrize(
    ("relation", "a", "b", "words"),
    [
        ("above_of", region((3, 0, 5, 1)), SMALL, "c0 is above c1"),
        ("left_of", region((0, 3, 1, 5)), SMALL, "c0 is left of c1"),
        (
            "top_right",
            SMALL,
            region((7, 0, 8, 1)),
            "part of c1 lies to the upper right of the centre of c0",
        ),
        (
            "bottom_middle",
            SMALL,
            region((3, 7, 5, 8)),
            "part of c1 lies straight below the centre of c0",
        ),
        ("contains", BIG, SMALL, "c0 contains c1"),
        ("within", SMALL, BIG, "c0 lies within c1"),
        ("amid_x", EYES, SMALL, "c1 is horizontally between two regions of c0"),
    ],
)
def test_the_words_put_the_concepts_the_right_way_round(relation, a, b, words):
    facts = facts_of([a, b])
    assert facts.holds(literal(relation, 0, 1))[0]
    assert not facts.holds(literal(relation, 1, 0))[0]
    rule = Rule(literals=[literal(relation, 0, 1)])
    assert Wording(Decision(target={"name": "x"})).sentence(rule) == f"x, if {words}."


def test_presence_and_sign_need_no_region():
    facts = facts_of(
        [BIG, shapely.MultiPolygon()], [BIG, SMALL], [BIG], relevance=[1, -1, -1, 1, 1]
    )
    cases = [
        (literal("has_a", 1), [True, True, False]),
        (literal("has_a", 1, signs=[SIGN_NEG]), [True, False, False]),
        (literal("has_a", 1, signs=[SIGN_POS], negated=True), [True, False, True]),
        (literal("contains", 0, 1), [False, True, False]),
        (literal("contains", 0, 1, signs=[SIGN_NEG, SIGN_POS]), [False, True, False]),
        (literal("contains", 0, 1, signs=[SIGN_ANY, SIGN_NEG]), [False, False, False]),
    ]
    for case, expected in cases:
        assert facts.holds(case).tolist() == expected


def test_equivalent_relations():
    assert equivalents("covers") == {
        ("covers", False),
        ("contains", False),
        ("covered_by", True),
        ("within", True),
    }
    assert equivalents("below_of") == {("above_of", True), ("below_of", False)}
    assert equivalents("top_left") == {("top_left", False)}


def test_only_the_chosen_sets_are_stated():
    facts = facts_of([BIG, SMALL], sets=["surrounding", "distance"])
    assert facts.relations == ["has_a", "close_to", "amid_x", "amid_y"]
