"""Pretrained models on real photographs. These need COREX_TEST_DATA, and download weights."""

import pytest
import torch

import corex
from corex.images.decoding import read_frame
from corex.models.loading import ModelOptions, load_network
from corex.models.sources import load_module
from tests.oracle import worst_error, zennit_heatmaps


@pytest.mark.parametrize(("name", "layer"), [("resnet50", "layer4"), ("vgg16", "features.29")])
def test_both_libraries_models_match_zennit_crp(name, layer, shared_data):
    model = load_module(f"timm:{name}.tv_in1k")
    network = load_network(model, ModelOptions())
    photo = sorted((shared_data / "photos/ants_bees/bee").iterdir())[0]
    image = network.normalise(read_frame(photo, network.preprocessing)).contiguous()
    twin, channels = load_module(f"torchvision:{name}").eval(), [7, 200, 411]
    assert torch.allclose(network(image), twin(image), atol=1e-3)
    reference = zennit_heatmaps(twin, image, 309, layer, channels)
    for own in (twin, model):
        maps = corex.heatmaps(own, image, target="bee", concepts=channels)
        assert worst_error(maps[0], reference) < 1e-3


def test_a_job_on_photographs_and_odd_files(shared_data, tmp_path):
    images = tmp_path / "images"
    images.mkdir()
    for folder in ("photos/ewer_cup/ewer", "photos/ewer_cup/cup", "odd_images"):
        (images / folder.split("/")[-1]).symlink_to(shared_data / folder)
    options = {"target": "ewer=725", "contrast": "cup", "regions": "fast", "sample": 5}
    run = corex.explain("timm:resnet18.a1_in1k", images, size=160, **options)
    assert (len(run.result["images"]), run.result["skipped"]) == (134 + 25, [])
    assert run.result["model_accuracy"] > 0.9
    assert run.fidelity["held_out"] > run.fidelity["majority"] + 0.1
    assert run.report.count("<figure>") >= 3 * len(run.rules) > 0
