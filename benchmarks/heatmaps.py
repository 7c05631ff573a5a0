"""Heatmaps for 50 concepts beside zennit-crp: python -m benchmarks.heatmaps"""

import argparse
from collections import defaultdict
from functools import partial

import numpy as np
import shapely
import torch
import torchvision

import corex
from benchmarks.common import median_seconds, photos
from corex.crp import regions
from corex.crp.stage import make_engine
from corex.images.decoding import read_frame
from corex.models.cache import plain_torch, resolve_device
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.models.sources import load_module
from corex.settings import Settings
from tests.oracle import worst_error, zennit_heatmaps
from tests.toys import randomised

CONCEPTS = 50
BATCH_SIZES = {"cpu": (1, 2, 5, 10), "cuda": (5, 10, 25, 50)}
MODELS = ("vgg16", "resnet50")
PHOTOS = [
    ("ants_bees", "bee", 309),
    ("ewer_cup", "ewer", 725),
    ("cub_bunting_blackbird", "bunting", 14),
]


class Subject:
    def __init__(self, model, device):
        self.model = model.eval().to(device)
        self.network = load_network(self.model, ModelOptions()).to(device)
        self.layer = default_layer(self.network)
        node = layer_node(self.network, self.layer)
        self.engine = make_engine(self.network, node, Settings().message().concepts)
        self.spacing = 224 / node.shape[2]

    def show(self, photo_set, folder, target):
        file = sorted((photos(photo_set) / folder).iterdir())[20]
        self.image = self.network.normalise(
            read_frame(file, self.network.preprocessing)
        ).contiguous()
        self.target, self.start = target, self.image.new_tensor(np.arange(1000) == target)
        relevance = self.engine.attribute(self.image, self.start).relevance
        self.channels = relevance.abs().topk(CONCEPTS).indices
        self.signs = relevance[self.channels].sign()

    def zennit(self, batch_size, count=CONCEPTS):
        channels = self.channels[:count].tolist()
        return zennit_heatmaps(
            self.model, self.image, self.target, self.layer, channels, None, batch_size
        )

    def zennit_on_tensor_cores(self, batch_size):
        """As torch's defaults have it on a GPU."""
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=True):
            return self.zennit(batch_size)

    def one_call(self):
        return corex.heatmaps(self.model, self.image, target=self.target, concepts=self.channels)[0]

    def in_a_job(self):
        return self.engine.attribute(self.image, self.start).heatmaps(self.channels)

    def fast_regions(self):
        attribution = self.engine.attribute(self.image, self.start)
        return self.regions_of(
            attribution.fast_heatmaps(self.channels, regions.grid_for((224, 224)))
        )

    def regions_of(self, maps):
        return regions.find_regions(maps, self.signs, (224, 224), self.spacing).regions


def alignments(outlines):
    centres = shapely.get_coordinates(shapely.centroid(outlines))
    return (centres[:, None] < centres)[np.triu_indices(len(centres), 1)]


def seconds_of(repeats, way, *arguments):
    """Reading a number of the result waits for a GPU."""
    return median_seconds(repeats, lambda: float(way(*arguments)[0].sum()))


def compare(name, subject):
    on_gpu = subject.network.device.type == "cuda"
    repeats, sizes = 9 if on_gpu else 1, BATCH_SIZES[subject.network.device.type]
    subject.show(*PHOTOS[0])
    subject.zennit(1, 1), subject.one_call()
    for _ in range(3):  # to warm up
        subject.in_a_job(), subject.fast_regions()
    trial = partial(subject.zennit, count=CONCEPTS if on_gpu else 20)
    best = min(sizes, key=lambda size: seconds_of(repeats, trial, size))
    seconds, errors, overlaps, agreements = defaultdict(list), defaultdict(list), [], []
    if on_gpu:
        coarse = min(sizes, key=partial(seconds_of, repeats, subject.zennit_on_tensor_cores))
    for photo in PHOTOS:
        subject.show(*photo)
        reference = subject.zennit(best)
        seconds[f"zennit-crp, batch size {best}"].append(seconds_of(repeats, subject.zennit, best))
        if on_gpu:
            way = partial(subject.zennit_on_tensor_cores, coarse)
            seconds[f"zennit-crp with TF32, batch size {coarse}"].append(seconds_of(repeats, way))
            errors["zennit-crp with TF32"].append(worst_error(way(), reference))
        for way in (subject.one_call, subject.in_a_job):
            seconds[way.__name__].append(seconds_of(max(repeats, 3), way))
            errors[way.__name__].append(worst_error(way(), reference))
        seconds["fast_regions"].append(median_seconds(max(repeats, 3), subject.fast_regions))
        exact, fast = subject.regions_of(reference), subject.fast_regions()
        both = shapely.area(shapely.intersection(exact, fast))
        overlaps.append(np.mean(both / shapely.area(shapely.union(exact, fast))))
        agreements.append(np.mean(alignments(exact) == alignments(fast)))
    print(name)
    means = {way: np.mean(own) for way, own in seconds.items()}
    for way, mean in means.items():
        print(f"  {way}: {mean:.4f} s, {next(iter(means.values())) / mean:.1f}x")
    for way, own in errors.items():
        print(f"  {way}, largest relative L1 of any concept: {max(own):.1e}")
    print(f"  fast beside exact: IoU {np.mean(overlaps):.2f}, order {np.mean(agreements):.0%}")


@plain_torch()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS)
    parser.add_argument("--device", type=resolve_device, default="auto")
    parser.add_argument(
        "--random-weights", action="store_true", help="For timing on a GPU, which skips no zeros."
    )
    chosen = parser.parse_args()
    for name in [chosen.model] if chosen.model else MODELS:
        model = (
            randomised(torchvision.models.get_model(name))
            if chosen.random_weights
            else load_module(f"torchvision:{name}")
        )
        compare(name, Subject(model, chosen.device))


if __name__ == "__main__":
    main()
