"""Masking, beside forward hooks on the user's own module."""

import json
import shutil

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image

import corex
from corex.models.loading import ModelOptions, load_network
from corex.models.masking import Variants, masked
from corex.v1.common_pb2 import Mask
from tests import toys
from tests.test_cli import corex as cli


def hooked_margins(files, channels):
    model = toys.Vote()
    zeroed = torch.tensor(channels, dtype=torch.long)
    model.later.register_forward_hook(lambda _, __, out: out.index_fill(1, zeroed, 0))
    pixels = torch.tensor(np.stack([Image.open(file) for file in files]))
    logits = model(pixels.permute(0, 3, 1, 2) / 255).detach().numpy()
    return logits[:, 1] - logits[:, 0]


def confusion(study):
    kinds = ("true_positives", "true_negatives", "false_positives", "false_negatives")
    return [study["confusion"][kind] for kind in kinds]


def f1(decided, truth):
    return 2 * (decided & truth).sum() / (decided.sum() + truth.sum())


def test_the_study_gives_what_hooks_give(vote_run, votes):
    study = json.loads(cli("ablate", vote_run, "--json").stdout)
    files = sorted(votes.glob("*/*"))
    truth = np.array([file.parent.name == "yes" for file in files])
    plain = hooked_margins(files, [])
    for name, channels in {
        "unmasked": [],
        "irrelevant": [6, 7, 8],
        "rule_and_irrelevant": [0, 1, 2, 6, 7, 8],
        "random_control": [3, 4, 5, 6, 7, 8],
    }.items():
        margins = hooked_margins(files, channels)
        assert study["f1"][name] == pytest.approx(f1(margins > 0, truth))
        shift = ((margins - plain) * np.sign(plain)).mean()
        assert study["margin_shift"][name] == pytest.approx(shift, abs=1e-5)
    assert study["f1"]["rule_and_irrelevant"] == 0 < study["f1"]["random_control"]
    assert study["concepts"] == {"rule": 3, "background": 3, "irrelevant": 3}
    assert confusion(study) == [70, 28, 0, 0]
    assert (study["labels"], study["control"]["as_harmful"]) == ("folders", 0)


def test_the_study_as_a_table(vote_run):
    lines = [" ".join(line.split()) for line in cli("ablate", vote_run).stdout.splitlines()]
    assert lines[0] == "70 true positives, 28 true negatives, 0 false positives, 0 false negatives."
    assert lines[5] == "Irrelevant concepts 1.000 1.000 +0.00"
    assert lines[6].startswith("Those and the rules' 0.000 0.000 -")


def test_the_control_draws_as_many_concepts_as_the_rules_name(vote_run):
    study = corex.ablate(corex.relearn(vote_run, max_literals=1), controls=40)
    assert (study["concepts"]["rule"], study["concepts"]["background"]) == (1, 5)
    assert (study["control"]["draws"], study["control"]["concepts"]) == (40, 1)
    # Without green or blue, 14 of the 70 targets are lost. Without a copy, none is.
    assert study["control"]["f1"]["low"] == pytest.approx(2 * 56 / (56 + 70))
    assert study["control"]["f1"]["high"] == 1
    assert study["control"]["f1"]["deviation"] > 0


def test_labels_count_where_there_are_any(votes, tmp_path):
    images = shutil.copytree(votes, tmp_path / "images")
    for file in sorted(images.glob("yes/*_r.png"))[:4]:
        file.rename(images / "no" / file.name)
    study = corex.ablate(corex.explain(toys.Vote(), images, target="yes", verify="none"))
    assert confusion(study) == [66, 28, 4, 0]
    assert study["f1"]["unmasked"] == pytest.approx(2 * 66 / (66 + 70))

    (images / "yes").rename(images / "some")
    study = corex.ablate(corex.explain(toys.Vote(), images, target="yes", verify="none"))
    assert (study["labels"], study["f1"]["unmasked"]) == ("model", 1)
    assert "against the unmasked model" in study["notes"][0]


def test_a_masked_model_is_explained_applied_and_ablated_as_masked(votes):
    run = corex.explain(toys.Vote(), votes, target="yes", contrast="no", mask="c0", forbid="c4,c5")
    assert [rule["text"] for rule in run.rules] == ["yes, if c1 and c2 are present."]
    expected = hooked_margins([votes / image["path"] for image in run.result["images"]], [0])
    for images in (run.result["images"], corex.apply(run, votes)["images"]):
        np.testing.assert_allclose([image["margin"] for image in images], expected, atol=1e-5)
    assert not corex.why(run, next(votes.glob("yes/*_r.png")))["model"]
    assert corex.describe_concepts(run, "c0")["concepts"][0]["positive"] == 0
    assert corex.ablate(run)["margin_shift"]["irrelevant"] == pytest.approx(0, abs=1e-6)
    for text in (run.report, repr(run), *corex.ablate(run)["notes"][-1:]):
        assert "the model with later:c0 masked" in text


@pytest.mark.parametrize("at_once", [1, 64])
def test_variants_that_share_their_lower_layers_equal_separate_networks(at_once):
    model = toys.randomised(torchvision.models.resnet18(num_classes=3))
    network, image = load_network(model, ModelOptions(size=64)), toys.noise(1, 3, 64, 64)
    masks = [
        [],
        [Mask(channels=range(0, 512, 2))],
        [Mask(layer="layer3.0", channels=range(100)), Mask(layer="layer4", channels=[7])],
    ]
    variants = Variants(network, masks)
    variants.at_once = at_once
    separate = torch.cat([masked(network, own)(image) for own in masks])
    torch.testing.assert_close(variants(image), separate, rtol=1e-4, atol=1e-4)
    assert len(set(separate[:, 0].tolist())) == 3
    assert len(variants.below) > len(variants.above)


def test_masking_prints_nothing(capfd):
    network = load_network(
        toys.Custom(
            lambda m, x: m.fc(m.pool(m.features(x)).flatten(1)),
            features=toys.colour_detectors(),
            pool=torch.nn.AdaptiveAvgPool2d(1),
            fc=torch.nn.Linear(3, 2),
        ),
        ModelOptions(size=32),
    )
    frame = network.normalise(np.zeros((32, 32, 3), np.uint8))
    assert Variants(network, [[], [Mask(channels=[0])]])(frame).shape == (2, 2)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("controls", [0, 201])
def test_the_number_of_controls_is_limited(controls, vote_run):
    with pytest.raises(corex.InputError, match="from 1 to 200"):
        corex.ablate(vote_run, controls=controls)


def test_learning_again_with_a_mask_explains_the_masked_model(vote_run, votes):
    again = corex.relearn(corex.relearn(vote_run, mask="c3"), mask="c0", forbid="c4")
    anew = corex.explain(toys.Vote(), votes, target="yes", contrast="no", mask="c0,c3", forbid="c4")
    for key in ("rules", "images", "fidelity", "verification", "ablation", "settings"):
        assert again.result[key] == anew.result[key]
    before = corex.Run.load(vote_run).result["images"]
    flipped = sum(
        a["model"] != b["model"] for a, b in zip(before, anew.result["images"], strict=True)
    )
    assert again.result["changes"]["flipped"] == flipped == 42
    with pytest.raises(corex.InputError, match="no concept c9"):
        corex.relearn(vote_run, mask="c9")


def test_what_a_mask_does_is_not_blamed_on_the_weights(vote_run):
    assert "the mask may be the cause" in corex.relearn(vote_run, mask="c0").result["notes"][-1]
    with pytest.raises(corex.InputError, match="With its mask, the model says 'no' on all 98"):
        corex.relearn(vote_run, mask="c0,c1")
