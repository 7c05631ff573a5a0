import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from corex import Settings, cli
from tests import toys

MODEL = f"{toys.__file__}:red_detector"


def corex(*arguments):
    return CliRunner().invoke(cli.main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def explain(squares, tmp_path):
    common = ["--model", MODEL, "--images", squares, "--target", "red", "--out", tmp_path / "run"]
    return lambda *more: corex("explain", *common, *more)


def test_explain_prints_rules_and_fidelity(explain):
    done = explain("--size", "32x32", "--mean", "0,0,0", "--std", "1", "--layer", "features.0")
    assert done.exit_code == 0
    assert done.stdout.startswith("1. red, if c0 is present.\nOtherwise: not red.\n\nHeld-out fid")
    assert "concepts: 100%" in done.stderr


def test_json_is_all_that_is_on_standard_output(explain, squares, tmp_path):
    result = json.loads(explain("--json", "--forbid", "c01", "--forbid", "above_of").stdout)
    assert result == json.loads((tmp_path / "run/result.json").read_text())
    assert result["settings"]["learner"]["forbid"] == ["above_of", "c1"]
    applied = json.loads(corex("apply", tmp_path / "run", "--images", squares, "--json").stdout)
    assert [i["explainer"] for i in applied["images"]] == [i["model"] for i in result["images"]]


def test_apply_names_the_rule(red_run, squares):
    line = corex("apply", red_run, "--images", squares / "red/1.png").stdout.splitlines()[0]
    assert line == "1.png: the model says red, the rules say red (rule 1)"


def test_fit_head_reports_f1(squares, tmp_path):
    done = corex("fit-head", "--model", MODEL, "--images", squares, "--out", tmp_path / "model")
    assert "Train F1 1.000 on 56 images.\nTest F1 1.000 on 24 images." in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--images nowhere", "'nowhere' does not exist"),
        ("--holdout-images=", "'' does not exist"),
        ("--mean 123", "by 255"),
        ("--resize fill", "crop or squash"),
        ("--weights nowhere.pt", "nowhere.pt does not exist"),
        ("--target blue", "knows no class 'blue'"),
        ("--concepts 0", "from 1 to 256"),
        ("--concepts 9999", "from 1 to 256"),
        ("--concepts 3 --quantile 0.5", "only one"),
        ("--quantile 1", "below 1"),
        ("--holdout nan", "above 0"),
        ("--holdout 0.5 --holdout-images x", "Give one"),
        ("--holdout 0.99", "too few images"),
        ("--groups (", "no regular expression"),
        ("--seed -1", "--seed is -1"),
        ("--forbid c3", "no concept c3"),
        ("--forbid above", "above_of"),
        ("--relations near", "alignment"),
        ("--regions fast --engine zennit-crp", "Only the native engine"),
        ("--composite gamma", "no composite 'gamma'"),
        ("--learner foil", "native, popper"),
        ("--time-limit 0", "above 0"),
        ("--layer fc", "Name a module such as"),
        ("--layer features --layer features.0", "have the same concepts"),
        ("--device cuda:99", "no device cuda:99"),
        (f"--out {toys.__file__}/run", "not a folder that you can write to"),
    ],
)
def test_bad_input_exits_2_with_one_message(arguments, message, explain, tmp_path):
    done = explain(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.splitlines()[-1].startswith("Error: ")
    assert message in done.stderr.splitlines()[-1]
    assert not (tmp_path / "run").exists()


def test_a_store_that_is_no_folder_is_refused(explain, monkeypatch):
    monkeypatch.setenv("COREX_STORE", toys.__file__)
    assert "COREX_STORE" in explain().stderr


def test_the_help_and_the_docs_cover_every_setting():
    options = {option.name: option for option in cli.main.commands["explain"].params}
    for field in dataclasses.fields(Settings):
        shown = re.search(r"\[(.*)\]$", options[field.name].help)
        if isinstance(field.default, str | int | float):
            assert type(field.default)(shown[1]) == field.default
    docs = Path(__file__).parents[1] / "docs"
    manual = "".join(
        (docs / f"{page}.md").read_text()
        for page in ("cli", "reasons", "audits", "report", "tables", "prolog", "servers")
    )
    for command in cli.main.commands.values():
        assert f"corex {command.name}" in manual
        assert all(own.opts[0] in manual for own in command.params if isinstance(own, click.Option))


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import corex.cli", "'numpy' in sys.modules"),
        ("import corex; corex.Run, corex.Settings, corex.Client", "'torch' in sys.modules"),
        ("import corex, torch; corex.explain, corex.fit_head", "torch.cuda.is_initialized()"),
    ],
)
def test_importing_takes_no_more_than_it_needs(code, unwanted):
    assert (
        subprocess.run([sys.executable, "-c", f"import sys; {code}; exit({unwanted})"]).returncode
        == 0
    )


def test_a_command_that_loads_torchvision_ends_quietly(tmp_path):
    (tmp_path / "net.py").write_text("from torchvision.models import resnet18")
    command = [sys.executable, "-m", "corex", "inspect", f"{tmp_path}/net.py:resnet18", "--size=32"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""
