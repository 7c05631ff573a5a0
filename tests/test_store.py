"""What is computed again, and what is not."""

import random
import shutil

import pytest

import corex
from corex.crp import stage
from corex.errors import MissingArtifactError
from corex.models.cache import NetworkCache
from corex.store import open_store
from tests import toys
from tests.test_explain import explain_red, texts


def without_timings(run):
    return run.result | {"seconds": None}


def forbid_the_network(monkeypatch):
    monkeypatch.setattr(NetworkCache, "_entry", lambda *_: pytest.fail("a stage ran the network"))


def test_other_learner_settings_and_other_file_names_run_no_network(squares, tmp_path, monkeypatch):
    first = explain_red(squares)
    forbid_the_network(monkeypatch)
    assert without_timings(explain_red(squares)) == without_timings(first)
    renamed = shutil.copytree(squares, tmp_path / "images" / "deeper")
    settings = {"forbid": "c0", "seed": 4, "max_literals": 2, "relations": "compass"}
    other = explain_red(renamed.parent, verify="none", **settings)
    assert texts(other) != texts(first)


def test_new_bytes_under_an_old_name_are_seen(squares, tmp_path):
    images = shutil.copytree(squares, tmp_path / "images")
    explain_red(images)
    shutil.copy(images / "red/1.png", images / "plain/0.png")
    changed = explain_red(images).result["images"][0]
    assert (changed["path"], changed["model"], changed["explainer"]) == ("plain/0.png", True, True)


def test_new_weights_and_new_preprocessing_are_seen(squares):
    model = toys.RedDetector()
    margin = explain_red(squares, model).result["images"][-1]["margin"]
    assert explain_red(squares, model, std=0.5).result["images"][-1]["margin"] > 1.5 * margin
    model.fc.weight.data = model.fc.weight.data.roll(1, dims=1)
    assert texts(explain_red(squares, model)) == ["red, if c1 is present."]


def test_an_interrupted_job_loses_one_shard_at_most(squares, red_run, monkeypatch):
    real, calls = stage.most_relevant, []

    def interrupted_once(*arguments):
        calls.append(1)
        if len(calls) == 70:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(stage, "most_relevant", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        explain_red(squares)
    run = explain_red(squares)
    assert 80 < len(calls) <= 80 + 32
    assert without_timings(run) == without_timings(corex.Run.load(red_run))


def test_a_store_with_holes_heals(squares, store):
    first = explain_red(squares)
    for file in sorted(store.glob("objects/*"))[::2]:
        file.unlink()
    for file in sorted(store.glob("results/*"))[::3]:
        file.write_bytes(b"")
    assert without_timings(explain_red(squares)) == without_timings(first)


def test_one_wrong_bit_anywhere_in_the_store_never_changes_a_run(tmp_path, store):
    squares = toys.draw_squares(tmp_path / "two_shards", 36)
    first, draw = explain_red(squares, verify="none"), random.Random(0)
    results, errors = sorted(store.glob("results/[a-z]*")), 0
    for files in (results, *([file] for file in sorted(store.glob("objects/*")))):
        for file in files:
            data = bytearray(file.read_bytes())
            data[draw.randrange(len(data))] ^= 1 << draw.randrange(8)
            file.write_bytes(data)
        # So that the stages read their inputs again, and meet the damage.
        for file in draw.sample(results, len(results) // 2) if files is not results else []:
            file.unlink(missing_ok=True)
        try:
            run = explain_red(squares, verify="none")
        except MissingArtifactError:  # of the model or the list of files, which a rerun stores anew
            run, errors = explain_red(squares, verify="none"), errors + 1
        assert without_timings(run) == without_timings(first)
    assert errors <= 2


def test_others_cannot_read_the_store(store):
    open_store()
    assert {folder.stat().st_mode & 0o077 for folder in store.iterdir()} == {0}
