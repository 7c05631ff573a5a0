"""Planted reasons, found and repaired: python -m benchmarks.planted [SEED...]"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import corex
from benchmarks import planted_models as planted
from corex.demo.job import run_demo
from corex.models.loading import ModelOptions, load_network
from corex.v1.theory_pb2 import Literal
from corex.verification.claims import is_among

EXPLAINED, TESTED = 400, 1000
DISC, CROSS, PLATE = (f"c{planted.PARTS.index(part)}" for part in ("disc", "cross", "plate"))
MODELS = [
    *((kind, False) for kind in planted.LAYOUTS),
    *((kind, whole) for whole in (False, True) for kind in (*planted.ARTEFACTS, "clean")),
]
# The ways to state each reason. Any other relation counts as incidental.
REASONS = {
    "left_of": [("left_of", DISC, CROSS)],
    "above": [("above_of", DISC, CROSS)],
    "near": [("close_to", DISC, CROSS)],
    "inside": [("within", DISC, PLATE), ("center", DISC, PLATE), ("center", PLATE, DISC)],
}


def is_reason(kind, claim):
    reasons = [Literal(relation=name, concepts=pair) for name, *pair in REASONS.get(kind, [])]
    return is_among(Literal(relation=claim["relation"], concepts=claim["concepts"]), reasons)


def is_found(kind, run):
    rules = [[own for own in rule["literals"] if not own["negated"]] for rule in run.rules]
    if kind == "presence":
        wanted = {("has_a", DISC), ("has_a", CROSS)}
        return [{(x["relation"], *x["concepts"]) for x in rule} for rule in rules] == [wanted]
    if kind in REASONS:
        return any(is_reason(kind, literal) for rule in rules for literal in rule)
    return any(
        planted.is_artefact(kind, own["regions"][0]) for own in run.verification["shortcuts"]
    )


def accuracy(model, scenes):
    network = load_network(model, ModelOptions(), {(planted.SIDE,) * 2})
    says = [int(network(network.normalise(scene.pixels)).argmax()) for scene in scenes]
    return np.mean(np.equal(says, [scene.target for scene in scenes]))


def explained(kind, whole, seed, folder):
    random = np.random.default_rng([seed, 3])
    if kind in planted.LAYOUTS:
        model = planted.layout_model(kind, seed)
        scenes = planted.layout_scenes(kind, EXPLAINED, random, usual=True)
    else:
        model = planted.artefact_model(kind, seed, whole)
        scenes = planted.artefact_scenes(kind, EXPLAINED, random)
    images = planted.saved(scenes, folder / "images")
    return model, corex.explain(model, images, target="yes", contrast="no", seed=seed)


def repairs(model, run, scenes, folder):
    models = {"as trained": model, "masked": folder / "masked", "refitted": folder / "refitted"}
    corex.repair(run, models["masked"])
    corex.repair(run, models["refitted"], refit=True)
    return ", ".join(f"{name} {accuracy(own, scenes):.3f}" for name, own in models.items())


def main(seeds, scratch):
    found, wrong, incidental, flagged = [], [], [], []
    for seed in seeds:
        plain = planted.artefact_scenes("clean", TESTED, np.random.default_rng([seed, 4]))
        demo = run_demo(scratch / f"demo{seed}", seed)
        flagged.append(bool(demo.verification["shortcuts"]))
        print(f"demo, seed {seed}: {len(demo.verification['shortcuts'])} shortcuts", flush=True)
        for kind, whole in MODELS:
            model, run = explained(kind, whole, seed, scratch / f"{kind}{whole}{seed}")
            checks, shortcuts = run.verification["relations"], run.verification["shortcuts"]
            others = [own for own in checks if not is_reason(kind, own)]
            wrong += [(kind, seed, own) for own in others if own["verdict"] == "confirmed"]
            incidental += [own["verdict"] for own in others]
            name = f"{kind}, trained whole" if whole else kind
            line = f"{name}, seed {seed}: held-out {run.fidelity['held_out']:.3f}"
            if kind not in planted.ARTEFACTS:
                flagged.append(bool(shortcuts))
            if kind == "clean":
                line += f"; accuracy without artefacts {accuracy(model, plain):.3f}"
            else:
                found.append(is_found(kind, run))
                line += f"; {'found' if found[-1] else 'MISSED'}"
            if kind in planted.LAYOUTS:
                verdicts = [own["verdict"] for own in checks if is_reason(kind, own)]
                line += f" {verdicts}; {' '.join(rule['text'] for rule in run.rules)}"
            elif shortcuts:
                line += f"; accuracy without it: {repairs(model, run, plain, scratch)}"
            print(line, flush=True)
    print(f"Found: {sum(found)} of {len(found)}")
    print(f"Other relations: {dict(Counter(incidental))}")
    print(f"Clean models with a shortcut flag: {sum(flagged)} of {len(flagged)}", *wrong, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(list(map(int, sys.argv[1:])) or range(6, 9), Path(folder))
