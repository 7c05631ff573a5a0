"""Each step of one image beside the processor's convolution rate: python -m benchmarks.rates"""

from dataclasses import replace

import torch

from benchmarks.common import median_seconds, photos
from benchmarks.heatmaps import MODELS, Subject
from corex.crp import moments, regions
from corex.crp.flow import transfers
from corex.crp.operators import Convolution
from corex.models.cache import plain_torch
from corex.models.sources import load_module

CONCEPTS = 25


def best_rate():
    """Multiply-adds a second, of the layer that suits torch best."""
    rates = []
    for channels, side in ((64, 112), (128, 56), (256, 56), (512, 28)):
        shapes = (1, channels, side, side), (channels, channels, 3, 3)
        x, weight = (torch.randn(own).to(memory_format=torch.channels_last) for own in shapes)
        seconds = median_seconds(15, torch.conv2d, x, weight, padding=1)
        rates.append(weight.numel() * side**2 / seconds)
    return max(rates)


def dense_products(steps):
    convolutions = (own.operator for own in steps if isinstance(own.operator, Convolution))
    return sum(x.weight.numel() * x.output_shape[2] * x.output_shape[3] for x in convolutions)


def sparse_products(flow):
    """For one concept: the links with a neuron that holds relevance at each end."""
    total = 0
    for own in transfers(flow.steps, downward=False):
        if isinstance(own.operator, Convolution):
            source, target = (
                torch.from_numpy(flow.live[name].before).diff() * (1.0 if x is None else x != 0)
                for name, x in ((own.source, own.before), (own.target, own.after))
            )
            counting = replace(own.operator, weight=torch.ones_like(own.operator.weight))
            total += float(counting.apply(source[None].float())[0] @ target.float())
    return total


@torch.inference_mode()
def report(subject, rate):
    photo = subject.photo(sorted(photos("ants_bees").glob("bee/*"))[20], 309, CONCEPTS)
    attribution = subject.engine.attribute(photo.image, photo.start)
    flow, channel, relevance = attribution._flow(photo.channels)
    dense, sparse = dense_products(flow.steps), sparse_products(flow)
    steps, functions = flow.steps, moments.pixel_functions(attribution.shape, photo.image.device)
    maps, values = attribution.heatmaps(photo.channels), subject.network.run(photo.image)
    print(f"  {sparse / dense:.0%} of the links count")
    for name, products, work in (
        ("forward pass", dense, lambda: subject.network(photo.image)),
        ("shares", 0, lambda: subject.engine.trunk.steps(values)),
        ("live neurons", 0, lambda: attribution._flow(photo.channels)),
        ("fast: six moments and the divisors", 7 * sparse, lambda: flow.up(functions)),
        ("exact: divisors", dense, lambda: [own.divided() for own in steps]),
        (
            "exact: the way down",
            CONCEPTS * sparse,
            lambda: flow.down(relevance * (channel == photo.channels[:, None])),
        ),
        ("polygons", 0, lambda: subject.regions_of(regions.without_collapsed(maps), photo)),
    ):
        seconds = median_seconds(7, work)
        print(f"  {name}: {seconds * 1e3:.0f} ms, {products / seconds / rate:.0%} of the rate")


@plain_torch()
def main():
    torch.set_num_threads(1)
    rate = best_rate()
    print(f"one core convolves at {2 * rate / 1e9:.0f} GFLOP/s")
    for name in MODELS:
        print(name)
        report(Subject(load_module(f"torchvision:{name}"), torch.device("cpu")), rate)


if __name__ == "__main__":
    main()
