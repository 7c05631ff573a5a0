"""Several layers in one run, and many classes in one command."""

import json

import numpy as np
import pytest
import torch

import corex
from tests import toys
from tests.test_cli import corex as cli

LAYERS = ["features", "later"]


def test_each_layer_has_the_concepts_that_it_has_alone(votes):
    both = corex.explain(toys.Vote(), votes, target="yes", layer=LAYERS, concepts=2)
    for layer in LAYERS:
        alone = corex.explain(toys.Vote(), votes, target="yes", layer=layer, concepts=2)
        for channel in ("c0", "c2", "c4"):
            (own,) = corex.describe_concepts(alone, channel)["concepts"]
            (joint,) = corex.describe_concepts(both, f"{layer}:{channel}")["concepts"]
            assert joint == own | {"concept": f"{layer}:{channel}"}


def test_rules_constraints_masks_and_proofs_name_the_layer(votes):
    forbid = [f"features:c{c}" for c in (0, 3)] + [f"later:c{c}" for c in (1, 2, 4, 5)]
    run = corex.explain(toys.Vote(), votes, target="yes", layer=LAYERS, forbid=forbid)
    assert [rule["text"] for rule in run.rules] == [
        "yes, if later:c0 is present.",
        "yes, if features:c1 and features:c2 are present.",
    ]
    assert corex.apply(run, votes)["fidelity"] == 1
    assert corex.why(run, "yes/0_r.png", prove=True)["proof"]["proved"]
    study = corex.ablate(run)
    assert study["concepts"] == {"rule": 3, "background": 9, "irrelevant": 6}
    assert study["f1"]["rule_and_irrelevant"] == 0
    related = corex.relearn(run, require="equals(features:c1, later:c0)")
    assert "too tight" in related.result["notes"][0]
    for options in ({"forbid": "c0"}, {"mask": "c0"}, {"require": "fc:c0"}):
        with pytest.raises(corex.InputError, match=r"Write (features:c0|--mask LAYER)"):
            corex.explain(toys.Vote(), votes, target="yes", layer=LAYERS, **options)


def colour_classifier():
    model = toys.RedDetector()
    model.fc = torch.nn.Linear(3, 4, bias=False)
    model.fc.weight.data = torch.eye(4, 3) + 0.1 * (torch.arange(4) < 3)[:, None]
    model.pretrained_cfg = {"label_names": ["red", "green", "blue", "never"]}
    return model


@pytest.fixture
def explain(tmp_path):
    random = np.random.default_rng(0)
    for number in range(45):
        file = tmp_path / "images" / ("red", "green", "blue")[number % 3] / f"{number}.png"
        toys.save(toys.square_image(random, [number % 3]), file)
    common = ["--model", f"{__file__}:colour_classifier", "--images", tmp_path / "images"]
    return lambda *more: cli("explain", *common, "--out", tmp_path / "out", *more)


def test_each_class_is_explained_against_the_rest(explain, tmp_path):
    result = json.loads(explain("--all-classes", "--json").stdout)
    assert result == json.loads((tmp_path / "out/classes.json").read_text())
    assert [own["rules"] for own in result["classes"]] == [
        [f"{name}, if c{channel} is present."]
        for name, channel in (("blue", 2), ("green", 1), ("red", 0))
    ]
    for own in result["classes"]:
        run = corex.Run.load(tmp_path / "out" / own["folder"])
        assert (run.result["contrast"], run.fidelity["held_out"]) == (f"not {own['target']}", 1)


def test_a_class_that_fails_stops_no_other_and_names_stay_inside_the_folder(explain, tmp_path):
    done = explain("--target=never", "--target=../A=0", "--target=a=1", "--target=classes.json=2")
    assert done.exit_code == 0
    assert "== never\nNo run. The model never predicts 'never'" in done.stdout
    written = {file.name for file in (tmp_path / "out").iterdir()}
    assert written == {"A", "a_", "classes_json", "classes.json"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either --target or --all-classes"),
        ("--all-classes --contrast red", "Leave out --contrast"),
        ("--target red --target grene", "such as green"),
        ("--target red --target 0", "given twice"),
        ("--all-classes --layer fc", "Name a module such as"),
    ],
)
def test_bad_classes_write_nothing(arguments, message, explain, tmp_path):
    done = explain(*arguments.split())
    assert (done.exit_code, message in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
