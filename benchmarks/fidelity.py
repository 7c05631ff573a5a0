"""Held-out fidelity over five seeds, with the defaults: python -m benchmarks.fidelity"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import FITTED, STOCK, fitted_task, stock_task
from corex.demo.job import run_demo

SEEDS = range(5)


def report(name, runs):
    held_out, fit, majority = (
        [run.fidelity[key] for run in runs] for key in ("held_out", "fit", "majority")
    )
    literals = [[x["relation"] for rule in run.rules for x in rule["literals"]] for run in runs]
    print(
        f"{name}: held-out {np.mean(held_out):.3f} ({min(held_out):.3f} to {max(held_out):.3f}), "
        f"fit {np.mean(fit):.3f}, majority {np.mean(majority):.3f}, "
        f"literals {[len(own) for own in literals]}, "
        f"of them spatial {[len(own) - own.count('has_a') for own in literals]}",
        flush=True,
    )


def main(scratch):
    demos = [run_demo(scratch / "demo", seed) for seed in SEEDS]
    report("demo", demos)
    print(*sorted({f"  {rule['text']}" for run in demos for rule in run.rules}), sep="\n")
    for name in (*STOCK, *FITTED):
        task = stock_task(name) if name in STOCK else fitted_task(name, scratch)
        report(name, [task.explain(seed=seed) for seed in SEEDS])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
