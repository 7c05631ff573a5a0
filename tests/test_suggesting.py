"""Suggested names, from the real image-text model, for shapes whose names are known."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

import corex
from corex.desk import Desk
from corex.errors import InputError, LimitError, StoppedError
from corex.models.cache import NetworkCache
from corex.suggesting.model import DEFAULT_MODEL, VARIABLE, ImageTextModel, naming_model
from corex.suggesting.stage import suggest_names
from corex.suggesting.words import built_in_words, checked_words, read_words
from corex.v1.inference_pb2 import SuggestNamesRequest
from corex.watcher import Watcher, watching
from tests import toys
from tests.test_cli import corex as command

WORDS = ["circle", "dog", "star", "triangle", "cross"]


def draw_shapes(folder):
    """Red stars and green circles, which `toys.RedDetector` finds with c0 and c1. Two are blue."""
    random = np.random.default_rng(0)
    angles, radii = np.arange(10) * np.pi / 5, np.array([26, 10] * 5)
    for number in range(24):
        image = Image.new("RGB", (128, 128))
        pen, (x, y) = ImageDraw.Draw(image), random.integers(30, 98, 2)
        if number % 2:
            corners = np.stack([x + radii * np.sin(angles), y - radii * np.cos(angles)], 1)
            pen.polygon(corners.ravel().tolist(), "red")
        else:
            pen.circle((x, y), 24, outline="lime" if number > 2 else "blue", width=6)
        toys.save(np.asarray(image), folder / ("plain", "red")[number % 2] / f"{number}.png")
    return folder


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    images, store = draw_shapes(tmp_path_factory.mktemp("shapes")), tmp_path_factory.mktemp("store")
    detector = toys.RedDetector()
    detector.fc.weight.data[1, 0] = 1000
    return Desk(corex.explain(detector, images, target="red", contrast="plain", store=store), store)


@pytest.fixture(autouse=True)
def default_model(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


def suggest(desk, concepts, words=WORDS):
    evidence = desk.study().evidence
    request = SuggestNamesRequest(evidence=evidence, concepts=concepts, words=words)
    return suggest_names(request, desk.store, NetworkCache(desk.store, "cpu")).suggestions


def test_shapes_get_their_names(desk, namer):
    found = suggest(desk, ["c1", "c0"])
    assert [(own.concept, own.name) for own in found] == [("c1", "circle"), ("c0", "star")]
    assert all(0.7 <= own.score <= 1 and own.model == DEFAULT_MODEL for own in found)


@pytest.mark.parametrize("words", [["dog"], ["dog", "teapot"], ["dog", "teapot", "forest"]])
def test_the_least_bad_word_is_no_name(desk, namer, words):
    found = suggest(desk, ["c0", "c1"], words)
    assert [own.name for own in found] == ["", ""]
    assert all(0 < own.score < 0.2 for own in found)


def test_synonyms_do_not_weaken_each_other(desk, namer):
    synonyms = ["star", "a star", "star shape"]
    alone = max(suggest(desk, ["c0"], [word])[0].score for word in synonyms)
    (together,) = suggest(desk, ["c0"], synonyms)
    assert together.name in synonyms
    assert together.score == pytest.approx(alone, abs=1e-4)


def test_a_concept_with_too_few_crops_gets_no_name(desk, namer):
    assert [(own.name, own.score) for own in suggest(desk, ["c2", "c77"])] == [("", 0)] * 2


def test_only_new_words_and_damaged_embeddings_reach_the_model(desk, namer, monkeypatch):
    first, seen, embed = suggest(desk, ["c0"]), [], ImageTextModel.embed_texts
    monkeypatch.setattr(ImageTextModel, "embed_images", lambda *_: pytest.fail("a known crop"))
    monkeypatch.setattr(
        ImageTextModel, "embed_texts", lambda self, texts: seen.extend(texts) or embed(self, texts)
    )
    assert suggest(desk, ["c0"]) == first
    known = {entry.name for entry in desk.store.entries("results")}
    suggest(desk, ["c0"], [*WORDS, "ladder"])
    (key,) = {entry.name for entry in desk.store.entries("results")} - known
    desk.store.write(f"results/{key}", b"damaged")
    assert suggest(desk, ["c0"], [*WORDS, "ladder"])[0].name == "star"
    assert seen == ["ladder", "ladder"]
    assert naming_model(torch.device("cpu")) is namer


def test_the_built_in_list_can_be_stopped(desk, namer):
    def stop(images):
        raise StoppedError("stopped")

    with watching(Watcher(stop)), pytest.raises(StoppedError):
        suggest(desk, ["c0"], [])


def test_a_folder_serves_as_the_model_and_stays_secret(desk, namer, monkeypatch, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors")
    (folder := tmp_path / "secret").symlink_to(Path(weights).parent)
    monkeypatch.setenv(VARIABLE, str(folder))
    (found,) = suggest(desk, ["c0"])
    assert (found.name, found.model) == ("star", f"local siglip {namer.identity[:8]}")


@pytest.mark.parametrize(
    ("source", "cause"), [("secret", "model.safetensors"), ("secret/gone", "neither a folder")]
)
def test_an_unusable_folder_is_refused_without_its_path(desk, monkeypatch, tmp_path, source, cause):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/config.json").write_text('{"model_type": "siglip"}')
    torch.save({}, tmp_path / "secret/pytorch_model.bin")
    monkeypatch.setenv(VARIABLE, str(tmp_path / source))
    with pytest.raises(InputError, match=f"{cause}.*{VARIABLE}") as caught:
        suggest(desk, ["c0"])
    assert "secret" not in str(caught.value)


def test_a_failed_download_names_the_remedy(desk, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setenv(VARIABLE, "nobody/nothing")
    with pytest.raises(InputError, match=f"nobody/nothing cannot be downloaded.*{VARIABLE}"):
        suggest(desk, ["c0"])


def test_bad_requests_are_refused_before_the_model_is_needed(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match="no concept spout"):
        suggest(desk, ["spout"])
    with pytest.raises(LimitError, match="256 concepts"):
        suggest(desk, ["c0"] * 257)
    with pytest.raises(LimitError, match="1,000 words"):
        suggest(desk, ["c0"], map(str, range(1001)))


@pytest.mark.parametrize("package", ["transformers", "sentencepiece"])
def test_the_missing_extra_is_named(desk, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=rf'{package}.*pip install "\.\[names\]"'):
        suggest(desk, ["c0"])


def test_words_import_without_torch_and_the_stage_without_the_extra():
    script = (
        "import sys, corex.suggesting.words; assert 'torch' not in sys.modules;"
        "import corex.suggesting.stage; print('transformers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize(
    "content",
    [
        "spout\ncafé table",
        "\ufeffspout\r\ncafé table\r\n",
        "spout\rcafé table\r",
        "\n spout \n\t\nSpout\ncafe\u0301\u00a0 table\ncafé table\n\n",
    ],
)
def test_words_are_read_as_people_save_them(tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content.encode())
    assert read_words(tmp_path / "words.txt") == ["spout", "café table"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("café".encode("cp1252"), "not UTF-8"),
        ("spout".encode("utf-16"), "not UTF-8"),
        (b" \n\n", "has no words"),
        (b"spout\n" + b"x" * 61, "'xxx.*up to 60 characters"),
        ("lid\u202e".encode(), "no control character"),
    ],
)
def test_unusable_word_files_are_refused(tmp_path, content, cause):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_words(tmp_path / "words.txt")


def test_repeats_do_not_count_against_the_limit():
    words = [str(number) for number in range(1000)]
    assert checked_words(words * 2) == words


def test_the_built_in_list_is_valid():
    assert len(built_in_words()) > 200
    assert checked_words(built_in_words()) == built_in_words()


def test_a_run_shows_its_suggestions_until_the_user_names_the_concept(desk, namer, tmp_path):
    desk.run.save(tmp_path / "run")
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    printed = command("suggest", tmp_path / "run", "--words", tmp_path / "words.txt").stdout
    assert printed.startswith("1. red, if star? (c0) is present.")
    assert "model-suggested. With their scores: c0 star " in printed
    run = corex.suggest_names(tmp_path / "run", "c1", words=["dog", "ship"])
    assert [own["name"] for own in run.result["suggestions"]] == ["star", ""]
    assert "The name is model-suggested, with a score of" in run.report
    assert corex.describe_concepts(run)["concepts"][0]["suggestion"]["name"] == "star"
    named = corex.name_concepts(run, {"c0": "sheriff"})
    assert named.rules[0]["text"] == "red, if sheriff (c0) is present."
    assert [own["concept"] for own in named.result["suggestions"]] == ["c1"]
