"""Regions and fidelity for four modern CNNs: python -m benchmarks.families [regions|fidelity]

A region is removed by filling it with the model's mean colour. Its concept falls by the share of
the channel's mean activation that this takes away. The random region is the same one, moved by a
random offset and wrapped around the frame's edges.
"""

import argparse

import numpy as np
import scipy.stats
import shapely
import torch

from benchmarks.common import STOCK, Task, photos, timed
from benchmarks.fidelity import SEEDS, report
from corex.crp.stage import Subject, concepts_in
from corex.decision import parse_decision
from corex.images.decoding import read_frame
from corex.local import Here
from corex.models.cache import NetworkCache
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.progress import Progress
from corex.settings import Settings

FAMILIES = {
    "densenet": "timm:densenet121.tv_in1k",
    "efficientnet": "timm:efficientnet_b0.ra_in1k",
    "mobilenet": "timm:mobilenetv3_large_100.ra_in1k",
    "convnext": "timm:convnext_tiny.fb_in1k",
}
PHOTOS = "ants_bees"
IMAGES, TOP = 24, 5


def falls(trunk, frame, channels, outlines, random):
    """[concept with a region]: its fall without that region and without a random one; its area."""
    image = trunk.normalise(frame)
    before = trunk(image).mean((0, 2, 3))
    y, x = np.indices(frame.shape[:2]) + 0.5
    for channel, outline in zip(channels, outlines, strict=True):
        if not outline.is_empty:
            own = shapely.contains_xy(outline, x, y)
            moved = np.roll(own, random.integers(own.shape), (0, 1))
            after = [trunk(image * torch.tensor(~gone))[0, channel].mean() for gone in (own, moved)]
            yield *(float(1 - value / before[channel]) for value in after), own.mean()


def with_interval(per_image):
    """Student's, at 95%. An image's concepts are not independent, so each image counts once."""
    half = scipy.stats.sem(per_image) * scipy.stats.t.ppf(0.975, len(per_image) - 1)
    return f"{np.mean(per_image):.2f} ± {half:.2f}"


def regions(task):
    network = load_network(task.model, ModelOptions())
    trunk = network.up_to(layer_node(network, default_layer(network)).name)
    decision = parse_decision(task.target, task.contrast, network.labels, network.logit_count)
    files = np.random.default_rng(0).choice(sorted(task.images.glob("*/*.jpg")), IMAGES, False)
    frames = np.stack([read_frame(file, network.preprocessing) for file in files])
    store = Here(None, "cpu", Progress(False)).store
    artifact, networks = store.put(network.to_bytes()), NetworkCache(store, "cpu")
    for kind in ("exact", "fast"):
        subject = Subject(artifact, [], Settings(regions=kind).message().concepts)
        concepts_in(frames[:1], subject, decision, networks)  # loads and compiles
        seconds, (found, _) = timed(concepts_in, frames, subject, decision, networks)
        random, means = np.random.default_rng(0), []
        for number, frame in enumerate(frames):
            top = np.flatnonzero(found.frame == number)[:TOP]
            if rows := list(falls(trunk, frame, found.channel[top], found.regions[top], random)):
                means.append(np.mean(rows, axis=0))
        own, other, area = np.transpose(means)
        print(
            f"{task.model}, {kind}: falls by {with_interval(own)}, "
            f"at random {with_interval(other)}, difference {with_interval(own - other)}, "
            f"larger in {(own > other).sum()} of {len(means)} images, area {area.mean():.0%}, "
            f"without a region {shapely.is_empty(found.regions).mean():.1%}, "
            f"{seconds / IMAGES:.2f} s an image",
            flush=True,
        )


def fidelity(task):
    report(task.model, [task.explain(seed=seed) for seed in SEEDS])


def main():
    parts = {"regions": regions, "fidelity": fidelity}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--family", choices=FAMILIES)
    chosen = parser.parse_args()
    for family in [chosen.family] if chosen.family else FAMILIES:
        for part in [chosen.part] if chosen.part else parts:
            parts[part](Task(FAMILIES[family], photos(PHOTOS), *STOCK[PHOTOS]))


if __name__ == "__main__":
    main()
