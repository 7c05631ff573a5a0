"""The ants_bees job through the CLI, beside zennit-crp and Aleph: python -m benchmarks.job

It needs COREX_ALEPH.
"""

import json
import os
import resource
import statistics
import tempfile
from functools import partial
from pathlib import Path

import torch

from benchmarks.common import RESNET, command_seconds, stock_task, timed
from benchmarks.heatmaps import Subject
from benchmarks.induction import aleph_on
from corex.induction.learners import aleph
from corex.models.cache import plain_torch
from corex.models.sources import load_module

SAMPLE, CONCEPTS = 8, 25


@plain_torch()
def zennit_seconds(files):
    """Per image, for the heatmaps alone. It is told which concepts are the most relevant."""
    subject = Subject(load_module("torchvision:resnet50"), torch.device("cpu"))
    some = [subject.photo(file, 309, CONCEPTS) for file in files[:: len(files) // SAMPLE][:SAMPLE]]
    size, at_once = subject.fastest_zennit(some)
    seconds, _ = timed(subject.each, partial(subject.zennit, batch_size=size), some, at_once)
    print(f"zennit-crp, batch size {size}, {at_once} at once: {seconds / SAMPLE:.2f} s an image")
    return seconds / SAMPLE


def median_of_five(*arguments):
    return statistics.median(command_seconds(*arguments) for _ in range(5))


def main(scratch):
    aleph.command()  # refuses now if there is none
    task, out = stock_task("ants_bees"), scratch / "run"
    os.environ["COREX_STORE"] = str(scratch / "store")
    print(f"demo: {command_seconds('demo', '--out', scratch / 'demo'):.0f} s")
    job = ["explain", "--model", RESNET, "--images", task.images, "--out", out]
    job += ["--target", task.target, "--contrast", task.contrast]
    ours = command_seconds(*job)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    result = json.loads((out / "result.json").read_text())
    print(f"job: {ours:.0f} s, peak memory {peak:.2f} GB, stages {result['seconds']}")
    print(f"again: {median_of_five(*job):.2f} s; --help: {median_of_five('--help'):.2f} s")
    print(f"again with --forbid: {command_seconds(*job, '--forbid', 'c599'):.1f} s")
    print(f"with fast regions: {command_seconds(*job, '--regions', 'fast'):.0f} s", flush=True)

    files = sorted(task.images.glob("*/*"))
    heatmaps = len(files) * zennit_seconds(files)
    store, _, seen = task.observe()
    learning = aleph_on(store, seen)[0]
    ratio = (heatmaps + learning) / ours
    print(f"zennit-crp {heatmaps:.0f} s, Aleph {learning:.0f} s: {ratio:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
