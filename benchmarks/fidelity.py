"""Held-out fidelity over five seeds, with the defaults: python -m benchmarks.fidelity

With COREX_ALEPH, also that of Aleph with its defaults, and with all the rules that it finds.
"""

import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import FITTED, STOCK, fitted_task, stock_task
from corex.demo.job import run_demo
from corex.relations.counting import length
from corex.relations.definitions import RELATIONS
from corex.settings import MAX_LITERALS

SEEDS = range(5)
# The verdicts on concepts change no rule, and take most of the time.
NATIVE = {"verify": "relations"}
ALEPH = {
    "learner": "aleph-strict",
    "max_literals": MAX_LITERALS,
    "time_limit": 1800,
    "verify": "none",
}


def report(name, runs):
    held_out, fit, majority = (
        [run.fidelity[key] for run in runs] for key in ("held_out", "fit", "majority")
    )
    literals = [[x for rule in run.theory.rules for x in rule.literals] for run in runs]
    print(
        f"{name}: held-out {np.mean(held_out):.3f} ({min(held_out):.3f} to {max(held_out):.3f}), "
        f"fit {np.mean(fit):.3f}, majority {np.mean(majority):.3f}, "
        f"literals {[length(run.theory.rules) for run in runs]}, "
        f"of them spatial {[sum(x.relation in RELATIONS for x in own) for own in literals]}",
        flush=True,
    )
    return 1 - np.mean(held_out)


def main(scratch):
    demos = [run_demo(scratch / "demo", seed) for seed in SEEDS]
    report("demo", demos)
    print(*sorted({f"  {rule['text']}" for run in demos for rule in run.rules}), sep="\n")
    learners = {"native": NATIVE} | ({"Aleph": ALEPH} if "COREX_ALEPH" in os.environ else {})
    errors = {learner: [] for learner in learners}
    for name in (*STOCK, *FITTED):
        task = stock_task(name) if name in STOCK else fitted_task(name, scratch)
        for learner, options in learners.items():
            runs = [task.explain(seed=seed, **options) for seed in SEEDS]
            errors[learner].append(report(f"{name}, {learner}", runs))
    print("Mean held-out error:", *(f"{own} {np.mean(errors[own]):.4f}" for own in errors))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
