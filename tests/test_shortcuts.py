"""Finding the artefacts that a model relies on, and repairing the model."""

import json

import numpy as np
import pytest
import shapely
import torch
from PIL import Image

import corex
from corex.models.loading import ModelOptions, load_network
from tests import toys
from tests.test_cli import corex as command


def explain(model, images, **options):
    return corex.explain(model, images, target="red", contrast="plain", **options)


def framed(pixels, random):
    pixels[:3] = pixels[-3:] = pixels[:, :3] = pixels[:, -3:] = 255


def in_any_corner(pixels, random):
    y, x = random.choice([1, 42], 2)
    pixels[y : y + 5, x : x + 5] = 255


def in_the_middle(pixels, random):
    pixels[22:27, 22:27] = 255


def anywhere(pixels, random):
    y, x = random.integers(4, 40, 2)
    pixels[y : y + 5, x : x + 5] = 255


@pytest.fixture(scope="module")
def stamped(tmp_path_factory):
    return toys.draw_stamped(tmp_path_factory.mktemp("stamped"), 120)


@pytest.fixture(scope="module")
def stamped_run(stamped, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    explain(toys.Gullible(), stamped, out=out, store=tmp_path_factory.mktemp("store"))
    return out


def test_a_stamp_is_flagged_with_its_pictures(stamped_run):
    run = corex.Run.load(stamped_run)
    (shortcut,) = corex.verify(run)["shortcuts"]
    assert shortcut["concepts"] == ["c3"]
    assert shortcut["cues"] == ["border", "fixed_place", "identical_patches"]
    assert shapely.from_wkt(shortcut["regions"][0]).contains(shapely.box(42, 42, 47, 47))
    fit = [own for own in run.result["images"] if own["split"] == "fit" and own["model"]]
    assert shortcut["images"] == len(fit)
    section = run.report.split('<article class="shortcut">')[1].split("</article>")[0]
    assert (section.count("<svg"), shortcut["examples"][0] in section) == (3, True)
    assert "Shortcut: c3" in repr(run)


@pytest.mark.parametrize(
    ("stamp", "cues"),
    [
        (framed, {"border", "identical_patches"}),
        (in_any_corner, {"border", "identical_patches"}),
        (in_the_middle, {"fixed_place", "identical_patches"}),
    ],
)
def test_other_artefacts(stamp, cues, tmp_path):
    run = explain(toys.Gullible(), toys.draw_stamped(tmp_path / "images", 80, stamp))
    (shortcut,) = run.verification["shortcuts"]
    assert (shortcut["concepts"], cues <= set(shortcut["cues"])) == (["c3"], True)


def test_a_part_that_always_looks_the_same_is_no_shortcut(tmp_path):
    run = explain(toys.Gullible(), toys.draw_stamped(tmp_path / "images", 80, anywhere))
    assert (run.rules[0]["text"], run.verification["shortcuts"]) == ("red, if c3 is present.", [])


def test_a_part_of_aligned_images_is_no_shortcut(tmp_path):
    random = np.random.default_rng(0)
    for number in range(60):
        pixels = random.integers(0, 12, (48, 48, 3), dtype=np.uint8)
        pixels[8:40, 10:38, 1] = random.integers(150, 255)
        pixels[18:23, 16:21] = 255 * (number % 2)
        toys.save(pixels, tmp_path / "faces" / f"{number}.png")
    run = explain(toys.Gullible(), tmp_path / "faces")
    assert (run.rules[0]["text"], run.verification["shortcuts"]) == ("red, if c3 is present.", [])


def test_a_stamp_that_the_model_ignores_is_no_shortcut(stamped):
    run = explain(toys.Gullible(stamp=0.0), stamped)
    assert (run.rules[0]["text"], run.verification["shortcuts"]) == ("red, if c0 is present.", [])
    with pytest.raises(corex.InputError, match="no shortcut to take out"):
        corex.repair(run, stamped.parent / "never")


def test_masking_gives_the_model_without_the_channel(stamped_run, stamped, tmp_path):
    result = corex.repair(stamped_run, tmp_path / "masked")
    assert (result["masked"], "--refit" in result["notes"][0]) == (["c3"], True)
    assert json.loads((tmp_path / "masked/repair.json").read_text()) == result
    oracle, image = toys.Gullible(), toys.noise(1, 3, 48, 48).abs()
    oracle.fc.weight.data[:, 3] = 0
    torch.testing.assert_close(
        load_network(tmp_path / "masked", ModelOptions())(image), oracle(image)
    )


def test_a_refitted_model_does_without_the_stamp(stamped_run, squares, tmp_path):
    result = corex.repair(stamped_run, tmp_path / "model", refit=True)
    scores = {own["artefact"]: own for own in result["comparisons"]}
    assert {own["after"]["accuracy"] for own in scores.values()} == {1}
    assert [scores[kind]["before"]["targets"] for kind in scores] == [1, 0, 0, 1]
    assert (list(scores), result["head"]) == (["with", "without", "erased", "added"], "pooled")
    unstamped = toys.draw_stamped(tmp_path / "new", 60, lambda pixels, random: None)
    run = explain(tmp_path / "model", unstamped)
    assert (run.result["model_accuracy"], run.rules[0]["text"]) == (1, "red, if c0 is present.")


@pytest.mark.parametrize("refit", [False, True])
def test_a_repaired_model_can_be_repaired_again(stamped_run, stamped, refit, tmp_path):
    corex.repair(stamped_run, tmp_path / "once", mask="c1", refit=False)
    run = explain(tmp_path / "once", stamped, layer="features", mask="c2")
    corex.repair(run, tmp_path / "twice", mask="c0", refit=refit)
    network = load_network(tmp_path / "twice", ModelOptions())
    frames = np.zeros((4, 48, 48, 3), np.uint8)
    for colour in range(3):
        frames[colour, 10:20, 10:20, colour] = 255
    assert len({tuple(network(network.normalise(own))[0].tolist()) for own in frames}) == 1


def test_a_head_that_knew_places_gets_one_that_does(tmp_path):
    stacks = toys.draw_stacks(tmp_path / "stacks", 60)
    run = corex.explain(toys.RedAboveBlue(), stacks, target="under=0", contrast="over=1")
    result = corex.repair(run, tmp_path / "model", mask="c2", refit=True)
    assert result["head"] == "position"
    assert load_network(tmp_path / "model", ModelOptions()).labels == [["under"], ["over"]]


def test_the_command_and_its_refusals(stamped_run, stamped, tmp_path):
    done = command("repair", stamped_run, "--out", tmp_path / "model", "--refit")
    assert "With it erased" in done.stdout
    for arguments, message in (
        (["--out", stamped_run], "would be overwritten"),
        (["--out", tmp_path / "other", "--mask", "c9"], "no concept c9"),
    ):
        done = command("repair", stamped_run, *arguments)
        assert (done.exit_code, message in done.stderr) == (2, True)
    unlabelled = corex.explain(toys.Gullible(), stamped, target="a=1", contrast="b=0")
    assert "accuracy" not in corex.repair(unlabelled, tmp_path / "model")["comparisons"][0]["after"]
    with pytest.raises(corex.InputError, match="needs true labels"):
        corex.repair(unlabelled, tmp_path / "model", refit=True)


def test_each_of_two_stamps_counts_as_the_artefact(tmp_path):
    def either(pixels, random):
        if random.random() < 0.5:
            toys.stamp_corner(pixels, random)
        else:
            pixels[1:6, 1:6] = (0, 0, 255)

    model, images = toys.Gullible(), toys.draw_stamped(tmp_path / "images", 120, either)
    for file in images.glob("plain/*"):
        toys.save(np.asarray(Image.open(file)) * np.uint8([1, 1, 0]), file)
    model.fc.weight.data[:, 2] = torch.tensor([0, 400])
    run = explain(model, images)
    assert sorted(own["concepts"] for own in run.verification["shortcuts"]) == [["c2"], ["c3"]]
    having, lacking, *_ = corex.repair(run, tmp_path / "model")["comparisons"]
    assert (having["before"]["targets"], lacking["before"]["targets"]) == (1, 0)


def test_a_head_that_pools_in_two_steps_stays_blind_and_a_poor_refit_says_so(squares, tmp_path):
    source = toys.RedDetector()
    model = toys.Custom(
        lambda own, x: own.fc(own.features(x).flatten(2).mean(2)),
        features=source.features,
        fc=source.fc,
    )
    run = corex.explain(model, squares, target="red=1", contrast="plain=0")
    result = corex.repair(run, tmp_path / "model", mask="c0", refit=True)
    assert (result["head"], "The new model is poor" in result["notes"][-1]) == ("pooled", True)


def test_a_rare_stamp_that_shares_its_concept_with_the_object(tmp_path):
    """The model takes a small red stamp for a red square."""
    images = toys.draw_squares(tmp_path / "images", 100, size=(48, 48))
    model, random = toys.RedDetector(), np.random.default_rng(1)
    model.fc.weight.data[1, 0] = 300
    for number in range(12):
        pixels = toys.square_image(random, [1], (48, 48))
        pixels[-5:-1, -6:-1] = (255, 0, 0)
        toys.save(pixels, images / "red" / f"stamped{number}.png")
    (shortcut,) = explain(model, images).verification["shortcuts"]
    assert (shortcut["concepts"], "stamped" in shortcut["examples"][0]) == (["c0"], True)


def test_a_centred_part_of_a_centred_object_is_no_shortcut_amid_clutter(tmp_path):
    random = np.random.default_rng(0)
    for number in range(60):
        pixels = toys.square_image(random, random.integers(3, size=4), (48, 48))
        pixels[16:32, 16:32] = (0, 200, 0)
        pixels[22:27, 22:27] = 255 if number % 2 else (0, 200, 0)
        toys.save(pixels, tmp_path / "images" / f"{number}.png")
    run = explain(toys.Gullible(), tmp_path / "images")
    assert (run.rules[0]["text"], run.verification["shortcuts"]) == ("red, if c3 is present.", [])


@pytest.mark.parametrize(("count", "seed"), [(40, 0), (80, 4), (80, 9), (80, 0), (600, 0)])
def test_parts_that_chance_puts_in_one_place_are_no_shortcut(count, seed, tmp_path):
    images = toys.draw_squares(tmp_path / "images", count, seed)
    assert explain(toys.RedDetector(), images).verification["shortcuts"] == []


def test_a_part_at_the_border_of_every_image_is_no_shortcut(tmp_path):
    """It counts for the target on the left, and against it on the right."""
    model, random = toys.RedAboveBlue(), np.random.default_rng(0)
    model.fc.weight.data.view(3, toys.SIDE, toys.SIDE)[0] = torch.linspace(3, -1, toys.SIDE)
    for number in range(60):
        pixels = random.integers(0, 12, (toys.SIDE, toys.SIDE, 3), dtype=np.uint8)
        y, x = random.integers(2, 26), 2 + number % 2 * 24
        pixels[y : y + 4, x : x + 4, 0] = 255
        toys.save(pixels, tmp_path / "images" / f"{number}.png")
    assert corex.explain(model, tmp_path / "images", target="1").verification["shortcuts"] == []


def test_a_border_is_flagged_though_its_control_does_as_much_harm(tmp_path):
    """This model needs all of the border, and any shifted copy of that crosses it."""
    model, images = toys.Gullible(), toys.draw_stamped(tmp_path / "images", 80, framed)
    frames = torch.tensor(np.asarray(Image.open(images / "red/3.png"))).permute(2, 0, 1) / 255
    full = 400 * model.features(frames[None])[0, 3].mean().item()
    model.fc = torch.nn.Sequential(model.fc, torch.nn.Hardtanh(0, 99), torch.nn.Linear(2, 2))
    model.fc[0].bias.data = torch.tensor([0, 2 - full])
    model.fc[2].weight.data, model.fc[2].bias.data = torch.eye(2), torch.tensor([1.0, 0])
    (shortcut,) = explain(model, images).verification["shortcuts"]
    assert (shortcut["concepts"], shortcut["effect"] < 0.05) == (["c3"], True)
