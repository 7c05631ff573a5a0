import json

import numpy as np
import pytest
import torch

import corex
from corex.fitting import macro_f1
from corex.models.layers import default_layer
from corex.models.loading import ModelOptions, load_network
from tests import toys


def test_a_pooled_head_learns_the_folders_and_can_be_explained(squares, tmp_path):
    trunk = toys.RedDetector()
    summary = corex.fit_head(trunk, squares, out=tmp_path / "model", mean=0.01)
    assert summary == json.loads((tmp_path / "model/head.json").read_text())
    assert (summary["classes"], summary["images"]) == (["plain", "red"], {"train": 56, "test": 24})
    assert summary["f1"] == {"train": 1, "test": 1}

    network, image = load_network(tmp_path / "model", ModelOptions()), toys.noise(1, 3, 32, 32)
    assert torch.allclose(
        network.run(image)[network.layers["features"]], trunk.features(image), atol=1e-6
    )
    assert network.preprocessing.mean == [0.01] * 3
    run = corex.explain(tmp_path / "model", squares, target="red")
    assert run.rules[0]["text"] == "red, if c0 is present."
    assert run.result["model_accuracy"] == 1


def test_only_a_position_aware_head_learns_a_layout(tmp_path):
    images = toys.draw_stacks(tmp_path / "images", 160)
    pooled = corex.fit_head(toys.RedDetector(), images, out=tmp_path / "a")
    # A fitted model serves as a trunk in its turn.
    aware = corex.fit_head(tmp_path / "a", images, out=tmp_path / "b", head="position")
    assert pooled["f1"]["test"] < 0.7
    assert aware["f1"]["test"] > 0.95


def test_test_images_leave_no_trace_in_the_model(squares, tmp_path):
    for seed in (1, 2):
        test = toys.draw_squares(tmp_path / f"test{seed}", 10 * seed, seed)
        corex.fit_head(toys.RedDetector(), squares, holdout_images=test, out=tmp_path / str(seed))
    first, second = ((tmp_path / name / "network.safetensors").read_bytes() for name in "12")
    assert first == second


@pytest.mark.parametrize("end", [4, 8, 10, 11])
def test_a_trunk_needs_no_classifier(end, squares, tmp_path):
    with torch.inference_mode():
        corex.fit_head(toys.small_cnn()[:end], squares, out=tmp_path / "model")
    network = load_network(tmp_path / "model", ModelOptions())
    assert default_layer(network) == ("2" if end == 4 else "6")


def test_macro_f1():
    truth, predicted = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 1])
    assert macro_f1(truth, predicted) == pytest.approx((4 / 5 + 2 / 3 + 0) / 3)


def test_bad_input_is_refused(squares, red_run, tmp_path):
    model = toys.RedDetector()
    with pytest.raises(corex.InputError, match="lies in no subfolder"):
        corex.fit_head(model, squares / "red", out=tmp_path / "model")
    with pytest.raises(corex.InputError, match="one class"):
        corex.fit_head(model, toys.draw_squares(tmp_path / "one", 1), out=tmp_path / "model")
    for split in ("train", "val"):
        toys.draw_squares(tmp_path / "data" / split, 4)
    with pytest.raises(corex.InputError, match="are splits, not classes"):
        corex.fit_head(model, tmp_path / "data", out=tmp_path / "model")
    with pytest.raises(corex.InputError, match="would be overwritten"):
        corex.fit_head(model, squares, out=red_run)
    with pytest.raises(corex.InputError, match="its own weights and preprocessing"):
        corex.fit_head(red_run, squares, out=tmp_path / "model", size=64)
