"""The native learner on facts with planted rules."""

import itertools
import math
import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corex.induction import learners
from corex.induction.examples import Examples
from corex.induction.problem import Problem
from corex.induction.search import Bits, Search
from corex.relations.counting import length
from corex.relations.facts import Facts
from corex.v1.common_pb2 import Decision
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Theory
from corex.verbalization.sentences import Wording


class World:
    """Concepts that are present at random, at random places."""

    def __init__(self, seed=0, images=300, concepts=12, rate=0.5):
        self.random = np.random.default_rng(seed)
        self.has = self.random.random((images, concepts)) < rate
        self.x, self.y = self.random.random((2, images, concepts))
        self.positive = np.ones_like(self.has)

    def facts(self):
        frame, a, b = np.nonzero(self.has[:, :, None] & self.has[:, None])
        x, y = (place[frame, a] - place[frame, b] for place in (self.x, self.y))
        bits = (a == b) + 2 * (y < 0) + 4 * (y > 0) + 8 * (x < 0) + 16 * (x > 0)
        names = ["has_a", "above_of", "below_of", "left_of", "right_of"]
        signs = self.positive[frame, a], self.positive[frame, b]
        return Facts(frame, a, b, *signs, bits.astype(np.uint64), names, len(self.has))

    def problem(self, decided):
        shard = self.facts(), np.arange(len(decided))
        return Problem(lambda: [shard], np.where(decided, 1.0, -1.0))

    def learn(self, decided, deadline=math.inf, **settings):
        defaults = {"learner": "native", "max_literals": 16}
        return learners.learn(
            self.problem(decided), LearnerSettings(**defaults | settings), deadline
        )

    def explained(self, theory):
        return np.any([self.facts().fires(rule) for rule in theory.rules], axis=0)


def words(theory):
    decision = Decision(target={"name": "x"})
    return {Wording(decision).sentence(rule).removeprefix("x, if ") for rule in theory.rules}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("flipped", [0, 0.03])
def test_planted_rules_come_back_exactly(seed, flipped):
    world = World(seed)
    has = world.has.T
    decided = (has[1] & has[2] & ~has[3]) | (has[7] & has[9])
    theory = world.learn(decided ^ (world.random.random(300) < flipped))
    assert words(theory) == {"c1 and c2 are present, and c3 is absent.", "c7 and c9 are present."}


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_relation_comes_back(seed):
    world = World(seed, rate=0.8)
    decided = world.has[:, [2, 5, 6]].all(1) & (world.y[:, 5] < world.y[:, 2])
    assert words(world.learn(decided)) == {"c5 is above c2, and c6 is present."}


@pytest.mark.parametrize("budget", [1, 16])
def test_a_relation_that_merely_goes_along_is_not_stated(budget):
    world = World()
    world.y[:, 2] = world.y[:, 5] + 1
    theory = world.learn(world.has[:, 2] & world.has[:, 5], max_literals=budget)
    assert {literal.relation for rule in theory.rules for literal in rule.literals} == {"has_a"}


def test_a_relation_that_only_echoes_another_concept_is_not_stated():
    world = World(rate=0.7)
    world.y[:, 2] = world.y[:, 5] + np.where(world.has[:, 8], 1, -1)
    decided = world.has[:, [2, 5, 8]].all(1)
    assert words(world.learn(decided)) == {"c2, c5 and c8 are present."}


def test_a_sign_that_hides_a_position_does_not_displace_the_relation():
    world = World(rate=1, concepts=4)
    above = world.y[:, 0] < world.y[:, 1]
    decided = above ^ (np.arange(300) < 2)
    world.positive[:, 0] = decided
    assert words(world.learn(decided)) == {"c0 is above c1."}


def test_a_sign_is_used_where_nothing_else_tells():
    world = World(rate=1, concepts=4)
    world.positive = world.random.random(world.has.shape) < 0.5
    assert words(world.learn(world.positive[:, 3])) == {"c3 speaks for x."}


def test_a_sign_joins_the_relation_that_names_its_concept():
    world = World(rate=1, concepts=4)
    world.positive = world.random.random(world.has.shape) < 0.5
    (rule,) = world.learn((world.x[:, 0] < world.x[:, 1]) & world.positive[:, 1]).rules
    assert len(rule.literals) == 1
    assert words(Theory(rules=[rule])) == {"c0 is left of c1, and c1 speaks for x."}


@pytest.mark.parametrize(("forbid", "gain"), [([], 0.15), (["at_least"], 0.05)])
def test_many_weak_concepts_are_described_within_the_budget_and_repeatably(forbid, gain):
    world, unseen = World(0, concepts=30, rate=0.3), World(1, 2000, 30, 0.3)
    weights = np.array([1, -1] * 15) / np.arange(12, 42)
    world.positive[:] = weights > 0
    theory = world.learn(world.has @ weights > 0.03, max_literals=12, forbid=forbid)
    assert length(theory.rules) <= 12
    assert (theory.rules[0].literals[0].relation == "at_least") != bool(forbid)
    truth = unseen.has @ weights > 0.03
    assert (unseen.explained(theory) == truth).mean() > max(truth.mean(), 1 - truth.mean()) + gain
    assert theory == world.learn(world.has @ weights > 0.03, max_literals=12, forbid=forbid)


def test_forbidding_a_concept_that_plays_no_part_changes_no_rule():
    world = World(0, concepts=31, rate=0.3)
    weights = np.array([0, *[1, -1] * 15]) / np.arange(1, 32)
    world.has[:, 0] = np.arange(300) < 8
    world.positive[:] = weights > 0
    decided = world.has @ weights > 0.03
    assert world.learn(decided, forbid=["c0"]) == world.learn(decided)


def test_no_rule_memorises_an_image():
    world = World()
    world.has[:, 11] = False
    world.has[:2, 11], world.has[:2, 0] = True, False
    assert words(world.learn(world.has[:, 0] | world.has[:, 11])) == {"c0 is present."}


@pytest.mark.parametrize("forbid", ["c5", "above_of", "below_of"])
def test_what_is_forbidden_is_not_said_in_any_form(forbid):
    world = World(rate=1, concepts=8)
    world.x[:, 3], world.x[:, 4] = world.y[:, 5], world.y[:, 2]
    world.x[:5, 3] = 2
    decided = world.y[:, 5] < world.y[:, 2]
    assert words(world.learn(decided)) == {"c5 is above c2."}
    assert words(world.learn(decided, forbid=[forbid])) == {"c3 is left of c4."}


def test_an_empty_theory_says_why():
    world = World(concepts=1)
    assert "too tight" in world.learn(world.has[:, 0], forbid=["c0"]).empty_reason
    world.has[:] = True
    assert "too few" in world.learn(np.arange(300) % 2 == 0).empty_reason
    world.has[:] = False
    assert "No concept" in world.learn(np.arange(300) % 2 == 0).empty_reason


def test_the_deadline_leaves_the_best_theory_so_far():
    world = World()
    decided = world.has[:, 0] | (world.has[:, 1] & world.has[:, 2] & world.has[:, 3])
    theory = world.learn(decided, deadline=0)
    assert theory.partial
    assert words(theory) == {"c0 is present."}
    assert not world.learn(decided).partial


def test_a_problem_holds_nothing_of_held_out_images_and_one_copy_of_the_others():
    facts = World(images=4, rate=1, concepts=1).facts()
    row, held_out = np.array([3, 0, 3, 1, 2]), np.array([0, 1, 0, 0, 1], bool)
    examples = Examples(row, row * 0, row, row, row + 10.0, row, held_out)
    problem = Problem.of(examples, [facts])
    assert (problem.margin.tolist(), problem.facts.frame.tolist()) == ([11, 13], [0, 1])


@pytest.mark.parametrize("require", [[], ["left_of"], ["left_of(c5, c2)"]])
def test_shards_are_learned_from_as_their_whole_is_and_never_held_together(require):
    world = World(rate=0.8, concepts=7)
    world.has[:, 6] = held_out = np.arange(300) % 3 == 0
    decided = world.has[:, [2, 5]].all(1) & (world.y[:, 5] < world.y[:, 2])
    index, facts = np.arange(300), world.facts()
    examples = Examples(index, index // 32, index % 32, index, decided - 0.5, index, held_out)
    alive = weakref.WeakValueDictionary()

    def read():
        for shard in range(10):
            assert len(alive) <= 1
            own = facts.select(facts.frame // 32 == shard)
            alive[shard] = own = replace(own, frame=own.frame % 32, frame_count=32)
            yield own

    problem = Problem.reading(examples, read)
    settings = LearnerSettings(learner="native", max_literals=16, require=require)
    theory = learners.learn(problem, settings, math.inf)
    assert "facts" not in vars(problem)
    for name in ("has", "x", "y", "positive"):
        setattr(world, name, getattr(world, name)[~held_out])
    assert theory == world.learn(decided[~held_out], require=require)
    assert "c5 is above c2" in words(theory).pop()


@given(st.integers(0, 10**6), st.integers(8, 150))
def test_the_search_is_no_worse_than_any_single_rule(seed, images):
    random = np.random.default_rng(seed)
    holds, decided = random.random((5, images)) < 0.6, random.random(images) < 0.5
    bits = Bits(decided)
    everything = bits.pack(np.ones(images, bool))
    costs, required = np.full(5, 0.5), np.zeros((0, 5), bool)
    search = Search(bits.pack(holds), bits.boundary, everything, costs, 2, math.inf, required)

    def score(theory):
        fired = np.any([holds[list(rule)].all(0) for rule in theory] or [~holds[0] & holds[0]], 0)
        return np.where(decided, 1, -1) @ fired - 0.5 * sum(map(len, theory))

    found = search.best_theory()
    single_rules = [[rule] for size in (1, 2) for rule in itertools.combinations(range(5), size)]
    assert search._score(found) == score(found)
    assert score(found) >= max(map(score, [[], *single_rules]))
