"""Heatmaps for 50 concepts beside zennit-crp: python -m benchmarks.heatmaps"""

import numpy as np
import shapely
import torch

import corex
from benchmarks.common import median_seconds, photos, timed
from corex.crp import regions
from corex.crp.native import NativeEngine
from corex.images.decoding import read_frame
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.models.sources import load_module
from tests.oracle import worst_error, zennit_heatmaps

CONCEPTS = 50
BATCH_SIZES = (1, 2, 5, 10)
PHOTOS = [
    ("ants_bees", "bee", 309),
    ("ewer_cup", "ewer", 725),
    ("cub_bunting_blackbird", "bunting", 14),
]


class Subject:
    def __init__(self, name):
        self.model = load_module(f"torchvision:{name}").eval()
        self.network = load_network(self.model, ModelOptions())
        self.layer = default_layer(self.network)
        node = layer_node(self.network, self.layer)
        self.engine = NativeEngine(self.network, node, "epsilon_plus_flat")
        self.spacing = 224 / node.shape[2]

    def show(self, photo_set, folder, target):
        file = sorted((photos(photo_set) / folder).iterdir())[20]
        self.image = self.network.normalise(
            read_frame(file, self.network.preprocessing)
        ).contiguous()
        self.target, self.start = target, (torch.arange(1000) == target).float()
        relevance = self.engine.attribute(self.image, self.start).relevance
        self.channels = relevance.abs().topk(CONCEPTS).indices
        self.signs = relevance[self.channels].sign()

    def zennit(self, batch_size, count=CONCEPTS):
        channels = self.channels[:count].tolist()
        return zennit_heatmaps(
            self.model, self.image, self.target, self.layer, channels, None, batch_size
        )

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
        return regions.find_regions(maps, self.signs, (224, 224), self.spacing)


def alignments(outlines):
    centres = shapely.get_coordinates(shapely.centroid(outlines))
    return (centres[:, None] < centres)[np.triu_indices(len(centres), 1)]


def main():
    for name in ("vgg16", "resnet50"):
        subject = Subject(name)
        subject.show(*PHOTOS[0])
        subject.zennit(1, 1), subject.one_call(), subject.fast_regions()
        best = min(BATCH_SIZES, key=lambda size: timed(subject.zennit, size, 20)[0])
        seconds, errors, overlaps, agreements = [], [], [], []
        ways = (subject.one_call, subject.in_a_job, subject.fast_regions)
        for photo in PHOTOS:
            subject.show(*photo)
            theirs, reference = timed(subject.zennit, best)
            seconds.append([theirs, *(median_seconds(3, way) for way in ways)])
            errors.append(worst_error(subject.one_call(), reference))
            exact, fast = subject.regions_of(reference), subject.fast_regions()
            both = shapely.area(shapely.intersection(exact, fast))
            overlaps.append(np.mean(both / shapely.area(shapely.union(exact, fast))))
            agreements.append(np.mean(alignments(exact) == alignments(fast)))
        theirs, *ours = np.mean(seconds, axis=0)
        print(f"{name}: zennit-crp {theirs:.1f} s at batch size {best}")
        for way, mean in zip(ways, ours, strict=True):
            print(f"  {way.__name__}: {mean:.2f} s, {theirs / mean:.0f}x")
        print(f"  largest relative L1 of any concept: {max(errors):.1e}")
        print(f"  fast beside exact: IoU {np.mean(overlaps):.2f}, order {np.mean(agreements):.0%}")


if __name__ == "__main__":
    main()
