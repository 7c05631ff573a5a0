"""Four modern CNNs beside a ResNet: python -m benchmarks.families [regions|fidelity|devices]

A region is removed by filling it with the model's mean colour. Its concept falls by the share of
the channel's mean activation that this takes away. The random region is the same one, moved by a
random offset and wrapped around the frame's edges.
"""

import argparse
import tempfile

import numpy as np
import scipy.stats
import shapely
import torch

import corex
from benchmarks.common import RESNET, STOCK, Task, photos, timed
from benchmarks.fidelity import NATIVE, SEEDS, report
from corex.crp.stage import Subject, concepts_in
from corex.decision import parse_decision
from corex.images.decoding import read_frame
from corex.models.cache import NetworkCache, plain_torch, resolve_device
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.settings import Settings
from corex.store import open_store
from tests.oracle import worst_error

FAMILIES = {
    "resnet": RESNET,
    "densenet": "timm:densenet121.tv_in1k",
    "efficientnet": "timm:efficientnet_b0.ra_in1k",
    "mobilenet": "timm:mobilenetv3_large_100.ra_in1k",
    "convnext": "timm:convnext_tiny.fb_in1k",
}
PHOTOS, FEW_PHOTOS = "ants_bees", "ewer_cup"
KINDS = ("exact", "fast")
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
            edited = (image * image.new_tensor(~gone) for gone in (own, moved))
            after = [trunk(each)[0, channel].mean() for each in edited]
            yield *(float(1 - value / before[channel]) for value in after), own.mean()


def with_interval(per_image):
    """Student's, at 95%. An image's concepts are not independent, so each image counts once."""
    half = scipy.stats.sem(per_image) * scipy.stats.t.ppf(0.975, len(per_image) - 1)
    return f"{np.mean(per_image):.2f} ± {half:.2f}"


def sample(task):
    network = load_network(task.model, ModelOptions())
    decision = parse_decision(task.target, task.contrast, network.labels, network.logit_count)
    files = np.random.default_rng(0).choice(sorted(task.images.glob("*/*.jpg")), IMAGES, False)
    frames = np.stack([read_frame(file, network.preprocessing) for file in files])
    return network, decision, frames


def find(network, decision, frames, kind, device):
    """The seconds, the concepts and the logits."""
    store = open_store(None)
    subject = Subject(store.put(network.to_bytes()), [], Settings(regions=kind).message().concepts)
    networks = NetworkCache(store, device)
    concepts_in(frames[:3], subject, decision, networks)  # to warm up
    return timed(concepts_in, frames, subject, decision, networks)


@plain_torch()
def regions(task, device):
    network, decision, frames = sample(task)
    trunk = network.up_to(layer_node(network, default_layer(network)).name).to(device)
    for kind in KINDS:
        seconds, (found, _) = find(network, decision, frames, kind, device)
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
            f"{seconds / IMAGES * 1000:.0f} ms an image",
            flush=True,
        )


def fidelity(task, device):
    runs = [task.explain(seed=seed, device=str(device), **NATIVE) for seed in SEEDS]
    report(task.model, runs)


def regions_beside_cpu(network, decision, frames, kind, device):
    (ours, logits), (theirs, reference) = (
        find(network, decision, frames, kind, own)[1] for own in (device, "cpu")
    )
    keys = (own.channel * len(frames) + own.frame for own in (ours, theirs))
    shared, first, second = np.intersect1d(*keys, return_indices=True)
    pair = ours.regions[first], theirs.regions[second]
    both, either = (shapely.area(join(*pair)) for join in (shapely.intersection, shapely.union))
    overlaps = both[either > 0] / either[either > 0]
    return (
        f"logits within {np.abs(np.subtract(logits, reference)).max():.0e}, "
        f"{len(shared)} of {len(theirs.frame)} concepts the same, "
        f"IoU {overlaps.mean():.4f}, at least {overlaps.min():.3f}"
    )


def job_on(task, device):
    """From an empty store, since results are remembered whatever the device."""
    with tempfile.TemporaryDirectory() as store:
        run = task.explain(device=device, store=store)
        return run, corex.ablate(run, device=device, store=store)["f1"]


def devices(task, device):
    """The device beside the CPU."""
    network, decision, frames = sample(task)
    for kind in KINDS:
        print(
            f"{task.model}, {kind}: {regions_beside_cpu(network, decision, frames, kind, device)}"
        )
    batch = torch.cat([network.normalise(frame) for frame in frames[:TOP]])
    options = {"target": task.target, "contrast": task.contrast, "concepts": range(25)}
    ours, theirs = (
        corex.heatmaps(task.model, batch, device=own, **options) for own in (str(device), "cpu")
    )
    errors = ((ours - theirs).abs().sum((2, 3)) / theirs.abs().sum((2, 3))).nanmedian()
    print(f"  heatmaps' relative L1: median {errors:.0e}, at most {worst_error(ours, theirs):.0e}")
    small = Task(task.model, photos(FEW_PHOTOS), *STOCK[FEW_PHOTOS])
    (ours, f1), (theirs, reference) = (job_on(small, own) for own in (str(device), "cpu"))
    print(
        f"  a job has the same rules: {ours.rules == theirs.rules}, "
        f"decisions: {ours.result['images'] == theirs.result['images']}, "
        f"F1 under masks: {f1 == reference}"
    )


def main():
    parts = {"regions": regions, "fidelity": fidelity, "devices": devices}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--family", choices=FAMILIES)
    parser.add_argument("--device", type=resolve_device, default="auto")
    chosen = parser.parse_args()
    for family in [chosen.family] if chosen.family else FAMILIES:
        for part in [chosen.part] if chosen.part else ["regions", "fidelity"]:
            parts[part](Task(FAMILIES[family], photos(PHOTOS), *STOCK[PHOTOS]), chosen.device)


if __name__ == "__main__":
    main()
