"""`corex batch` in this process."""

import csv
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from safetensors.torch import save_model
from scipy import stats

import corex
from corex.batches.table import tabulate
from corex.batching import inputs
from corex.host import Host
from corex.metrics import NAMES
from corex.store import FORMAT, open_store
from corex.v1.batch_pb2 import Ledger
from corex.v1.verbalization_pb2 import TabulateRequest
from tests import batch_models, browsing, toys
from tests.batch_models import workspace
from tests.test_cli import corex as command

MATRIX = """
models:
  red: models.py:red
  green: {model: models.py:green, settings: {verify: none}}
  broken: models.py:broken
datasets:
  one: {images: one, pairs: [[red, plain], [blue]]}
  two: {images: two, holdout_images: one, settings: {verify: none}}
pairs: [[red, plain]]
common: {sample: 5}
thresholds: {fidelity: {min: 0.9}, model_accuracy: {min: 0.9}}
"""
SMALL = """
models: {v: {model: "models.py:red", weights: v.safetensors}}
datasets: [one, two]
pairs: [[red]]
common: {verify: none, relations: none}
"""


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    root = tmp_path_factory.mktemp("batch")
    return corex.batch(workspace(root, MATRIX), out=root / "out", store=root / "store")


@pytest.fixture
def small(tmp_path):
    file = workspace(tmp_path, SMALL, images=24)
    save_model(toys.RedDetector(), tmp_path / "v.safetensors")
    return lambda: corex.batch(file, out=tmp_path / "out")


@pytest.fixture
def stages(monkeypatch):
    """The names of the stages that are asked, whether they remember the answer or not."""
    asked, run = [], Host.run
    monkeypatch.setattr(
        Host,
        "run",
        lambda host, stage, request: asked.append(stage.method) or run(host, stage, request),
    )
    return asked


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_two_checkouts_of_one_package_are_two_models(tmp_path):
    for name in ("red", "green"):
        (tmp_path / name / "src").mkdir(parents=True)
        (tmp_path / name / "src/net.py").write_text(
            f"from tests.batch_models import {name} as make"
        )
        (tmp_path / name / "model.py").write_text(
            "import sys\nsys.path.insert(0, __file__.removesuffix('model.py') + 'src/../src')\n"
            "from net import make"
        )
    file = workspace(tmp_path, SMALL, images=24)
    edit(file, SMALL.splitlines()[1], "models: {a: red/model.py:make, b: green/model.py:make}")
    table = corex.batch(file, out=tmp_path / "out").table
    assert (table.model_accuracy == 1).tolist() == [True, True, False, False]


def test_unreadable_files_are_counted_and_can_close_the_gate(small, tmp_path):
    (tmp_path / "one/red/1.png").write_bytes((tmp_path / "one/red/1.png").read_bytes()[:90])
    (tmp_path / "one/red/3.png").write_bytes(b"")
    edit(tmp_path / "batch.yaml", "common:", "thresholds: {skipped: {max: 0}}\ncommon:")
    batch = small()
    assert (batch.table.skipped.tolist(), batch.exit_code) == ([2, 0], 3)
    assert "2 unreadable file(s) skipped" in repr(batch)
    assert "Skipped 2 unreadable files" in (tmp_path / "out/report.html").read_text()


def test_a_folder_cannot_be_its_own_held_out_one(small, tmp_path):
    edit(tmp_path / "batch.yaml", "[one, two]", "[{images: one, holdout_images: two/../one}]")
    with pytest.raises(corex.InputError, match="is also the held-out folder"):
        small()


def test_it_goes_on_past_failed_runs_and_holds_the_rest_to_the_thresholds(done):
    table = done.table
    assert table.status.tolist() == [
        *("passed", "failed", "passed"),
        *("missed", "failed", "missed"),
        *["failed"] * 3,
    ]
    assert (done.passed, done.exit_code) == (False, 1)
    assert table.rule_text[[0, 3]].tolist() == ["red, if c0 is present.", "red, if c1 is present."]
    assert "knows no class 'blue'" in table.error[1]
    assert table.error[6:].str.contains("does not load.*no such layer").all()
    assert table.missed[3].startswith("model_accuracy 0.")
    assert table.held_out_images[[0, 2]].tolist() == [12, 40]
    assert done.result["ranking"]["unranked"] == ["broken"]
    assert "too few for a test" in repr(done)


def test_a_row_has_the_figures_of_an_ordinary_run(done):
    row, images = done.result["runs"][0], done.folder.parent / "one"
    saved = corex.Run.load(done.folder / row["folder"])
    alone = corex.explain(toys.RedDetector(), images, target="red", contrast="plain", sample=5)
    assert [row["fidelity_low"], row["fidelity_high"]] == alone.fidelity["interval"]
    assert {name: row[name] for name in NAMES} == saved.result["metrics"]
    assert saved.result["metrics"] == alone.result["metrics"] | {"robustness": 1}
    f1 = alone.result["ablation"]["f1"]
    assert row["ablation_drop"] == f1["random_control"] - f1["rule_and_irrelevant"] > 0.5
    assert corex.why(saved, "red/1.png")["text"] == corex.why(alone, "red/1.png")["text"]


def test_the_runs_of_a_model_share_one_copy_of_it(done):
    networks = list(done.folder.glob("runs/*/*/*/*/network.safetensors"))
    assert (len(networks), len({file.stat().st_ino for file in networks})) == (4, 2)


def test_the_csv_is_the_parquet(done):
    read = pd.read_csv(done.folder / "table.csv", dtype=done.table.dtypes.to_dict())
    pd.testing.assert_frame_equal(read, done.table)


def test_each_model_and_folder_is_read_once(small, monkeypatch, tmp_path):
    calls = []
    for name in ("load_network", "list_images"):
        own = getattr(inputs, name)
        monkeypatch.setattr(inputs, name, lambda *a, own=own: calls.append(own.__name__) or own(*a))
    edit(tmp_path / "batch.yaml", "[[red]]", "[[red], [plain]]")
    assert small().result["tally"]["passed"] == 4
    assert sorted(calls) == ["list_images", "list_images", "load_network"]


def test_only_what_is_missing_or_changed_is_done_again(small, stages, store, tmp_path):
    def redone():
        stages.clear()
        rules = small().table.rule_text.tolist()
        return stages.count("Appraise"), rules

    red, green = (["red, if c0 is present."] * 2, ["red, if c1 is present."] * 2)
    assert redone() == (2, red)
    shutil.rmtree(store)
    assert redone() == (0, red)
    first, second = sorted((tmp_path / "out").glob("runs/*/*/*/*"))
    edit(first / "result.json", '"c0"', '"c2"')
    (second / "evidence.zip").unlink()
    assert redone() == (2, red)
    shutil.copy(tmp_path / "one/red/1.png", tmp_path / "two/red/1.png")
    assert redone() == (1, red)
    edit(tmp_path / "batch.yaml", "verify: none", "verify: none, seed: 1")
    assert redone() == (2, red)
    save_model(batch_models.green(), tmp_path / "v.safetensors")
    assert redone() == (2, green)
    (tmp_path / "v.safetensors").write_bytes(b"damaged")
    assert small().result["tally"]["failed"] == 2
    assert [file.name for file in first.iterdir()] == ["receipt.json"]


def test_a_stopped_batch_leaves_no_table_and_goes_on(small, stages, monkeypatch, tmp_path):
    def stop_at_the_second(host, stage, request):
        if stage.method == "Induce" and "Induce" in stages:
            raise next(errors)
        return run(host, stage, request)

    run, errors = Host.run, iter([MemoryError("too large"), KeyboardInterrupt()])
    monkeypatch.setattr(Host, "run", stop_at_the_second)
    assert small().table.error.tolist()[1] == "MemoryError: too large"
    with pytest.raises(KeyboardInterrupt):
        small()
    assert not (tmp_path / "out/table.csv").exists()
    assert json.loads((tmp_path / "out/batch.json").read_text())["passed"] is False
    stages.clear()
    assert (small().passed, stages.count("Appraise")) == (True, 1)


@pytest.mark.parametrize("name", ["table.csv", "runs/v/two/red_vs_the_rest/default/theory.pl"])
def test_it_overwrites_no_file_of_anothers(small, name, stages, tmp_path):
    (file := tmp_path / "out" / name).parent.mkdir(parents=True)
    file.write_text("mine")
    with pytest.raises(corex.InputError, match="would be overwritten"):
        small()
    assert (file.read_text(), stages) == ("mine", [])


def test_exit_codes_gate_a_release(small, tmp_path):
    def gate(thresholds):
        (tmp_path / "batch.yaml").write_text(f"{SMALL}keep: reports\nthresholds: {thresholds}")
        return command("batch", tmp_path / "batch.yaml", "--out", tmp_path / "out", "--json")

    passed = gate("{fidelity: {min: 1}, fidelity_gain: {min: 0.5}}")
    assert (passed.exit_code, json.loads(passed.stdout)["passed"]) == (0, True)
    assert not list(tmp_path.glob("out/**/evidence.zip"))
    assert gate("{rules: {max: 1}}").exit_code == 3
    unknown = gate("{shortcuts: {max: 0}}")
    missed = json.loads(unknown.stdout)["runs"][0]["missed"]
    assert (unknown.exit_code, missed) == (3, {"shortcuts": "shortcuts was not measured"})
    assert gate("{fidelity: {min: 90}}").exit_code == 2


def test_a_shortcut_stops_the_release(tmp_path):
    text = "models: models.py:gullible\ndatasets: stamped\npairs: [[red]]\ncommon: {sample: 5}\n"
    file = workspace(tmp_path, text + "thresholds: {shortcuts: {max: 0}}", images=0)
    toys.draw_stamped(tmp_path / "stamped", 40)
    done = command("batch", file, "--out", tmp_path / "out")
    assert (done.exit_code, "MISSED: shortcuts 1 is above 0." in done.stdout) == (3, True)
    assert pd.read_parquet(tmp_path / "out/table.parquet").shortcut_text[0].startswith("c3: ")


def tabled(fidelities, models):
    """The files for made-up runs, whose `fidelities` are [data set, model]."""
    ledger, store = (
        Ledger(format=FORMAT, thresholds=[{"column": "fidelity", "min": 0.6}]),
        open_store(),
    )
    for (block, model), fidelity in np.ndenumerate(fidelities):
        label = {"model": models[model], "dataset": f"@set{block}", "target": "-1", "settings": "s"}
        entry = ledger.entries.add(label=label, error=f"={models[model]}")
        if not np.isnan(fidelity):
            entry.appraisal.fidelity.held_out = entry.appraisal.metrics.fidelity = fidelity
            entry.appraisal.rule_sentences.append(f"{models[model]}, if c0 is present.")
    found = tabulate(TabulateRequest(ledger=store.put_message(ledger)), store).documents
    return dict(zip(found.names, map(store.get, found.files), strict=True))


@pytest.mark.parametrize("count", [4, 40])
def test_the_ranking_is_friedmans_over_the_blocks(count):
    fidelities = np.random.default_rng(0).random((6, count + 1))
    fidelities[2, -1] = np.nan
    names = [f"v{number}" for number in range(count + 1)]
    ranking = json.loads(tabled(fidelities, names)["batch.json"])["ranking"]
    whole = fidelities[:, :-1]
    assert ranking["p"] == pytest.approx(stats.friedmanchisquare(*whole.T).pvalue)
    ranks = dict(zip(names, stats.rankdata(-whole, axis=1).mean(0), strict=False))
    assert (ranking["mean_ranks"], ranking["unranked"]) == (pytest.approx(ranks), names[-1:])
    assert bool(ranking["nemenyi"]) == (count == 4)


@pytest.mark.parametrize("viewport", [browsing.LAPTOP, browsing.PHONE])
def test_users_text_stays_text(browser, viewport, tmp_path):
    names = ["=SUM(A1)", "x;=1+1", browsing.CONCEPT_NAME, "$\\x^$ ../" + "w" * 50]
    files = tabled(
        np.array([[0.9, 0.8, 0.5, 0.7], [0.9, 0.7, 0.8, 0.6], [1, 0.7, 0.8, 0.6]]), names
    )
    rows = list(csv.DictReader(files["table.csv"].decode("utf-8-sig").splitlines()))
    assert [row["model"] for row in rows[:4]] == ["'=SUM(A1)", *names[1:]]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    (tmp_path / "report.html").write_bytes(files["report.html"])
    with browsing.tab(browser, viewport) as page:
        page.goto((tmp_path / "report.html").as_uri())
        browsing.check_layout(page)
        assert all(name in page.inner_text("table.runs") for name in names)
        assert page.locator("td.missed").all_inner_texts() == ["0.500 ✗"]
        assert page.locator("figure img").count() == 1
