"""`corex diff`, on models whose channels are known."""

import json
import shutil

import pytest

import corex
from tests import batch_models, toys
from tests.batch_models import permuted
from tests.test_cli import corex as command

RED = {"target": "red", "contrast": "plain", "relations": "none", "sample": 5}
QUICK = RED | {"verify": "none"}


def partners(found):
    return {own["a"]: own["b"] for own in found["matches"]}


def alone(found, *kinds):
    return [own for kind in kinds for side in ("only_a", "only_b") for own in found[kind][side]]


def test_a_run_equals_itself(red_run):
    found = json.loads(command("diff", red_run, red_run, "--json").stdout)
    assert (found["matched_by"], found["settings"], found["notes"]) == ("number", {}, [])
    assert alone(found, "rules", "concepts", "relations", "shortcuts") == found["verdicts"] == []
    assert (len(found["rules"]["both"]), found["images"]["rules_differ"]) == (1, [])


def test_permuted_channels_are_found_again_among_their_copies(saved_vote_run, votes, tmp_path):
    order = [6, 2, 0, 5, 1, 3, 8, 4, 7]
    renamed = shutil.copytree(votes, tmp_path / "renamed")
    for file in list(renamed.glob("*/*")):
        file.rename(file.with_name(f"copy of {file.name[::-1]}.png"))
    options = {"target": "yes", "contrast": "no", "relations": "none", "verify": "none"}
    other = corex.explain(permuted(toys.Vote(), order), renamed, **options)
    found = corex.diff(saved_vote_run, other).result
    assert {"c0", "c1", "c2"} <= partners(found).keys()
    assert all(b == f"c{order.index(int(a[1:]))}" for a, b in partners(found).items())
    assert min(own["score"] for own in found["matches"]) > 0.99
    assert alone(found, "rules", "concepts") == []
    assert (found["images"]["shared"], found["images"]["models_differ"]) == (98, [])


def test_one_number_is_not_one_concept(red_run, squares, tmp_path):
    # Both models' rules say c0, which finds red in one and green in the other.
    corex.explain(permuted(batch_models.green(), [1, 0, 2]), squares, **QUICK, out=tmp_path / "b")
    found = corex.diff(red_run, tmp_path / "b").result
    rule = ["red, if c0 is present."]
    assert found["rules"] == {"both": [], "only_a": rule, "only_b": rule}
    assert partners(found) == {"c0": "c1", "c1": "c0"}
    first, second = (corex.Run.load(own).result["images"] for own in (red_run, tmp_path / "b"))
    differing = [x["path"] for x, y in zip(first, second, strict=True) if x["model"] != y["model"]]
    assert [own["a"]["path"] for own in found["images"]["models_differ"]] == differing
    text = command("diff", red_run, tmp_path / "b").stdout
    assert "c0 of A is c1 of B: score 1.00" in text
    assert f"The rules decide differently on {len(differing)}." in text


def test_a_relation_equals_its_mirror(tmp_path):
    images = toys.draw_stacks(tmp_path / "stacks", 40)
    options = {"target": "over=1", "relations": "alignment", "verify": "none"}
    first = corex.explain(toys.RedAboveBlue(), images, **options)
    second = corex.explain(permuted(toys.RedAboveBlue(), [1, 2, 0]), images, **options, forbid="c0")
    second.rules[0]["literals"] = [{"relation": "below_of", "concepts": ["c1", "c2"]}]
    found = corex.diff(first, second).result
    assert found["relations"]["both"] == [{"a": "above_of(c0, c2)", "b": "below_of(c1, c2)"}]
    assert (len(found["rules"]["both"]), alone(found, "rules", "relations")) == (1, [])
    assert found["settings"] == {"forbid": {"a": None, "b": ["c0"]}}


def test_a_shortcut_goes_or_stays(tmp_path):
    images = toys.draw_stamped(tmp_path / "stamped", 40)
    models = toys.Gullible(), toys.Gullible(stamp=0.0), permuted(toys.Gullible(), [3, 0, 1, 2])
    gullible, cured, renumbered = (corex.explain(model, images, **RED) for model in models)
    went, stayed = (corex.diff(gullible, own).result["shortcuts"] for own in (cured, renumbered))
    assert ([own["concepts"] for own in went["only_a"]], went["both"]) == ([["c3"]], [])
    assert [(x["a"]["concepts"], x["b"]["concepts"]) for x in stayed["both"]] == [(["c3"], ["c0"])]
    assert "Shortcuts\n  Only in B: c3. " in repr(corex.diff(cured, gullible))


def test_a_changed_verdict_is_shown(red_run, tmp_path):
    run = corex.Run.load(red_run)
    archive = run.archive()
    archive.study.verification.concepts[0].verdict = "unclear"
    doubted = corex.Run(run.result, run.prolog, run.report, run.network_bytes, lambda: archive)
    assert "c0 is confirmed in A, and c0 is unclear in B" in repr(corex.diff(red_run, doubted))


def test_another_input_size_is_matched_by_path_if_the_images_look_alike(red_run, squares, tmp_path):
    options = QUICK | {"size": 48}
    model, others = (
        permuted(toys.RedDetector(), [2, 0, 1]),
        toys.draw_squares(tmp_path / "o", 40, 1),
    )
    found = corex.diff(red_run, corex.explain(model, squares, **options)).result
    assert (found["images"]["matched_by"], partners(found)) == ("path", {"c0": "c1"})
    assert (found["shortcuts"], {*found["settings"]}) == (
        None,
        {"input", *QUICK} - {"target", "contrast"},
    )

    found = corex.diff(red_run, corex.explain(toys.RedDetector(), others, **options)).result
    assert (found["matched_by"], found["rules"]["both"]) == (None, [])
    assert (found["images"]["shared"], found["images"]["models_differ"]) == (0, None)
    assert found["unmatched"] == {"a": ["c0"], "b": ["c0"]}
    assert "cannot be matched" in found["notes"][0]


def test_different_decisions_share_no_rule(red_run, squares):
    other = corex.explain(toys.RedDetector(), squares, target="red", verify="none")
    found = corex.diff(red_run, other).result
    assert "different decisions" in found["notes"][0]
    assert (found["rules"]["both"], found["images"]["rules_differ"]) == ([], None)
    assert found["concepts"]["both"] == [{"a": "c0", "b": "c0"}]


@pytest.mark.parametrize("lacking", ["result.json", "evidence.zip"])
def test_an_incomplete_run_is_bad_input(red_run, vote_run, lacking):
    (vote_run / lacking).unlink()
    done = command("diff", red_run, vote_run)
    assert (done.exit_code, str(vote_run) in done.stderr) == (2, True)
