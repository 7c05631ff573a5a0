"""Counting rules, and the trade between length and fidelity."""

import json

import numpy as np
import pytest

import corex
from corex.relations.counting import length
from corex.v1.common_pb2 import Decision
from corex.verbalization.sentences import Wording
from tests.test_cli import corex as cli
from tests.test_learner import World, words


def tallied(seed):
    """Decided by c1 to c5, less c6 to c8."""
    world = World(seed, images=500, concepts=20, rate=0.4)
    world.positive[:, 6:9] = False
    return world, world.has[:, 1:6].sum(1) - world.has[:, 6:9].sum(1) >= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_count_comes_back_exactly(seed):
    world, decided = tallied(seed)
    theory = world.learn(decided)
    assert words(theory) == {
        "at least 4 of these 8 conditions hold (c1 present, c2 present, c3 present, c4 present, "
        "c5 present, c6 absent, c7 absent, c8 absent)."
    }
    assert np.array_equal(world.explained(theory), decided)
    german = Wording(Decision(target={"name": "x"}), "de").sentence(theory.rules[0])
    assert german.startswith("x, wenn mindestens 4 dieser 8 Bedingungen gelten (c1 vorhanden, ")


def test_a_count_keeps_to_the_constraints():
    world, decided = tallied(0)
    (rule,) = world.learn(decided, forbid=["c2", "not c7"]).rules
    assert {"c1", "c8"} <= set(rule.literals[0].concepts)
    assert not {"c2", "c7"} & set(rule.literals[0].concepts)
    for rule in world.learn(decided, require=["c3"]).rules:
        assert ["c3"] in [literal.concepts for literal in rule.literals]


def test_a_count_can_be_required_where_a_short_theory_fits():
    world = World()
    decided = world.has[:, :2].all(1) | world.has[:, 2:4].all(1)
    assert words(world.learn(decided)) == {"c0 and c1 are present.", "c2 and c3 are present."}
    assert words(world.learn(decided, require=["at_least"])) == {
        "at least 3 of these 4 conditions hold (c0 present, c1 present, c2 present, c3 present)."
    }


def test_the_lengths_foretell_fidelity_on_new_images_and_a_tolerance_picks_one():
    (world, decided), (unseen, truth) = tallied(0), tallied(1)
    lengths = world.learn(decided).lengths
    assert [own.literals for own in lengths] == [1, 2, 4, 8]
    for own in lengths:
        theory = world.learn(decided, max_literals=own.literals)
        assert (unseen.explained(theory) == truth).mean() == pytest.approx(own.fidelity, abs=0.06)
    gap = lengths[3].fidelity - lengths[2].fidelity
    assert length(world.learn(decided, tolerance=gap + 0.001).rules) == 4
    assert length(world.learn(decided, tolerance=gap - 0.001).rules) == 8


def counting(run, **literal):
    result = json.loads((run / "result.json").read_text())
    result["rules"] = [{"literals": [{"relation": "at_least", **literal}]}]
    (run / "result.json").write_text(json.dumps(result))
    return run


def test_why_counts_what_an_image_has_and_lacks(vote_run):
    counting(vote_run, count=2, concepts=["c0", "c1", "c2"], absent=[False, False, True])
    paths = {
        image["path"].split("_")[1]: image["path"]
        for image in corex.Run.load(vote_run).result["images"]
    }
    red, blue = (corex.why(vote_run, paths[name], prove=True) for name in ("r.png", "b.png"))
    assert red["text"][1] == (
        "Rule 1 holds, because 2 of its 3 conditions hold (c0 present, c2 absent), and it needs 2."
    )
    assert blue["text"][2] == (
        "It fails, because it needs 2 more of these conditions (c0 present, c1 present, c2 absent)."
    )
    assert (red["proof"]["proved"], blue["proof"]["proved"]) == (True, False)
    assert [step["holds"] for step in red["proof"]["steps"][-3:]] == [True, False, True]


def test_a_count_is_written_as_it_is_read(vote_run):
    counting(vote_run, count=2, concepts=["c0", "c1", "c2"])
    (rule,) = corex.name_concepts(vote_run, {"c0": "<red>"}).rules
    assert rule["literals"] == [
        {
            "relation": "at_least",
            "count": 2,
            "concepts": ["c0", "c1", "c2"],
            "signs": ["any"] * 3,
            "absent": [False] * 3,
            "negated": False,
        }
    ]
    assert "<red>" in rule["text"]
    assert "<red>" not in (vote_run / "report.html").read_text()


@pytest.mark.parametrize("wrong", [{}, {"count": 0}, {"count": 3}, {"count": 1, "absent": [True]}])
def test_a_count_that_does_not_fit_is_refused(vote_run, wrong):
    with pytest.raises(corex.InputError, match="a count from 1"):
        corex.Run.load(counting(vote_run, concepts=["c0", "c1"], **wrong))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--tolerance", "1"], "from 0 to below 1"),
        (["--tolerance", "nan"], "from 0 to below 1"),
        (["--tolerance", "0.1", "--learner", "probabilistic"], "Only the native"),
        (["--require", "at_least,c0"], "nothing else can be required"),
        (["--require", "at_least", "--forbid", "at_least"], "both required and forbidden"),
    ],
)
def test_options_that_cannot_be_kept_are_refused(vote_run, options, cause):
    answer = cli("relearn", vote_run, *options)
    assert answer.exit_code == 2
    assert cause in answer.stderr
