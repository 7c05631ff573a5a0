"""The forms of MODEL, checkpoints, preprocessing and class names."""

import argparse

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import torchvision
from huggingface_hub import constants
from PIL import Image

from corex import InputError
from corex.decision import margin, parse_decision
from corex.images.decoding import read_frame
from corex.models.layers import default_layer
from corex.models.loading import ModelOptions, load_network
from corex.models.sources import load_module
from tests import toys

TOY = f"{toys.__file__}:small_cnn"


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    file = tmp_path_factory.mktemp("photo") / "photo.png"
    blobs = np.random.default_rng(0).integers(0, 256, (30, 45, 3), dtype=np.uint8)
    Image.fromarray(blobs).resize((451, 300), Image.Resampling.BICUBIC).save(file)
    return file


def saved(content, tmp_path):
    torch.save(content, tmp_path / "weights.pth")
    return tmp_path / "weights.pth"


def assert_same_input_and_logits(network, module, transform, photo):
    expected = transform(Image.open(photo))[None]
    image = network.normalise(read_frame(photo, network.preprocessing))
    assert (image - expected).abs().max() < 2.1 / 255 / min(network.preprocessing.std)
    assert (image - expected).abs().mean() < 1e-3
    assert torch.allclose(network(expected), module.eval()(expected), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "layer"), [("resnet18.a1_in1k", "layer4"), ("resnet50.tv_in1k", "layer4")]
)
def test_timm_models_come_with_their_preprocessing(name, layer, photo, tmp_path):
    module = toys.randomised(timm.create_model(name, num_classes=5))
    network = load_network(f"timm:{name}", ModelOptions(saved(module.state_dict(), tmp_path)))
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(module))
    assert_same_input_and_logits(network, module, transform, photo)
    assert (default_layer(network), network.logit_count, network.labels) == (layer, 5, [])


@pytest.mark.parametrize("tag", ["IMAGENET1K_V1", "IMAGENET1K_V2"])
def test_torchvision_models_come_with_their_preprocessing(tag, photo, tmp_path):
    module = toys.randomised(torchvision.models.resnet50(num_classes=2))
    options = ModelOptions(saved(module.state_dict(), tmp_path))
    network = load_network(f"torchvision:resnet50.{tag}", options)
    transform = torchvision.models.ResNet50_Weights[tag].transforms()
    assert_same_input_and_logits(network, module, transform, photo)


def test_a_torchvision_module_is_known_by_its_class():
    network = load_network(torchvision.models.resnet18(), ModelOptions())
    assert (network.preprocessing.height, network.preprocessing.mean[0]) == (224, 0.485)
    assert parse_decision("bee", "Emmet", network.labels, 1000).contrast.index == 310


@pytest.mark.parametrize(
    "wrap",
    [
        lambda state: state,
        lambda state: {"epoch": 3, "state_dict": state},
        lambda state: {"model_state_dict": state, "optimizer": {"lr": 0.1}},
        lambda state: {
            "net_state": state,
            "best": np.float64(0.9),
            "args": argparse.Namespace(a=1),
        },
        lambda state: {f"trunk.{k}": v for k, v in state.items()} | {"loss.weight": torch.ones(2)},
        lambda state: {f"module.{key}": value for key, value in state.items()},
        lambda state: {"model": {f"_orig_mod.module.{k}": v for k, v in state.items()}},
        lambda state: {k: v for k, v in state.items() if "num_batches" not in k},
    ],
)
def test_checkpoints_load_as_people_save_them(wrap, tmp_path):
    state = toys.randomised(toys.small_cnn(), seed=7).state_dict()
    loaded = load_module(TOY, saved(wrap(state), tmp_path))
    torch.testing.assert_close(loaded.state_dict(), state)


def test_safetensors_load(tmp_path):
    state = toys.randomised(toys.small_cnn(), seed=7).state_dict()
    safetensors.torch.save_file(state, tmp_path / "w.safetensors")
    torch.testing.assert_close(load_module(TOY, tmp_path / "w.safetensors").state_dict(), state)


def test_a_real_mismatch_names_the_keys(tmp_path):
    state = toys.small_cnn(classes=4).state_dict()
    state["extra"] = state.pop("0.bias")
    message = r"missing: 0.bias; unexpected: extra; of another shape: 10.weight \[4, 32\]"
    with pytest.raises(InputError, match=message):
        load_module(TOY, saved(state, tmp_path))


def test_a_pickled_model_is_not_unpickled(tmp_path):
    with pytest.raises(InputError, match=r"pickled objects.*state_dict\(\)"):
        load_module(TOY, saved(toys.small_cnn(), tmp_path))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("timm:resnet5O", "Did you mean resnet50"),
        ("timm:resnet50.tv_in2k", "resnet50.tv_in1k"),
        ("torchvision:resnet_18", "Did you mean resnet18"),
        ("resnet50", "timm:NAME"),
        ("absent.py:build", "does not exist"),
        (f"{toys.__file__}:absent", "is no function"),
        (f"{toys.__file__}:save", "failed .TypeError"),
        (".", "holds no readable network.safetensors"),
        (3, "is a int"),
    ],
)
def test_a_model_that_cannot_be_found_is_named(model, message):
    with pytest.raises(InputError, match=message):
        load_network(model, ModelOptions())


def test_each_model_file_imports_its_own_neighbours(tmp_path, monkeypatch):
    for classes in (2, 5):
        package = tmp_path / str(classes) / "project"
        package.mkdir(parents=True)
        monkeypatch.chdir(package.parent)
        (package / "neighbour.py").write_text(f"CLASSES = {classes}")
        (package / "net.py").write_text(
            "import neighbour, project.neighbour, tests.toys\n"
            "CLASSES = neighbour.CLASSES * project.neighbour.CLASSES\n"
            "def build(): return tests.toys.small_cnn(classes=CLASSES)\n"
            "if __name__ == '__main__': raise SystemExit('training starts')"
        )
        assert load_network("project/net.py:build", ModelOptions(size=16)).logit_count == classes**2


def test_squashing_equals_torchvisions_resize_to_two_sides(photo):
    module, transforms = toys.small_cnn(), torchvision.transforms
    network = load_network(module, ModelOptions(size=np.int64(24), resize="squash"))
    transform = transforms.Compose([transforms.Resize((24, 24)), transforms.ToTensor()])
    assert_same_input_and_logits(network, module, transform, photo)


def test_a_grey_model_that_reshapes_its_input_gets_grey_images():
    model = toys.Custom(lambda m, x: m.net(x.view(-1, 1, 16, 16)), net=toys.small_cnn(channels=1))
    assert len(load_network(model, ModelOptions(size=16)).preprocessing.mean) == 1


def test_a_checkpoint_with_two_models_is_not_guessed_at(tmp_path):
    state = toys.small_cnn().state_dict()
    with pytest.raises(InputError, match="no single state dict, but the keys student, teacher"):
        load_module(TOY, saved({"student": state, "teacher": state}, tmp_path))
    both = {f"{owner}.{key}": value for owner in ("a", "b") for key, value in state.items()}
    with pytest.raises(InputError, match=r"unexpected: a\.0\.weight"):
        load_module(TOY, saved(both, tmp_path))


def test_the_size_comes_from_the_images_only_where_they_agree():
    network = load_network(toys.small_cnn(channels=1), ModelOptions(mean=[0.5] * 3), {(20, 30)})
    preprocessing = network.preprocessing
    assert (preprocessing.height, preprocessing.width, preprocessing.mean) == (20, 30, [0.5])
    with pytest.raises(InputError, match=r"differ in size.*--size"):
        load_network(toys.small_cnn(), ModelOptions(), {(20, 30), (30, 20)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 5000}, "limits"),
        ({"size": 0}, "limits"),
        ({"size": (3, 16, 16)}, "one or two sides"),
        ({"std": 0}, "above 0"),
        ({"mean": [0.1, 0.2]}, "3 channel"),
        ({"mean": float("nan")}, "finite"),
    ],
)
def test_bad_preprocessing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        load_network(toys.small_cnn(), ModelOptions(**{"size": 16} | options))


LABELS = [["crane", "bird"], ["crane"], ["tea pot"], ["a=b"], ["bird"]]


@pytest.mark.parametrize(
    ("text", "name", "index"),
    [
        ("Tea_Pot", "Tea_Pot", 2),
        ("bird", "bird", 4),
        ("a=b", "a=b", 3),
        ("x=y=1", "x=y", 1),
        (2, "tea pot", 2),
    ],
)
def test_a_class_is_a_label_or_an_index(text, name, index):
    target = parse_decision(text, None, LABELS, 5).target
    assert (target.name, target.index) == (name, index)


@pytest.mark.parametrize(
    ("target", "contrast", "message"),
    [
        ("crane", None, "crane=0 or crane=1"),
        ("tea po", None, "such as tea pot"),
        ("x=5", None, "from 0 to 4"),
        ("x=-1", None, "from 0 to 4"),
        ("x=2", "tea pot", "both class 2"),
        ("a\nb=1", None, "control character"),
    ],
)
def test_an_unclear_class_is_refused(target, contrast, message):
    with pytest.raises(InputError, match=message):
        parse_decision(target, contrast, LABELS, 5)


@pytest.mark.parametrize(
    ("target", "contrast", "logits", "expected"),
    [
        (0, 1, [2, 1, 5], 1),
        (0, None, [2, 1, 5], -3),
        (1, None, [2], 2),
        (0, None, [2], -2),
        (0, 1, [-2], 2),
    ],
)
def test_the_margin_is_against_the_contrast_or_the_best_rival(target, contrast, logits, expected):
    decision = parse_decision(target, contrast, [], len(logits))
    assert margin(decision, np.array(logits)) == expected


def test_a_mirrors_endless_timeout_is_one_that_a_socket_can_wait_for(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    asked = []

    def download(*arguments, **options):
        asked.append(constants.HF_HUB_ETAG_TIMEOUT)
        raise OSError

    monkeypatch.setattr(timm, "create_model", download)
    with pytest.raises(InputError, match="could not be fetched"):
        load_network("timm:resnet18", ModelOptions())
    assert asked[0] * 1000 < 2**31
