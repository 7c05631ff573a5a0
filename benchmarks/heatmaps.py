"""Heatmaps for 50 concepts beside zennit-crp: python -m benchmarks.heatmaps"""

import argparse
import copy
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely
import torch

import corex
from benchmarks.common import median_seconds, photos, timed
from corex.crp import regions
from corex.crp.native import NativeEngine
from corex.images.decoding import read_frame
from corex.models.cache import plain_torch
from corex.models.given import ModelOptions
from corex.models.layers import default_layer, layer_node
from corex.models.loading import load_network
from corex.models.parallel import side_by_side
from corex.models.sources import load_module
from tests.oracle import worst_error, zennit_heatmaps

CONCEPTS, FRAME = 50, (224, 224)
BATCH_SIZES = (1, 2, 5, 10)
MODELS = ("vgg16", "resnet50")
PHOTOS = [
    ("ants_bees", "bee", 309),
    ("ants_bees", "ant", 310),
    ("ewer_cup", "ewer", 725),
    ("cub_bunting_blackbird", "bunting", 14),
]


@dataclass
class Photo:
    image: torch.Tensor
    target: int
    start: torch.Tensor
    channels: torch.Tensor
    signs: torch.Tensor
    model: torch.nn.Module  # its own, since zennit's hooks keep their state there


class Subject:
    """Each way takes a photo. `each` runs one as a job does, with a core for each photo."""

    def __init__(self, model, device):
        self.model = model.eval().to(device)
        self.network = load_network(self.model, ModelOptions()).to(device)
        self.layer = default_layer(self.network)
        self.engine = NativeEngine(
            self.network, layer_node(self.network, self.layer), "epsilon_plus_flat"
        )

    def photo(self, file, target, concepts=CONCEPTS):
        image = self.network.normalise(read_frame(file, self.network.preprocessing)).contiguous()
        start = image.new_tensor(np.arange(1000) == target)
        relevance = self.engine.attribute(image, start).relevance
        channels = relevance.abs().topk(concepts).indices
        signs = relevance[channels].sign()
        return Photo(image, target, start, channels, signs, copy.deepcopy(self.model))

    def each(self, way, some, at_most=None):
        at_most = at_most or self.engine.images_at_once
        return side_by_side(way, some, self.network, at_most=at_most)

    def zennit(self, photo, batch_size=1, count=None):
        channels = photo.channels[:count].tolist()
        return zennit_heatmaps(
            photo.model, photo.image, photo.target, self.layer, channels, None, batch_size
        )

    def fastest_zennit(self, some):
        """The batch size, and the photos at once, that are best on a part of the work."""
        sizes, cores = BATCH_SIZES, torch.get_num_threads()
        self.zennit(some[0], count=1)

        def seconds(choice):
            size, at_once = choice
            trial = partial(self.zennit, batch_size=size, count=sizes[-1])
            return timed(self.each, trial, some[:at_once], at_once)[0] / len(some[:at_once])

        return min(
            [*((size, 1) for size in sizes), (sizes[0], cores), (sizes[1], cores)], key=seconds
        )

    def one_call(self, photo):
        options = {"target": photo.target, "concepts": photo.channels}
        return corex.heatmaps(self.model, photo.image, **options)[0]

    def exact(self, photo):
        return self.engine.attribute(photo.image, photo.start).heatmaps(photo.channels)

    def fast_regions(self, photo):
        attribution = self.engine.attribute(photo.image, photo.start)
        maps = attribution.fast_heatmaps(photo.channels, regions.grid_for(FRAME))
        return self.regions_of(maps, photo)

    def regions_of(self, maps, photo):
        spacing = FRAME[0] / self.engine.layer.shape[2]
        return regions.find_regions(maps, photo.signs, FRAME, spacing).regions


def alignments(outlines):
    centres = shapely.get_coordinates(shapely.centroid(outlines))
    return (centres[:, None] < centres)[np.triu_indices(len(centres), 1)]


def compare(name, subject):
    some = [
        subject.photo(sorted((photos(photo_set) / folder).iterdir())[20], target)
        for photo_set, folder, target in PHOTOS
    ]
    size, at_once = subject.fastest_zennit(some)
    theirs = partial(subject.each, partial(subject.zennit, batch_size=size), some, at_once)
    seconds, references = timed(theirs)
    print(
        f"{name}\n  zennit-crp, batch size {size}, {at_once} at once: {seconds / len(some):.2f} s"
    )

    for way, at_most in (
        (subject.exact, None),
        (subject.exact, 1),
        (subject.one_call, 1),
        (subject.fast_regions, None),
        (subject.fast_regions, 1),
    ):
        results = subject.each(way, some, at_most)  # also warms up
        ours = median_seconds(3, subject.each, way, some * (1 if at_most else 4), at_most)
        ours /= 1 if at_most else 4
        manner = "one at a time" if at_most else "as in a job"
        print(f"  {way.__name__}, {manner}: {ours / len(some):.4f} s, {seconds / ours:.1f}x")
        if way != subject.fast_regions:
            error = max(map(worst_error, results, references, strict=True))
            print(f"    largest relative L1: {error:.1e}")

    exact = np.array(list(map(subject.regions_of, references, some, strict=True)))
    both, either = (
        shapely.area(join(exact, results)) for join in (shapely.intersection, shapely.union)
    )
    same = [alignments(a) == alignments(b) for a, b in zip(exact, results, strict=True)]
    print(f"  fast beside exact: IoU {np.mean(both / either):.2f}, order {np.mean(same):.0%}")


@plain_torch()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS)
    chosen = parser.parse_args()
    for name in [chosen.model] if chosen.model else MODELS:
        compare(name, Subject(load_module(f"torchvision:{name}"), torch.device("cpu")))


if __name__ == "__main__":
    main()
