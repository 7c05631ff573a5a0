"""A model is traced again whenever anything that decides it may have changed."""

import os
import shutil
import subprocess
import sys

import huggingface_hub.constants
import pytest
import safetensors.torch
import timm
import torch

import corex
from corex.models import remembering
from corex.models.given import ModelOptions
from corex.store import NETWORK_FILE, open_store
from tests import toys

NAME = "test_resnet.r160_in1k"
MODEL = f"timm:{NAME}"


def save_weights(file, seed):
    """A file of the same size and time as the one before it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    safetensors.torch.save_file(toys.randomised(timm.create_model(NAME), seed).state_dict(), file)
    os.utime(file, (0, 0))
    return file


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a revision into a cache of the hub's. The hub itself is never asked."""
    for name, value in {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": True}.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
        monkeypatch.setenv(name, str(value))
    repository = tmp_path / "hub" / f"models--timm--{NAME}"

    def publish(revision, seed):
        save_weights(repository / "snapshots" / (revision * 40) / "model.safetensors", seed)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(revision * 40)

    return publish


@pytest.fixture
def untouched(monkeypatch):
    """As in a command, which has not imported timm."""
    monkeypatch.setattr(remembering, "_libraries_are_untouched", lambda: True)


@pytest.fixture
def load(monkeypatch):
    """Gives the network's digest, and whether it was traced."""
    calls, real = [], remembering.traced
    monkeypatch.setattr(remembering, "traced", lambda *own: calls.append(1) or real(*own))

    def load(model, sizes=(), **options):
        calls.clear()
        known = remembering.remembered(model, ModelOptions(**options), sizes, open_store())
        return known.network.digest, bool(calls)

    return load


def test_published_weights_are_known_by_their_bytes(publish, untouched, load):
    seen = set()
    for seed, revision in enumerate("aab"):
        publish(revision, seed)
        network, was_traced = load(MODEL)
        assert was_traced
        assert load(MODEL) == (network, False)
        seen.add(network)
    assert len(seen) == 3


def test_a_checkpoint_and_each_option_count(tmp_path, untouched, load, store):
    file = save_weights(tmp_path / "w.safetensors", 0)
    changes = [{}, {"size": 64}, {"resize": "squash"}, {"std": 0.3}]
    changes += [{"mean": torch.tensor([own])} for own in (0.3, 0.30001)]
    seen = [load(MODEL, weights=file, **own)[0] for own in changes]
    assert load(MODEL, weights=shutil.copy(file, tmp_path / "copy.safetensors")) == (seen[0], False)
    (store / "objects" / seen[0]).unlink()
    assert load(MODEL, weights=file) == (seen[0], True)
    seen.append(load(MODEL, weights=save_weights(file, 1))[0])
    assert len(set(seen)) == len(changes) + 1


def test_weights_that_change_while_they_load_are_not_remembered(tmp_path, untouched, monkeypatch):
    file, real = save_weights(tmp_path / "w.safetensors", 0), remembering.traced
    monkeypatch.setattr(remembering, "traced", lambda *own: (real(*own), save_weights(file, 1))[0])
    remembering.remembered(MODEL, ModelOptions(file), (), store := open_store())
    assert not [own for own in store.entries("results") if own.name.startswith("trace")]


@pytest.mark.parametrize("name", ["timm:", "timm:resnet50.none", "torchvision:vgg\udcff"])
def test_an_unknown_name_is_refused_as_ever(name, untouched, load):
    with pytest.raises(corex.InputError, match="has no model"):
        load(name)


def test_a_folder_is_known_by_its_bytes(red_run, vote_run, load):
    first, _ = load(vote_run)
    assert load(vote_run) == (first, False)
    with pytest.raises(corex.InputError, match="has its own weights"):
        load(vote_run, weights=vote_run / NETWORK_FILE)
    shutil.copy(red_run / NETWORK_FILE, vote_run)
    assert load(vote_run)[0] == corex.Run.load(red_run).settings.network.digest != first


def test_what_the_users_code_may_decide_is_traced_every_time(publish, load):
    publish("a", 0)
    for model in (toys.RedDetector(), f"{toys.__file__}:small_cnn", MODEL):
        assert [load(model, [(32, 32)])[1] for _ in range(2)] == [True, True]


RERUN = """
import sys, corex
from corex.models.remembering import ModelOptions, remembered
from corex.store import open_store
name, folder, images, out = sys.argv[1:]
print(remembered(name, ModelOptions(), (), open_store()).network.digest)
print(corex.explain(folder, images, target="red", out=out).rules[0]["text"])
print(sorted({"timm", "torch", "torchvision"} & {*sys.modules}))
"""


def test_a_rerun_imports_neither_torch_nor_timm(
    publish, untouched, load, red_run, squares, tmp_path
):
    publish("a", 0)
    network, _ = load(MODEL)
    corex.explain(red_run, squares, target="red")
    command = [sys.executable, "-c", RERUN, MODEL, red_run, squares, tmp_path / "run"]
    printed = subprocess.check_output(command, text=True)
    assert printed.splitlines() == [network, "red, if c0 is present.", "[]"]
