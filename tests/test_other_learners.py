"""The probabilistic learner, Aleph and Popper."""

import math
import os
import time

import numpy as np
import psutil
import pytest

import corex
from corex.errors import MissingProgramError
from corex.induction import outside
from corex.induction.constraints import Constraints
from corex.induction.learners import aleph, popper
from corex.induction.theories import probability
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import SIGN_NEG, SIGN_POS, Rule, Theory
from tests import toys
from tests.test_learner import World, words
from tests.test_prolog import swipl
from tests.test_relations import literal

OUTSIDE = [
    pytest.param(name, marks=pytest.mark.skipif(not os.environ.get(own), reason=f"needs {own}"))
    for own, names in (
        ("COREX_ALEPH", ("aleph", "aleph-strict")),
        ("COREX_POPPER", ("popper", "popper-b")),
    )
    for name in names
]


def task_of(world, decided, **settings):
    constraints = Constraints.of(LearnerSettings(**settings))
    return outside.Task(world.facts(), decided, np.ones_like(decided), constraints)


@pytest.mark.parametrize("seed", range(3))
def test_planted_weights_come_back(seed):
    world = World(seed, images=3000, concepts=8, rate=0.4)
    has = world.has.T
    chance = 1 - 0.95 * (1 - 0.9 * has[1]) * (1 - 0.4 * has[2]) * (1 - 0.8 * (has[3] & has[4]))
    theory = world.learn(world.random.random(3000) < chance, learner="probabilistic")
    weights = {
        tuple(x.concepts[0] for x in rule.literals): rule.weight
        for rule in theory.rules
        if rule.weight > 0.15
    }
    assert weights == pytest.approx({("c1",): 0.9, ("c2",): 0.4, ("c3", "c4"): 0.8}, abs=0.07)
    fired = np.array([world.facts().fires(rule) for rule in theory.rules]).T
    assert abs(probability(theory, fired) - chance).mean() < 0.03
    assert sum(len(rule.literals) for rule in theory.rules) <= 16


def test_a_weighted_run_keeps_its_weights(vote_run, votes):
    run = corex.relearn(vote_run, learner="probabilistic", out=vote_run)
    assert corex.Run.load(vote_run).theory == run.theory
    assert (
        run.rules[0]["text"]
        == f"yes, with probability {run.rules[0]['weight']:.3g}, if c0 is present."
    )
    chances = [image["probability"] for image in run.result["images"]]
    assert [image["probability"] for image in corex.apply(vote_run, votes)["images"]] == chances
    answer = corex.why(vote_run, run.result["images"][-1]["path"], prove=True)
    assert (answer["probability"], answer["proof"]["proved"]) == (chances[-1], True)


def test_the_files_for_aleph_and_popper_state_the_facts_and_nothing_forbidden(tmp_path):
    world = World(images=60, concepts=4, rate=0.8)
    world.positive[:, 2] = False
    decided = world.has[:, 0]
    task = task_of(world, decided, forbid=["c3", "left_of"])
    above = np.flatnonzero(world.has[:, 1] & world.has[:, 2] & (world.y[:, 1] < world.y[:, 2]))
    ours = aleph.task_files(task, task.tables(1), {"noise": 2})
    theirs = popper.task_files(task, concepts_first=True)
    assert ours["task.f"].split() == [f"target(i{k})." for k in np.flatnonzero(decided)]
    assert (
        theirs["exs.pl"].count("neg(target(") == ours["task.n"].count("target") == (~decided).sum()
    )
    assert ":- set(noise, 2)." in ours["task.b"]
    assert ":- modeb(*, is_above_of(+image, #concept, #concept))." in ours["task.b"]
    assert "direction(c1_pos,(in,out))." in theirs["bias.pl"]
    assert "direction(c1_pos,(in,in))." in popper.task_files(task, concepts_first=False)["bias.pl"]
    for text, goal in (
        (ours["task.b"], "is_above_of(I, c1_pos, c2_neg)"),
        (theirs["bk.pl"], "(c1_pos(I, A), c2_neg(I, B), is_above_of(I, A, B))"),
    ):
        assert not [word for word in ("c3_", "left_of", "right_of") if word in text]
        facts = [line for line in text.splitlines() if not line.startswith(":-")]
        (tmp_path / "facts.pl").write_text("\n".join(facts))
        assert swipl(f"forall({goal}, writeln(I))", tmp_path / "facts.pl") == [
            f"i{k}" for k in above
        ]


def test_their_logs_are_read_even_when_cut_off():
    task = task_of(World(images=9), np.ones(9, bool))
    relation = literal("above_of", 1, 2, signs=[SIGN_POS, SIGN_NEG])
    presence = [literal("has_a", c, signs=[s]) for c, s in ((1, SIGN_POS), (2, SIGN_NEG))]
    log = """[found clause]\ntarget(A) :-\n   is_has_a(A,c9_pos).\n[best clause]\ntarget(i3).
        [best clause]\ntarget(A) :-\n   is_has_a(A,c1_pos), is_above_of(A,c1_pos,\n c2_neg).
        [pos cover = 5 neg cover = 0]\n[best clause]\ntarget(A) :-\n   is_has_a(A,c7_pos), is_ab"""
    assert aleph.read_rules(log, task) == [[presence[0], relation]]
    stars = "*" * 20
    log = f"""1.0s New best hypothesis:\n1.0s target(V0):- c9_pos(V0,V1).\n1.0s {stars}
        2.0s New best hypothesis:\n2.0s tp:5 fn:0 tn:4 fp:0 size:4 mdl:4
        2.0s target(V0):- c1_pos(V0,V2),is_above_of(V0,V2,V1),c2_neg(V0,V1).
        2.0s target(V0):- c1_pos(V0,V2),is_above_of(V0,V2,V1).\n2.0s {stars}
        3.0s New best hypothesis:\n3.0s target(V0):- c7_pos(V0,V1).\n"""
    assert popper.read_rules(log, task) == [[presence[0], relation, presence[1]]]


def test_an_outside_theory_is_held_to_our_limits():
    world = World()
    world.has[:, 11] = np.arange(300) < 2
    decided = world.has[:, 0] | (world.has[:, 1] & world.has[:, 2]) | world.has[:, 11]
    found = [[literal("has_a", c) for c in rule] for rule in ((11,), (1, 2), (0,))]
    problem = world.problem(decided)

    def learn(**settings):
        return outside.learn(
            lambda *_: (found, False), problem, LearnerSettings(**settings), math.inf
        )

    assert words(learn(max_literals=9)) == {"c0 is present.", "c1 and c2 are present."}
    assert learn(max_literals=2) == Theory(rules=[Rule(literals=found[2])], dropped_rules=1)
    assert words(learn(max_literals=9, forbid=["c0"])) == {"c1 and c2 are present."}


@pytest.mark.parametrize(("limit", "words"), [("MAX_PAIRS", "pairs"), ("MAX_FACTS", "facts")])
def test_too_much_for_an_outside_learner_is_refused(limit, words, monkeypatch):
    monkeypatch.setattr(outside, limit, 5000)
    world = World()
    with pytest.raises(corex.InputError, match=f"at most 5,000 {words}"):
        world.learn(world.has[:, 0], learner="aleph")


@pytest.mark.parametrize("learner", ["aleph", "popper"])
def test_a_missing_program_is_refused_before_any_concept_is_found(
    learner, votes, store, monkeypatch
):
    monkeypatch.delenv(f"COREX_{learner.upper()}", raising=False)
    with pytest.raises(MissingProgramError, match=f"COREX_{learner.upper()} names no file"):
        corex.explain(toys.Vote(), votes, target="yes", learner=learner)
    assert not list(store.glob("results/find_concepts*"))


def test_a_program_that_hangs_is_killed_and_one_that_fails_is_named(
    vote_run, tmp_path, monkeypatch
):
    monkeypatch.setenv("COREX_ALEPH", str(tmp_path / "aleph.pl"))
    (tmp_path / "aleph.pl").write_text(
        "read_all(_).\n"
        "induce :- format('[best clause]~ntarget(A) :- is_has_a(A,c0_pos).~n'), repeat, fail."
    )
    before = psutil.Process().children()
    run = corex.relearn(vote_run, learner="aleph", time_limit=3)
    assert (run.result["partial"], run.rules[0]["text"]) == (True, "yes, if c0 speaks for yes.")
    assert psutil.Process().children() == before
    (tmp_path / "aleph.pl").write_text("something(else).")
    with pytest.raises(MissingProgramError, match=r"Aleph failed.*read_all"):
        corex.relearn(vote_run, learner="aleph")


@pytest.mark.parametrize("learner", OUTSIDE)
def test_the_real_programs_find_a_planted_relation_and_keep_to_constraints(learner):
    world = World(images=120, concepts=4, rate=0.9)
    decided = world.has[:, [1, 2]].all(1) & (world.y[:, 1] < world.y[:, 2])

    def learn(**constraints):
        return world.learn(decided, time.monotonic() + 15, learner=learner, **constraints)

    assert (world.explained(learn()) == decided).all()
    rules = learn(forbid=["above_of(c1, c2)"], require=["c3"]).rules
    for rule in rules:
        assert any("c3" in own.concepts for own in rule.literals)
        assert ("above_of", ["c1", "c2"]) not in [(x.relation, x.concepts) for x in rule.literals]
    assert (world.explained(learn(require=["has_a(c3)"])) == decided & world.has[:, 3]).all()


@pytest.mark.parametrize("learner", OUTSIDE[::2])
def test_the_real_programs_give_a_run_like_any_other(learner, vote_run):
    run = corex.relearn(vote_run, learner=learner, forbid="c3,c4,c5", time_limit=20)
    assert run.fidelity["held_out"] == 1
    assert corex.ablate(run)["f1"]["rule_and_irrelevant"] == 0
