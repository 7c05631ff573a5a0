"""The ants_bees job through the CLI, from an empty store: python -m benchmarks.job

Also the cost of all that follows the heatmaps, in forward passes of the same model.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from benchmarks.common import RESNET, median_seconds, stock_task, timed
from corex.crp import regions
from corex.crp.native import NativeEngine
from corex.images.decoding import read_frame
from corex.models.layers import layer_node
from corex.models.loading import ModelOptions, load_network
from corex.models.sources import load_module


def command_seconds(*arguments):
    command = [sys.executable, "-m", "corex", *map(str, arguments)]
    return timed(subprocess.run, command, capture_output=True, check=True)[0]


def regions_seconds(network, files):
    """Per image. In a job they are part of the stage that makes the heatmaps."""
    engine = NativeEngine(network, layer_node(network, "layer4"), "epsilon_plus_flat")
    start, total = torch.zeros(1000), 0
    start[309], start[310] = 1, -1
    for file in files:
        attribution = engine.attribute(
            network.normalise(read_frame(file, network.preprocessing)), start
        )
        channels = attribution.relevance.abs().topk(25).indices
        seconds, maps = timed(regions.without_collapsed, attribution.heatmaps(channels))
        signs = attribution.relevance[channels].sign()
        total += seconds + timed(regions.find_regions, maps, signs, (224, 224), 32)[0]
    return total / len(files)


def main(scratch):
    task, out = stock_task("ants_bees"), scratch / "run"
    os.environ["COREX_STORE"] = str(scratch / "store")
    job = ["explain", "--model", RESNET, "--images", task.images, "--out", out]
    job += ["--target", task.target, "--contrast", task.contrast]
    whole = command_seconds(*job)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    result = json.loads((out / "result.json").read_text())
    print(f"job: {whole:.0f} s, peak memory {peak:.2f} GB, stages {result['seconds']}")
    print(f"again with --forbid: {command_seconds(*job, '--forbid', 'c599'):.1f} s")
    print(f"with fast regions: {command_seconds(*job, '--regions', 'fast'):.0f} s")
    print(f"demo: {command_seconds('demo', '--out', scratch / 'demo'):.0f} s")

    model, image = load_module(RESNET).eval(), torch.randn(1, 3, 224, 224)
    with torch.inference_mode():
        forward = median_seconds(31, model, image)
    files = sorted(task.images.glob("*/*"))[::10]
    costs = {"regions": regions_seconds(load_network(model, ModelOptions()), files)}
    for stage in ("relations", "split", "induction", "evaluation", "report"):
        costs[stage] = result["seconds"][stage] / len(result["images"])
    print("ms per image:", ", ".join(f"{name} {cost * 1e3:.1f}" for name, cost in costs.items()))
    print(f"together {sum(costs.values()) / forward:.2f} forward passes of {forward * 1e3:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
