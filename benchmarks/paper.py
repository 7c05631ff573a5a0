"""The paper's kinds of table, with every learner: python -m benchmarks.paper

It needs COREX_ALEPH and COREX_POPPER, and prints Markdown.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import corex
from benchmarks.common import FITTED, STOCK, fitted_task, stock_task
from corex.demo.job import run_demo
from corex.induction.learners import all_learners
from corex.relations.counting import length
from corex.settings import MAX_LITERALS

SEEDS = range(3)
LEARNERS = all_learners()
COMPARED = ("native", "aleph", "popper")  # on every seed, and in the masking study
POPPER_SECONDS = 120  # it uses all the time that it gets
MASKINGS = ("unmasked", "irrelevant", "rule_and_irrelevant", "random_control")
COUNTS = ("true_positives", "true_negatives", "false_positives", "false_negatives")
COLON, SLIDE = "colon_tumor_mucosa", r"HE-\d+"


def learn(run, learner):
    """In an empty store, so that no answer is remembered. The peers keep all of their rules."""
    options = {"max_literals": MAX_LITERALS} if LEARNERS[learner].locate else {}
    if learner.startswith("popper"):
        options["time_limit"] = POPPER_SECONDS
    with tempfile.TemporaryDirectory() as store:
        new = corex.relearn(run, learner=learner, verify="none", store=store, **options)
        figures = new.fidelity | {
            "literals": length(new.theory.rules),
            "seconds": new.result["seconds"]["induction"],
        }
        if learner in COMPARED and run.settings.split.seed == 0:
            figures["ablation"] = corex.ablate(new)
    print(learner, figures, file=sys.stderr, flush=True)
    return figures


def tasks(scratch):
    """Each name, a function from a seed to a run, and the seeds."""
    yield "demo", lambda seed: run_demo(scratch / "demo", seed), SEEDS
    for name in (*STOCK, *FITTED):
        task = stock_task(name) if name in STOCK else fitted_task(name, scratch)
        yield name, lambda seed, task=task: task.explain(seed=seed), SEEDS
        if name == COLON:
            trained_on = replace(task, images=task.images.with_name("train"))
            yield "colon, the head's own images", lambda _, task=trained_on: task.explain(), [0]
            yield "colon, split by slide", lambda _, task=task: task.explain(groups=SLIDE), [0]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(*("| " + " | ".join(map(str, line)) + " |" for line in lines), "", sep="\n")


def joined(figures, keys, form=""):
    return " / ".join(format(figures[key], form) for key in keys)


def ablation_row(name, learner, study):
    control = study["control"]
    return [
        name,
        learner,
        joined(study["concepts"], ("rule", "background", "irrelevant")),
        f"{joined(study['f1'], MASKINGS, '.3f')} ± {control['f1']['deviation']:.3f}",
        f"{joined(study['margin_shift'], MASKINGS[1:], 'z.2f')} "
        f"± {control['margin_shift']['deviation']:.2f}",
    ]


def report(results):
    first = {name: by_seed[0] for name, by_seed in results.items()}
    cell = "{held_out:.3f} ({fit:.3f}), {literals}, {seconds:.3g} s".format_map
    table(
        ["Held out (fit), literals, time", *LEARNERS],
        [[name, *map(cell, own.values())] for name, own in first.items()],
    )
    means = {
        name: [np.mean([own[learner]["held_out"] for own in by_seed]) for learner in COMPARED]
        for name, by_seed in results.items()
        if len(by_seed) > 1
    }
    means["Mean"] = np.mean(list(means.values()), 0)
    table(
        [f"Held out, over {len(SEEDS)} seeds", *COMPARED],
        [[name, *(f"{mean:.3f}" for mean in own)] for name, own in means.items()],
    )
    studies = {name: own["native"]["ablation"] for name, own in first.items()}
    table(
        ["Unmasked", "TP / TN / FP / FN", "Mean margin"],
        [
            [name, joined(own["confusion"], COUNTS), f"{own['margin']:.2f}"]
            for name, own in studies.items()
        ],
    )
    table(
        [
            "Masked",
            "Rules by",
            "Concepts: rule / background / irrelevant",
            "F1: unmasked / irrelevant / and rule / and random",
            "Margin shift: irrelevant / and rule / and random",
        ],
        [
            ablation_row(name * (learner == COMPARED[0]), learner, own[learner]["ablation"])
            for name, own in first.items()
            for learner in COMPARED
            if own[learner]["literals"]
        ],
    )


def main(scratch):
    for learner in LEARNERS.values():
        if learner.locate:
            learner.locate()
    results = {}
    for name, explain, seeds in tasks(scratch):
        for seed in seeds:
            print(name, "seed", seed, file=sys.stderr, flush=True)
            run = explain(seed)
            own = {learner: learn(run, learner) for learner in (COMPARED if seed else LEARNERS)}
            results.setdefault(name, []).append(own)
    report(results)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
