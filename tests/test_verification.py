"""Verdicts on models whose reasons are known, and the theories that follow from them."""

import json
import shutil

import numpy as np
import pytest
import torch
from torch import nn

import corex
from tests import toys
from tests.test_cli import corex as command

ABOVE = "over, if c0 is above c2."


class RedAndBlue(nn.Module):
    """Needs both colours, and cannot see where they are."""

    def __init__(self):
        super().__init__()
        self.features, self.both = toys.colour_detectors(), nn.Linear(3, 1)
        self.both.weight.data, self.both.bias.data = (
            torch.tensor([[100.0, 0, 100]]),
            -4 * torch.ones(1),
        )

    def forward(self, x):
        return self.both(self.features(x).mean((2, 3)))


def explain(model, images, **options):
    return corex.explain(model, images, target="over=1", contrast="under=0", **options)


def verdicts(found, kind="relations"):
    return {(own["relation"], *own["concepts"]): own["verdict"] for own in found[kind]}


def texts(rules):
    return [rule["text"] for rule in rules]


def with_rules(folder, *rules):
    """Each literal is a relation, its concepts and their signs."""
    result = json.loads((folder / "result.json").read_text())
    keys = "relation", "concepts", "signs"
    result["rules"] = [
        {"literals": [dict(zip(keys, x, strict=True)) for x in own]} for own in rules
    ]
    (folder / "result.json").write_text(json.dumps(result))
    return folder


@pytest.fixture(scope="module")
def stacks(tmp_path_factory):
    return toys.draw_stacks(tmp_path_factory.mktemp("stacks"), 80)


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """Where both colours are, red happens to be above blue."""
    folder, random = tmp_path_factory.mktemp("pairs"), np.random.default_rng(0)
    for number in range(80):
        colours = (0, 2) if number % 2 else (number % 4,)
        pixels = toys.square_image(random, colours)
        toys.save(pixels, folder / ("under", "over")[number % 2] / f"{number}.png")
    return folder


def test_a_relation_that_the_model_reads_is_confirmed(stacks):
    run = explain(toys.RedAboveBlue(), stacks)
    (confirmed,) = (own for own in run.verification["relations"] if own["verdict"] == "confirmed")
    assert (texts(run.rules), confirmed["relation"], confirmed["images"]) == (
        [ABOVE],
        "above_of",
        16,
    )
    assert 0.5 < confirmed["interval"][0] < confirmed["effect"] < confirmed["interval"][1]
    assert confirmed["flips"] > 0.8 > confirmed["control_flips"] == 0
    assert run.verification["shortcuts"] == []


def test_a_layout_that_only_goes_along_is_incidental(pairs):
    run = explain(RedAndBlue(), pairs)
    assert texts(run.rules) == ["over, if c0 and c2 are present."]
    assert verdicts(run.verification)["above_of", "c0", "c2"] == "incidental"
    assert "confirmed" not in verdicts(run.verification).values()
    assert set(verdicts(run.verification, "concepts").values()) == {"confirmed"}


def test_an_incidental_relation_becomes_presence(pairs, tmp_path):
    explain(RedAndBlue(), pairs, out=tmp_path / "run")
    with_rules(tmp_path / "run", [("below_of", ["c2", "c0"], ["any", "pos"])])
    found = corex.verify(tmp_path / "run", out=tmp_path / "revised")
    assert texts(found["rules"]) == ["over, if c2 is present, and c0 speaks for over."]
    revised = corex.Run.load(tmp_path / "revised")
    assert "Incidental, and so taken out of the rules: below_of(c2, c0)." in revised.report
    assert corex.verify(revised) == found


def test_a_required_relation_stays_though_it_is_incidental(pairs):
    run = explain(RedAndBlue(), pairs, require="above_of")
    assert texts(run.rules) == [ABOVE]
    assert "needed by its rule or the constraints" in run.result["notes"][0]


def test_the_rewritten_theory_keeps_to_the_limit_and_is_the_one_scored(pairs, tmp_path):
    explain(RedAndBlue(), pairs, max_literals=1, out=tmp_path / "run")
    with_rules(tmp_path / "run", [("above_of", ["c0", "c2"], ["any", "any"])])
    found = corex.verify(tmp_path / "run", out=tmp_path / "revised")
    assert [own["relation"] for own in found["rules"][0]["literals"]] == ["has_a"]
    images = corex.apply(tmp_path / "revised", pairs)["images"]
    splits = corex.Run.load(tmp_path / "run").result["images"]
    agree = [
        own["model"] == own["explainer"]
        for own, split in zip(images, splits, strict=True)
        if split["split"] == "held_out"
    ]
    assert found["fidelity"]["held_out"] == np.mean(agree) < 1


def test_a_confirmed_relation_replaces_the_signs_that_hid_it(stacks, tmp_path):
    explain(toys.RedAboveBlue(), stacks, out=tmp_path / "run")
    with_rules(tmp_path / "run", [("has_a", ["c0"], ["pos"])])
    assert texts(corex.verify(tmp_path / "run")["rules"]) == [ABOVE]


def test_a_forbidden_relation_is_not_stated(stacks):
    run = explain(toys.RedAboveBlue(), stacks, forbid="above_of")
    assert verdicts(run.verification)["above_of", "c0", "c2"] == "confirmed"
    assert "is above" not in " ".join(texts(run.rules))


def test_the_place_of_one_part_confirms_no_relation(stacks, tmp_path):
    model = toys.RedAboveBlue()
    model.fc.weight.data.view(3, -1)[2] = 1e-3
    explain(model, stacks, out=tmp_path / "run")
    with_rules(tmp_path / "run", [("above_of", ["c0", "c2"], ["any", "any"])])
    assert "confirmed" not in verdicts(corex.verify(tmp_path / "run")).values()


def test_a_concept_that_the_model_hardly_uses_is_incidental(squares, tmp_path):
    model, run = toys.RedDetector(), tmp_path / "run"
    model.fc.weight.data[1, 2] = 0.5
    corex.explain(model, squares, target="red", contrast="plain", out=run)
    with_rules(run, [("has_a", ["c0"], ["any"]), ("has_a", ["c2"], ["any"])])
    found = corex.verify(run, out=run)
    assert verdicts(found, "concepts") == {
        ("has_a", "c0"): "confirmed",
        ("has_a", "c2"): "incidental",
    }
    # The margin is 100 times the mean of c0, less 0.7, and erasing the square takes all of c0.
    margins = [own["margin"] for own in corex.Run.load(run).result["images"] if own["model"]]
    assert found["concepts"][0]["effect"] * found["margin"] == pytest.approx(
        np.mean(margins) + 0.7, rel=0.1
    )


def test_the_verdicts_repeat_and_owe_nothing_to_held_out_images(stacks, pairs, squares, tmp_path):
    runs = [
        explain(toys.RedAboveBlue(), stacks, holdout_images=other, store=tmp_path / other.name)
        for other in (pairs, squares)
    ]
    assert runs[0].verification == runs[1].verification != {}


def test_what_is_tested_can_be_chosen(stacks, tmp_path):
    plain = explain(toys.RedAboveBlue(), stacks, verify="none", out=tmp_path / "run")
    assert (plain.verification, corex.relearn(plain).verification) == ({}, {})
    assert corex.verify(plain, sample=7)["relations"][0]["images"] == 7
    again = corex.relearn(explain(toys.RedAboveBlue(), stacks), max_literals=2).verification
    assert (again["concepts"], again["relations"][0]["verdict"]) == ([], "confirmed")
    for options, message in (({"verify": "some"}, "all, relations"), ({"sample": 2}, "from 5 to")):
        with pytest.raises(corex.InputError, match=message):
            explain(toys.RedAboveBlue(), stacks, **options)


def test_the_command_needs_no_model_for_a_verified_run(stacks, tmp_path):
    run = explain(toys.RedAboveBlue(), stacks, out=tmp_path / "run")
    (tmp_path / "run/network.safetensors").unlink()
    shutil.rmtree(tmp_path / "store")
    found = json.loads(command("verify", tmp_path / "run", "--json").stdout)
    assert (found["relations"], found["shortcuts"]) == (run.verification["relations"], [])
    assert "above_of(c0, c2)  confirmed" in command("verify", tmp_path / "run").stdout


def test_a_negated_relation_says_nothing_against_its_concepts(red_run):
    run = corex.relearn(red_run, require="not left_of(c0, c1)", verify="all")
    assert verdicts(run.verification, "concepts")["has_a", "c0"] == "confirmed"


def test_a_concept_that_works_the_other_way_is_not_incidental(stacks, tmp_path):
    model = toys.RedAboveBlue()
    model.fc.weight.data.view(3, -1)[2] = -0.3
    explain(model, stacks, out=tmp_path / "run")
    (check,) = corex.verify(with_rules(tmp_path / "run", [("has_a", ["c2"], ["any"])]))["concepts"]
    assert (check["verdict"], check["interval"][1] < 0) == ("unclear", True)


def test_a_rewrite_that_costs_much_says_so(tmp_path):
    """The model goes by the red square's brightness, and the bright ones happen to be on top."""
    random = np.random.default_rng(0)
    for number in range(80):
        pixels = toys.square_image(random, (0, 2) if number % 2 else (2, 0))
        if not number % 2:
            pixels[..., 0] //= 2
        toys.save(pixels, tmp_path / "images" / f"{number}.png")
    model = RedAndBlue()
    model.both.bias.data -= 0.9
    run = explain(model, tmp_path / "images")
    assert (texts(run.rules), run.result["lengths"]) == (["over, if c0 and c2 are present."], [])
    assert "the rules' fit falls from 1.000 to 0.500" in repr(run)


def test_a_blind_head_makes_a_relation_within_one_part_incidental(squares, tmp_path):
    corex.explain(toys.RedDetector(2), squares, target="red", out=tmp_path / "run")
    found = corex.verify(with_rules(tmp_path / "run", [("close_to", ["c0", "c3"], ["any"] * 2)]))
    assert (found["relations"][0]["verdict"], found["relations"][0]["images"]) == ("incidental", 0)
    assert texts(found["rules"]) == ["red, if c0 and c3 are present."]


def test_rules_that_rested_on_a_layout_are_learned_again(tmp_path):
    """The model goes by red, and green happens to be above blue where there is some."""
    random = np.random.default_rng(0)
    for number in range(80):
        pixels = toys.square_image(random, (1, 2, 0) if number % 2 else (2, 1))
        toys.save(pixels, tmp_path / "images" / f"{number}.png")
    options = {"target": "red", "contrast": "plain", "out": tmp_path / "run"}
    corex.explain(toys.RedDetector(), tmp_path / "images", **options)
    found = corex.verify(with_rules(tmp_path / "run", [("above_of", ["c1", "c2"], ["any"] * 2)]))
    assert (texts(found["rules"]), found["fidelity"]["held_out"]) == (["red, if c0 is present."], 1)
    assert verdicts(found)["above_of", "c1", "c2"] == "incidental"
    assert verdicts(found, "concepts") == {("has_a", "c0"): "confirmed"}
