"""A run of `toys.RedAboveBlue` in format 1. Never make it anew: every version must open it."""

import shutil
from pathlib import Path

import pytest

import corex
from tests import toys

RULE = "over, if red square (c0) is above blue square (c2)."


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1") / "run", tmp_path / "run")


def test_it_opens_with_its_findings(stored):
    run = corex.Run.load(stored)
    assert ([rule["text"] for rule in run.rules], run.fidelity["held_out"]) == ([RULE], 1)
    assert [own["verdict"] for own in run.verification["relations"]] == ["confirmed", "unclear"]
    assert len(run.result["images"]) == 40


def test_its_evidence_answers_questions(stored):
    assert RULE in str(corex.why(stored, "over/1.png"))
    assert "<img" in corex.view(stored, concept="c0").html
    assert corex.relearn(stored, max_literals=1).fidelity["held_out"] == 1


def test_its_model_runs_and_agrees_with_todays(stored, tmp_path):
    images = toys.draw_stacks(tmp_path / "images", 40)
    assert corex.apply(stored, images)["fidelity"] == 1
    today = corex.explain(toys.RedAboveBlue(), images, target="over=1", contrast="under=0")
    found = corex.diff(stored, today).result["images"]
    assert (found["shared"], found["models_differ"]) == (40, [])
