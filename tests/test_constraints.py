"""Forbidding and requiring, and learning again from a saved run."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corex
from corex.induction.constraints import parse_constraints
from tests import toys
from tests.test_cli import corex as cli
from tests.test_learner import World, words


def texts(run):
    return {rule["text"] for rule in run.rules}


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("c01, above_of", ["c1", "above_of"]),
        ("layer3.1:c7", ["layer3.1:c7"]),
        ("above_of( c1 ,neg(c2) ), not c3", ["above_of(c1, neg(c2))", "not has_a(c3)"]),
        ("pos(c1)", ["has_a(pos(c1))"]),
        (r"\+ has_a(A, concept(c4, _)).", ["not has_a(c4)"]),
        ("left_of(A, concept('a.b:c1', pos), concept(c2, _)),", ["left_of(pos(a.b:c1), c2)"]),
    ],
)
def test_constraints_are_read_as_people_and_theory_pl_write_them(text, spelled):
    assert list(map(str, parse_constraints(text))) == spelled
    assert parse_constraints(spelled) == parse_constraints(text)


@pytest.mark.parametrize("text", ["above_of(c1", "Above", "has_a(red)", "c1)", "pos()", "(" * 9999])
def test_what_is_no_constraint_is_refused(text):
    with pytest.raises(corex.InputError, match="is no constraint"):
        parse_constraints(text)


def test_forbidding_one_literal_leaves_its_relation_and_its_concepts():
    world = World(rate=1, concepts=8)
    world.x[:, 5], world.x[:, 2] = world.y[:, 5], world.y[:, 2]
    decided = (world.y[:, 5] < world.y[:, 2]) & (world.y[:, 0] < world.y[:, 1])
    for literal in ("above_of(c5, c2)", "below_of(c2, c5)"):
        (rule,) = words(world.learn(decided, forbid=[literal]))
        assert rule == "c0 is above c1, and c5 is left of c2."


def test_forbidding_one_sign_leaves_the_other():
    world = World(rate=0.8, concepts=5)
    assert words(world.learn(world.has[:, 0], forbid=["neg(c0)"])) == {"c0 speaks for x."}
    decided = world.has[:, [1, 2]].all(1) & (world.y[:, 1] < world.y[:, 2])
    theory = world.learn(decided, forbid=["above_of(neg(c1), c2)"], require=["above_of(c1, c2)"])
    assert words(theory) == {"c1 is above c2, and c1 speaks for x."}


def test_a_requirement_and_a_ban_on_one_of_its_signs_agree(vote_run):
    run = corex.relearn(vote_run, require="has_a(c0)", forbid="neg(c0)")
    assert texts(run) == {"yes, if c0 speaks for yes."}


CHOICES = ["c1", "c6", "above_of", "left_of", "left_of(c2, c3)", "has_a(c4)", "not has_a(c5)"]


@settings(max_examples=15)
@given(
    st.integers(0, 99),
    st.sampled_from(["native", "probabilistic"]),
    st.permutations(CHOICES).map(lambda order: (order[:2], order[2:4])),
)
def test_every_rule_keeps_to_the_constraints(seed, learner, constraints):
    forbid, require = constraints
    world = World(seed, images=200, concepts=8, rate=0.8)
    decided = (world.has[:, 1] & (world.y[:, 6] < world.y[:, 4])) | (world.x[:, 2] < world.x[:, 3])
    theory = world.learn(decided, learner=learner, forbid=forbid, require=require)
    mirrors = {"below_of": "above_of", "right_of": "left_of"}
    for rule in theory.rules:
        named, implied = set(), set()
        for literal in rule.literals:
            relation = mirrors.get(literal.relation, literal.relation)
            concepts = literal.concepts[:: -1 if literal.relation in mirrors else 1]
            named |= {
                *concepts,
                relation,
                f"{'not ' * literal.negated}{relation}({', '.join(concepts)})",
            }
            implied |= {f"has_a({name})" for name in concepts if not literal.negated}
        assert named.isdisjoint(forbid)
        assert (named | implied).issuperset(require)
    assert theory.rules or "too tight" in theory.empty_reason


def test_a_requirement_leaves_the_rest_of_the_rule_to_the_learner():
    world = World()
    decided = (world.has[:, 1] & world.has[:, 2]) | (world.has[:, 7] & world.has[:, 9])
    assert "c7 and c9 are present." in words(world.learn(decided, require=["has_a(c7)"]))


def test_learning_again_says_what_changed_and_counts_the_tries(vote_run, tmp_path):
    before = corex.Run.load(vote_run)
    assert texts(before) == {"yes, if c0 is present.", "yes, if c1 and c2 are present."}
    done = cli("relearn", vote_run, "--forbid", "c0", "--out", tmp_path / "second", "--json")
    result = json.loads(done.stdout)
    assert (before.result["tries"], result["tries"]) == (1, 2)
    assert result["changes"]["removed"] == ["yes, if c0 is present."]
    assert result["changes"]["added"] == ["yes, if c3 is present."]
    assert (result["changes"]["kept"], result["changes"]["lost"]) == (1, [])

    # The run's folder carries the tries to a store that has seen none of them.
    third = corex.relearn(tmp_path / "second", require="has_a(c1)", store=tmp_path / "elsewhere")
    assert list(third.settings.learner.forbid) == ["c0"]
    changes, images = third.result["changes"], third.result["images"]
    lost = [image["path"] for image in images if image["model"] and not image["explainer"]]
    assert changes["lost"] == lost
    assert {path.partition("_")[2] for path in lost} == {"r.png", "rb.png", "br.png"}
    assert (changes["before"]["covered"], changes["after"]["covered"]) == (70, 70 - len(lost))
    assert (
        changes["after"]["held_out"] == third.fidelity["held_out"] < changes["before"]["held_out"]
    )
    assert third.result["tries"] == 3
    assert "3 choices of settings" in repr(third)
    assert "What changed" in third.report

    back = corex.relearn(third, allow=["c0", "has_a(c1)"])
    assert (texts(back), back.result["tries"]) == (texts(before), 3)


def test_tries_from_one_starting_run_and_from_explain_add_up(vote_run, votes):
    for concept in ("c3", "c4"):
        corex.relearn(vote_run, forbid=concept)
    corex.relearn(vote_run, time_limit=61)  # the first run again
    explain = {"target": "yes", "contrast": "no", "verify": "none"}
    assert corex.explain(toys.Vote(), votes, **explain, concepts=4).result["tries"] == 4
    assert corex.explain(toys.Vote(), votes, **explain, seed=1).result["tries"] == 1


def test_learning_again_equals_explaining_with_the_constraint(vote_run, votes):
    again = corex.relearn(vote_run, forbid=["c0", "c1"], verify="all", out=vote_run)
    direct = corex.explain(toys.Vote(), votes, target="yes", contrast="no", forbid="c1,c0")
    for key in ("rules", "fidelity", "images", "settings"):
        assert again.result[key] == direct.result[key] == corex.Run.load(vote_run).result[key]
    assert corex.ablate(vote_run)["f1"] == corex.ablate(direct)["f1"]


def test_questions_that_need_no_model_import_no_torch(vote_run, tmp_path):
    code = """if True:
        import sys, corex
        run = corex.relearn(sys.argv[1], forbid="c0")
        corex.why(run, run.result["images"][0]["path"]), corex.describe_concepts(run)
        corex.name_concepts(run, {"c1": "green"}), corex.export(run, "a")
        corex.rating_sheet(run, "b")
        sys.exit("torch" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code, vote_run], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--forbid c9", "no concept c9"),
        ("--require near", "nor one of this run's relations"),
        ("--forbid above_of(c1)", "needs 2 concepts"),
        ("--forbid c1 --require left_of(c1,c2)", "both required and forbidden"),
        ("--forbid below_of --require above_of", "both required and forbidden"),
        ("--allow c1", "is no constraint of this run"),
        ("--max-literals 0", "from 1 to 256"),
        ("--domain nowhere.pl", "cannot be read"),
    ],
)
def test_bad_constraints_exit_2(arguments, message, vote_run):
    done = cli("relearn", vote_run, *arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_evidence_that_is_missing_damaged_or_another_run_s_is_refused(vote_run, red_run):
    file = vote_run / "evidence.zip"
    whole = file.read_bytes()
    flipped = bytes(byte ^ (index % 999 == 998) for index, byte in enumerate(whole[:-2000]))
    for content in (b"", whole[: len(whole) // 2], flipped + whole[-2000:]):
        file.write_bytes(content)
        with pytest.raises(corex.InputError, match="missing or damaged"):
            corex.relearn(vote_run)
    shutil.copy(red_run / "evidence.zip", file)
    with pytest.raises(corex.InputError, match="does not fit the settings"):
        corex.relearn(vote_run)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD])
def test_damaged_evidence_is_refused_however_it_was_packed(vote_run, method):
    with zipfile.ZipFile(file := vote_run / "evidence.zip", "w", method) as archive:
        archive.writestr("study.binpb", bytes(range(256)) * 9)
    packed = file.read_bytes()
    file.write_bytes(packed[:45] + b"\xff" * 30 + packed[75:])
    with pytest.raises(corex.InputError, match="missing or damaged"):
        corex.relearn(vote_run)
