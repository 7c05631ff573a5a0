"""The worked examples of docs/extending.md, as they are printed there."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from zennit import composites
from zennit.rules import WSquare
from zennit.torchvision import VGGCanonizer

import corex
from corex.crp import rules
from corex.induction import learners
from corex.relations import definitions
from tests import toys
from tests.oracle import worst_error, zennit_heatmaps

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")


def example(heading):
    return re.search(f"## {heading}\n.*?```python\n(.*?)```", PAGE, re.S)[1]


def side_by_side():
    """One logit, positive where some row has both red and blue."""

    def forward(model, x):
        rows = model.rows(model.features(x)).flatten(1)
        return model.fc(model.both(rows).relu())

    both, fc = torch.nn.Linear(3 * 32, 64), torch.nn.Linear(64, 1)
    # A little of each row also passes by itself, so that both colours are relevant in every image.
    both.weight.data = torch.kron(torch.tensor([[1, 0, 1], [0.01, 0, 0.01]]), torch.eye(32))
    both.bias.data = torch.tensor([-0.2] * 32 + [0] * 32)
    fc.weight.data.fill_(10)
    fc.bias.data.fill_(-1)
    rows = torch.nn.AvgPool2d((1, 32))
    return toys.Custom(forward, features=toys.colour_detectors(), rows=rows, both=both, fc=fc)


def draw_pairs(folder):
    """A red and a blue square, in each other image at the same height."""
    random = np.random.default_rng(0)
    for number in range(60):
        pixels = np.zeros((32, 32, 3), np.uint8)
        tops = random.choice([1, 9, 17, 25], 2, replace=False)[[0, number % 2]]
        lefts = random.permutation([1, 17]) + random.integers(0, 8, 2)
        for colour, top, left in zip((0, 2), tops, lefts, strict=True):
            pixels[top : top + 6, left : left + 6, colour] = 255
        toys.save(pixels, folder / f"{number}.png")
    return folder


def test_a_new_relation_is_learned_proved_and_tested(tmp_path, monkeypatch):
    added = {}
    exec(example("A relation"), vars(definitions) | {"RELATIONS": added})
    monkeypatch.setitem(definitions.RELATIONS, "level_with", added["level_with"])
    monkeypatch.setattr("corex.settings.SETS", (*definitions.SETS, "level"))
    images = draw_pairs(tmp_path / "images")
    run = corex.explain(side_by_side(), images, target="pair=1", relations="all")
    assert [rule["text"] for rule in run.rules] == ["pair, if c0 is level with c2."]
    verdicts = {own["relation"]: own["verdict"] for own in run.verification["relations"]}
    assert verdicts["level_with"] == "confirmed"
    assert corex.why(run, "0.png", prove=True)["proof"]["proved"]


def test_a_new_learner_is_found_by_its_module(vote_run, tmp_path, monkeypatch):
    with pytest.raises(corex.InputError, match="one of aleph, aleph-strict, native, popper"):
        corex.relearn(vote_run, learner="stump")
    (folder := tmp_path / "more").mkdir()
    (folder / "stump.py").write_text(example("A learner"))
    monkeypatch.setattr(learners, "__path__", [*learners.__path__, str(folder)])
    run = corex.relearn(vote_run, learner="stump", forbid="c0")
    del sys.modules[f"{learners.__name__}.stump"]
    assert [rule["text"] for rule in run.rules] == ["yes, if c3 is present."]


def test_a_new_relevance_rule_is_zennits_and_is_inspected(monkeypatch):
    monkeypatch.setattr(rules, "COMPOSITES", dict(rules.COMPOSITES))
    exec(example("A relevance rule"), dict(vars(rules)))
    model, image, name = toys.small_cnn(), toys.noise(1, 3, 20, 28), "epsilon_plus_square"
    plain = composites.EpsilonPlus()
    first = [(torch.nn.Conv2d, WSquare())]
    theirs = composites.SpecialFirstLayerMapComposite(plain.layer_map, first, [VGGCanonizer()])
    ours = corex.heatmaps(model, image, target=1, concepts=range(8), composite=name)[0]
    assert worst_error(ours, zennit_heatmaps(model, image, 1, "6", range(8), theirs)) < 1e-3
    listed = corex.inspect(model, size=(20, 28), composite=name)["operations"]
    assert listed[0]["rule"] == "w_square"
