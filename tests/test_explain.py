"""Whole jobs through the library."""

import asyncio
import gc
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import corex
from corex.crp import regions
from corex.demo.faces import PARTS
from corex.demo.job import run_demo
from tests import toys


def explain_red(images, model=None, **options):
    options = {"target": "red", "contrast": "plain"} | options
    return corex.explain(model or toys.RedDetector(), images, **options)


def texts(run):
    return [rule["text"] for rule in run.rules]


def test_the_result_has_the_documented_form(red_run):
    result = json.loads((red_run / "result.json").read_text())
    assert result["format"] == 1
    (rule,) = result["rules"]
    assert rule["text"] == "red, if c0 is present."
    assert rule["prolog"] in (red_run / "theory.pl").read_text()
    literal = {"relation": "has_a", "concepts": ["c0"], "signs": ["any"], "negated": False}
    assert rule["literals"] == [literal]
    assert rule["coverage"]["held_out"] == {"fires": 12, "agrees": 12}
    interval = pytest.approx([0.862, 1], abs=1e-3)
    assert result["fidelity"] == {"held_out": 1, "interval": interval, "fit": 1, "majority": 0.5}
    assert [image["split"] for image in result["images"]].count("held_out") == 24
    for image in result["images"]:
        assert image["model"] == image["explainer"] == image["path"].startswith("red/")
    assert (result["skipped"], result["notes"], result["model_accuracy"]) == ([], [], 1)
    assert {"predict", "concepts", "relations", "induction", "report"} <= result["seconds"].keys()


@pytest.mark.parametrize(
    "options",
    [
        {"regions": "fast"},
        {"engine": "zennit-crp"},
        {"engine": "zennit-crp", "composite": "epsilon_gamma_box"},
        {"composite": "epsilon"},
        {"relations": "alignment"},
    ],
    ids=str,
)
def test_a_position_aware_model_is_explained_by_its_relation(options, tmp_path):
    images = toys.draw_stacks(tmp_path / "images", 60)
    run = corex.explain(toys.RedAboveBlue(), images, target="over=1", **options)
    assert texts(run) == ["over, if c0 is above c2."]
    assert run.fidelity["held_out"] == 1


def test_either_class_of_a_single_logit_can_be_the_target(tmp_path):
    model = nn.Sequential(toys.RedAboveBlue(), nn.Sigmoid())
    run = corex.explain(model, toys.draw_stacks(tmp_path / "images", 60), target="under=0")
    assert texts(run) == ["under, if c2 is above c0."]


def test_rules_explain_the_model_and_not_the_folder_names(squares):
    run = explain_red(squares, target="plain=1", contrast="red=0")
    assert texts(run) == ["plain, if c0 is present."]
    assert run.result["model_accuracy"] == 0
    assert "agrees with the folder names on only 0%" in run.result["notes"][0]


@pytest.mark.parametrize(("options", "most"), [({"concepts": 1}, 1), ({"quantile": 0.4}, 2)])
def test_the_number_of_concepts_can_be_chosen(options, most, squares, red_run):
    found = explain_red(squares, **options).result["concepts"]["found"]
    assert 80 * (most - 1) < found <= 80 * most
    assert found < corex.Run.load(red_run).result["concepts"]["found"]


def test_grey_images_that_are_not_square_reach_the_report(tmp_path):
    model = toys.RedDetector()
    model.features[0] = nn.Conv2d(1, 3, 3, padding=1)
    model.features[0].weight.data = (
        torch.tensor([1.0, 0, 0]).view(3, 1, 1, 1).expand(3, 1, 3, 3) / 4
    )
    model.features[0].bias.data.fill_(-0.3)
    images = toys.draw_squares(tmp_path / "images", 40, size=(24, 48))
    for file in images.glob("*/*.png"):
        Image.open(file).getchannel("R").save(file)
    run = explain_red(images, model)
    assert texts(run) == ["red, if c0 is present."]
    assert 'viewBox="0 0 240.0 120.0"' in run.report


def test_held_out_images_do_not_steer_the_rules(squares, tmp_path):
    runs = [
        explain_red(squares, holdout_images=folder, forbid="c0")
        for folder in (
            toys.draw_squares(tmp_path / "a", 9, 1),
            toys.draw_stacks(tmp_path / "b", 90),
        )
    ]
    assert runs[0].prolog == runs[1].prolog
    assert runs[0].fidelity["fit"] == runs[1].fidelity["fit"]
    assert [image["split"] for image in runs[0].result["images"]] == ["fit"] * 80 + ["held_out"] * 9


def test_forbidding_the_only_reason_is_explained(squares):
    run = explain_red(squares, forbid=["c0", "c1,c2"])
    assert run.rules == []
    assert run.fidelity["held_out"] == 0.5
    assert "too tight" in run.result["notes"][0]
    assert "too tight" in run.report


def test_a_partial_theory_is_marked_and_not_remembered(squares, store):
    run = explain_red(squares, time_limit=1e-9)
    assert run.result["partial"]
    assert texts(run) == ["red, if c0 is present."]
    assert not list(store.glob("results/induce-*"))


def test_degenerate_maps_are_counted_and_their_concepts_still_count(squares, monkeypatch):
    monkeypatch.setattr(regions, "MAX_IN_ONE_PIXEL", 0)
    run = explain_red(squares)
    assert run.result["concepts"]["without_region"] == run.result["concepts"]["found"] > 80
    assert texts(run) == ["red, if c0 is present."]


def test_hopeless_jobs_are_refused_before_the_slow_stage(squares, tmp_path, store):
    with pytest.raises(corex.InputError, match="never predicts 'red'"):
        explain_red(squares / "plain")
    with pytest.raises(corex.InputError, match="never predicts 'not red'"):
        explain_red(squares / "red", contrast=None)
    with pytest.raises(corex.InputError, match="too few images"):
        explain_red(toys.draw_squares(tmp_path / "few", 4))
    assert not list(store.glob("results/find_concepts-*"))


@pytest.mark.parametrize(("reds", "predicted"), [(50, 2), (5, 4)])
def test_a_sample_clears_a_job_unless_one_decision_is_rare(reds, predicted, tmp_path, store):
    images = toys.draw_squares(tmp_path / "images", 2 * (100 - reds))
    for file in sorted((images / "red").iterdir())[reds:]:
        file.unlink()
    run = explain_red(images, verify="none")
    assert len(list(store.glob("results/find_concepts-*"))) == 4
    assert len(list(store.glob("results/predict-*"))) == predicted
    assert all(own["model"] == own["path"].startswith("red") for own in run.result["images"])


@pytest.mark.parametrize("engine", ["native", "zennit-crp"])
def test_the_margins_are_the_masked_models_own(engine, votes):
    options = {"layer": ["features", "later"], "mask": "later:c3", "verify": "none"}
    run = corex.explain(toys.Vote(), votes, target="yes", engine=engine, concepts=1, **options)
    model, preprocessing = toys.Vote(), run.settings.preprocessing
    model.fc.weight.data[:, 3] = 0
    frames = np.stack([np.asarray(Image.open(votes / own["path"])) for own in run.result["images"]])
    pixels = (frames / 255 - preprocessing.mean) / preprocessing.std
    no, yes = model(torch.from_numpy(pixels).float().permute(0, 3, 1, 2)).detach().numpy().T
    assert [own["margin"] for own in run.result["images"]] == pytest.approx(yes - no, abs=1e-3)


def test_hopeless_jobs_of_many_shards_are_refused_as_early(tmp_path, store):
    images = toys.draw_squares(tmp_path / "images", 200)
    for options, message in [
        ({"groups": "png"}, "only 1 groups"),
        ({"groups": r"^(?!red/101\.).*"}, "finds nothing in the path 'red/101.png'"),
        ({"holdout_images": shutil.copytree(images, tmp_path / "copy")}, "too few images"),
    ]:
        with pytest.raises(corex.InputError, match=message):
            explain_red(images, **options)
    with pytest.raises(corex.InputError, match="never predicts 'red' on any of the 100 images"):
        explain_red(images / "plain")
    assert not list(store.glob("results/find_concepts-*"))


def test_a_saved_run_explains_new_images_with_no_store_and_no_model_code(red_run, tmp_path):
    moved = shutil.copytree(red_run, tmp_path / "moved")
    images = toys.draw_squares(tmp_path / "new", 6, seed=5, size=(40, 40))
    result = corex.apply(moved, images)
    assert [image["rules"] for image in result["images"]] == [[]] * 3 + [[0]] * 3
    assert result["fidelity"] == 1
    assert corex.apply(moved, images / "red/1.png")["images"][0]["path"] == "1.png"


def test_apply_repeats_the_runs_own_verdicts(tmp_path):
    images = toys.draw_stacks(tmp_path / "images", 60)
    run = corex.explain(toys.RedAboveBlue(), images, target=1, forbid="above_of", regions="fast")
    again = corex.apply(run, images, store=tmp_path / "another")["images"]
    assert again == [image | {"split": "held_out"} for image in run.result["images"]]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("result.json", b'"format": 1', b'"format": 2', "has format 2"),
        ("result.json", b"{", b"", "no complete run"),
        ("result.json", b'"has_a"', b'"near"', "rule 1 does not fit"),
        ("network.safetensors", b"plain", b"blank", "not the model that this run explained"),
    ],
)
def test_a_damaged_run_is_named(file, old, new, message, red_run, squares, tmp_path):
    folder = shutil.copytree(red_run, tmp_path / "run")
    (folder / file).write_bytes((folder / file).read_bytes().replace(old, new))
    with pytest.raises(corex.InputError, match=message):
        corex.apply(folder, squares)


def test_a_run_replaces_an_earlier_run_and_nothing_else(red_run, squares, tmp_path):
    folder = shutil.copytree(red_run, tmp_path / "run")
    (folder / "notes.txt").write_text("mine")
    explain_red(squares, out=folder, seed=3)
    assert corex.Run.load(folder).settings.split.seed == 3
    assert (folder / "notes.txt").read_text() == "mine"
    (folder / "result.json").write_text('{"mine": 1}')
    with pytest.raises(corex.InputError, match="would be overwritten"):
        explain_red(squares, out=folder)
    assert (folder / "result.json").read_text() == '{"mine": 1}'


def test_it_runs_inside_an_event_loop_and_with_gradients_off(squares):
    async def notebook_cell():
        with torch.no_grad():
            return explain_red(squares, engine="zennit-crp")

    assert texts(asyncio.run(notebook_cell())) == ["red, if c0 is present."]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_flat_over_200_calls():
    model, image = toys.small_cnn(), toys.noise(1, 3, 96, 96)

    def megabytes_after(calls):
        for _ in range(calls):
            corex.heatmaps(model, image, target=1, concepts=range(8))
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6

    warm = megabytes_after(20)
    # One call's activations and buffers come to 4 MB.
    assert megabytes_after(200) - warm < 40


def test_the_demo_finds_a_relation_that_is_true_of_real_faces(tmp_path):
    run = run_demo(tmp_path / "demo")
    assert run.fidelity["held_out"] >= 0.97
    assert run.result["model_accuracy"] >= 0.99
    height = {f"c{PARTS.index(part)}": rank for rank, part in enumerate(("eyes", "nose", "mouth"))}
    above = [
        np.diff([height[concept] for concept in literal["concepts"]])
        for rule in run.rules
        for literal in rule["literals"]
        if literal["relation"] == "above_of"
    ]
    assert above
    assert min(above) > 0
